import { once } from 'node:events';
import type { Socket } from 'node:net';
import { isatty } from 'node:tty';
import spawn from 'cross-spawn';
import type { SpawnSpec, StartedProcess, ToolResult } from '../../languages/language.js';
import { badInput, messageOf, timedOut, wrongState } from '../../protocol/errors.js';
import { exitFrom } from '../../protocol/exit.js';
import type { Environment, ProcessRole } from '../../protocol/messages.js';
import type { Exit } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import { Tail } from '../../support/text.js';
import { inOwnGroup } from './process-group.js';

const TOOL_TIMEOUT_MS = 600_000;
const TOOL_OUTPUT_CHARS = 16 * 1024 * 1024;
const POLITE_MS = 300;
const KILL_MS = 1000;

/** What a child process can be given as a stream. */
export type Descriptor = number | Socket;
export type Stdio = (Descriptor | 'pipe' | 'ignore')[];

export interface Child {
  role: ProcessRole;
  process: StartedProcess;
  exited: Promise<Exit>;
}

/** Starts a process elsewhere than in the worker. */
export type Spawner = (spec: SpawnSpec & { detached?: boolean }, stdio: Stdio) => Promise<StartedProcess>;

async function spawnHere(
  { file, args, cwd, env, detached, windowsVerbatimArguments }: Parameters<Spawner>[0],
  stdio: Stdio,
): Promise<StartedProcess> {
  const process = spawn(file, args, {
    cwd,
    env,
    stdio,
    detached,
    windowsVerbatimArguments,
    windowsHide: true,
  });
  if (process.pid === undefined) await once(process, 'spawn');
  return process.on('error', ignore);
}

/** The worker's own child processes. Their descendants are the reaper's. */
export class Children {
  readonly #alive = new Set<Child>();

  constructor(
    private readonly marks: Environment,
    private readonly signal: AbortSignal,
    private readonly announce: (role: ProcessRole, pid: number) => void,
  ) {}

  /** For whatever runs the user's code: it gets a process group of its own, as in a shell. */
  spawnInOwnGroup(spec: SpawnSpec, role: ProcessRole, stdio: Stdio, spawner?: Spawner): Promise<Child> {
    const [stdin] = stdio;
    const foreground = role === 'program' || (typeof stdin === 'number' && isatty(stdin));
    return this.spawn(inOwnGroup(spec, { foreground }), role, stdio, spawner);
  }

  async spawn(
    spec: Parameters<Spawner>[0],
    role: ProcessRole,
    stdio: Stdio,
    spawner: Spawner = spawnHere,
  ): Promise<Child> {
    const { file, env } = spec;
    if (this.signal.aborted) throw wrongState('The debug session has ended.');
    try {
      const process = await spawner({ ...spec, env: { ...env, ...this.marks } }, stdio);
      const exited = new Promise<Exit>((resolve) => {
        process.once('exit', (code: number | null, signal: string | null) => {
          this.#alive.delete(child);
          resolve(exitFrom(code, signal));
        });
      });
      const child = { role, process, exited };
      this.#alive.add(child);
      if (role !== 'helper') this.announce(role, process.pid as number);
      return child;
    } catch (error) {
      throw badInput(
        `${file} could not be started (${messageOf(error)}). Check that it exists and is executable.`,
      );
    }
  }

  async run(spec: SpawnSpec, timeoutMs = TOOL_TIMEOUT_MS): Promise<ToolResult> {
    const { process, exited } = await this.spawn(spec, 'helper', ['ignore', 'pipe', 'pipe']);
    const [stdout, stderr] = [process.stdout, process.stderr].map((stream) => {
      const tail = new Tail(TOOL_OUTPUT_CHARS);
      stream?.setEncoding('utf8').on('data', (text: string) => tail.add(text));
      return tail;
    }) as [Tail, Tail];
    const closed = new Promise((resolve) => process.once('close', resolve));
    if ((await within(exited, timeoutMs)) === TIMED_OUT) {
      process.kill('SIGKILL');
      const said = String(stderr).slice(-1000);
      throw timedOut(
        `${spec.file} did not finish within ${timeoutMs / 1000} s. Try it in a shell. ${said}`.trim(),
      );
    }
    // A daemon that the tool left may hold its pipes open.
    await within(closed, KILL_MS);
    return { code: process.exitCode, stdout: stdout.whole, stderr: stderr.whole };
  }

  /** A group with the id of a living child can only be the one that this child has made. */
  killGroups(): void {
    for (const child of this.#alive) {
      try {
        process.kill(-(child.process.pid as number), 'SIGKILL');
      } catch {
        // It leads no group, or the system has none.
      }
    }
  }

  /** Ends the children in one role, and waits to see them die. */
  async end(role: ProcessRole, manner: 'polite' | 'forced'): Promise<void> {
    const chosen = [...this.#alive].filter((child) => child.role === role);
    if (chosen.length === 0) return;
    const gone = Promise.all(chosen.map((child) => child.exited));
    // `kill` does nothing once a child's exit was seen, so a recycled pid is safe.
    if (manner === 'polite') {
      for (const child of chosen) child.process.kill('SIGTERM');
      if ((await within(gone, POLITE_MS)) !== TIMED_OUT) return;
    }
    for (const child of chosen) child.process.kill('SIGKILL');
    await within(gone, KILL_MS);
  }
}
