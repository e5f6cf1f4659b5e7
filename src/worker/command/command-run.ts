// One run of one command that the shell has handed over.
import type { Invocation } from '../../languages/language.js';
import { findExecutable, withUsualPath } from '../../languages/shared/executables.js';
import { messageOf, type WireError } from '../../protocol/errors.js';
import type { Ending } from '../../protocol/messages.js';
import type { Exit } from '../../protocol/results.js';
import { deferred } from '../../support/async.js';
import { codeForSignal } from '../../support/exit-code.js';
import { clip, shellJoin } from '../../support/text.js';
import type { Hello } from '../host/handover-messages.js';
import type { Handover } from '../host/handover.js';
import type { WorkerHost } from '../host/host.js';

export interface Launcher {
  program(invocation: Invocation, host: WorkerHost): Promise<void>;
  /** For any other command. Resolves to false, with nothing started, if no breakpoint can stop in it. */
  other(invocation: Invocation, host: WorkerHost): Promise<boolean>;
}

export interface CommandEnding {
  exit: Exit;
  /** Why it failed, where that is known. */
  error?: WireError;
}

/** An alternative is debugged as the program is, but where that cannot be done, it runs as any other command. */
export type Role = 'program' | 'alternative' | 'other';

export class CommandRun {
  /** Of the handover process. */
  readonly pid: number;
  readonly isProgram: boolean;
  readonly #invocation: Invocation;
  readonly #ended = deferred<CommandEnding>();
  readonly #host: WorkerHost;
  #exit: Exit | undefined;

  constructor(
    private readonly handover: Handover,
    { pid, argv, cwd, env }: Hello,
    private readonly role: Role,
    private readonly session: WorkerHost,
  ) {
    const isProgram = role !== 'other';
    this.pid = pid;
    this.isProgram = isProgram;
    // As after `env -i`.
    this.#invocation = { argv, cwd, env: 'PATH' in env ? env : withUsualPath(env) };
    this.#host = session.forCommand({ handover, isProgram, onEnd: (ending) => this.#onEnd(ending) });
    handover.onSignal = (signal) => this.#signal(signal);
    void handover.closed.promise.then(() => this.#signal('SIGKILL'));
  }

  get ended(): Promise<CommandEnding> {
    return this.#ended.promise;
  }

  /** Resolves once it is under way, to whether it is debugged. */
  async start(launcher: Launcher): Promise<boolean> {
    try {
      if (this.role !== 'program') return await this.#startOther(launcher);
      await launcher.program(this.#invocation, this.#host);
      return true;
    } catch (error) {
      this.#host.fail(error);
      return false;
    }
  }

  /** Ends its debuggers, which may hold its pipes, and lets the shell go on. */
  async release(): Promise<void> {
    await this.#host.endDebuggers();
    this.handover.exit(statusOf(this.#exit ?? { signal: 'SIGTERM' }));
    await this.handover.closed.promise;
  }

  async #startOther(launcher: Launcher): Promise<boolean> {
    const { argv, cwd, env } = this.#invocation;
    let why = '';
    try {
      if (await launcher.other(this.#invocation, this.#host)) return true;
    } catch (error) {
      // The shell would have run it, so it runs even if no debugger can take it.
      if (this.#host.programPid !== undefined) throw error;
      why = ` (${clip(messageOf(error), 200)})`;
    }
    this.session.gaps.add({ cause: notDebugged(shellJoin(argv)) + why, quiet: true });
    const [name, ...args] = argv;
    const file = findExecutable(name, { cwd, env });
    if (file !== undefined) {
      await this.#host.spawnProgram({ file, args, cwd, env });
    } else {
      this.session.output(`${name}: command not found\n`);
      this.#host.programExited({ code: 127 });
    }
    return false;
  }

  #signal(signal: NodeJS.Signals): void {
    if (!this.#exit && !this.#host.signalProgram(signal)) this.#host.programExited({ signal });
  }

  #onEnd(ending: Ending): void {
    if (this.#exit) return;
    const exit = ending.cause === 'exited' || ending.cause === 'failed' ? ending.exit : undefined;
    // Without an exit, it is the launch or the debugger that failed.
    if (!exit) return this.session.end(ending);
    this.#exit = exit;
    this.#ended.resolve({ exit, error: ending.cause === 'failed' ? ending.error : undefined });
  }
}

export function notDebugged(text: string): string {
  return `"${clip(text, 60)}" is a part of the command that is not debugged`;
}

/** As a shell's `$?`. */
function statusOf({ code, signal }: Exit): number {
  return code ?? codeForSignal(signal ?? 'SIGKILL');
}
