import type { Binding, ExceptionMode } from '../../protocol/breakpoints.js';
import { debuggerError, isKind, messageOf, unsupported } from '../../protocol/errors.js';
import type { Motion } from '../../protocol/messages.js';
import type { Evaluation, ExceptionInfo, Variable } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { within } from '../../support/deadline.js';
import type {
  DataSite,
  Driver,
  DriverEvents,
  DriverFrame,
  DriverStop,
  DriverThread,
  EvaluateOptions,
  FunctionSite,
  LineSite,
  ProbeRunner,
  Site,
} from '../driver.js';
import { disassemble, readMemory } from '../shared/dap-memory.js';
import { CodeSites, runnerOf } from './code-sites.js';
import type { NativeFrame, ScriptFrame } from './frames.js';
import { DebuggerConnection, type StoppedThread, type ScriptEvent } from './debugger-connection.js';
import { RunController } from './run-controller.js';
import { LOAD_TIMEOUT_MS, type DriverSetup } from './setup.js';

/** Beyond an evaluation's own limit, for the debugger to unwind it. */
const UNWIND_MS = 10_000;
/** How far down the stack a step looks for the caller's own code. */
const STEP_FRAMES = 200;
/** A program in an uninterruptible call does not stop, and the detach needs time of its own. */
const FINAL_STOP_MS = 2000;

/** GDB or LLDB. The script inside each answers the same requests. */
export class NativeDriver implements Driver {
  readonly reportsLoads = false;
  readonly #connection: DebuggerConnection;
  readonly #controller: RunController;
  readonly #sites: CodeSites;

  constructor(
    private readonly setup: DriverSetup,
    private readonly events: DriverEvents,
  ) {
    this.#connection = new DebuggerConnection(setup, {
      event: (event) => this.#onEvent(event),
      failed: (error) => this.#fail(error),
      closed: () => events.closed(),
    });
    this.#sites = new CodeSites(this.#connection, setup);
    this.#controller = new RunController({
      connection: this.#connection,
      frames: async (thread) => (await this.#frames(thread, { start: 0, count: STEP_FRAMES })).frames,
      stopped: (stop) => events.stopped(stop),
      note: (text) => setup.host.note(text),
      record: setup.record,
      stopOnEntry: setup.target.kind === 'launch' && setup.target.stopOnEntry,
    });
  }

  async open(configure: () => Promise<void>): Promise<void> {
    const { target, binary, record } = this.setup;
    await this.#connection.open();
    if (target.kind === 'core') {
      const args = { core: target.core, program: binary.file };
      const stopped = await this.#connection.request<StoppedThread>('openCore', args, LOAD_TIMEOUT_MS);
      await configure();
      this.#controller.stoppedThreads.set(stopped.thread, stopped);
      this.events.stopped({ thread: stopped.thread, reason: stopped.exception ? 'exception' : 'pause' });
      return;
    }
    const { kind, stopOnEntry, ...args } = { stopOnEntry: false, ...target };
    const ready = await this.#connection.request<boolean>(kind, args, LOAD_TIMEOUT_MS);
    if (!ready) {
      // It ended or crashed while its libraries were loading.
      await this.#connection.request('report');
      return;
    }
    await this.#connection.adopt();
    await configure();
    if (kind === 'launch' && (stopOnEntry || record === 'main')) await this.#connection.request('stopAtMain');
    await this.#controller.resume('continue');
  }

  async detach(terminate: boolean): Promise<void> {
    const { kind } = this.setup.target;
    // Told to leave a program that is passing a breakpoint, LLDB 19 may hang, or leave it a SIGTRAP.
    if (kind === 'attach' && !terminate)
      await within(this.#controller.stopForDetach(), FINAL_STOP_MS).catch(ignore);
    if (kind !== 'core') await this.#connection.request('detach', { kill: terminate });
  }

  runnerOf(site: Site): ProbeRunner {
    return runnerOf(site);
  }

  setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    return this.#sites.setLines(file, sites);
  }

  setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    return this.#sites.setFunctions(sites);
  }

  setDataSites(sites: DataSite[], frame: DriverFrame | undefined): Promise<Binding[]> {
    return this.#connection.request('setWatches', { sites, ...(frame && at(frame)) });
  }

  async setExceptions(mode: ExceptionMode): Promise<void> {
    this.#controller.exceptions = mode;
    if (this.setup.target.kind !== 'core')
      await this.#connection.request('setExceptions', { mode }, LOAD_TIMEOUT_MS);
  }

  async resume(motion: Motion, thread: number): Promise<void> {
    if (this.setup.target.kind === 'core') {
      throw unsupported('A core dump cannot run. Read it with inspect and evaluate, or launch the program.');
    }
    await this.#controller.resume(motion, thread);
  }

  pause(): Promise<void> {
    return this.#controller.pause();
  }

  threads(): Promise<DriverThread[]> {
    return this.#connection.request('threads');
  }

  async stack(
    thread: number,
    start: number,
    count: number,
  ): Promise<{ frames: NativeFrame[]; depth: number }> {
    const stack = await this.#frames(thread, { start, count, measure: count > 1 });
    const [top] = stack.frames;
    if (top?.id === 0) top.line = this.#controller.stoppedThreads.get(thread)?.writtenAt ?? top.line;
    return stack;
  }

  variables(frame: DriverFrame, scope: 'locals' | 'globals'): Promise<Variable[]> {
    return this.#connection.request('variables', { ...at(frame), scope });
  }

  argumentsOf(frame: DriverFrame): Promise<string | undefined> {
    return this.#connection.request('arguments', at(frame));
  }

  evaluate(
    expression: string,
    frame: DriverFrame,
    options: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    return this.#connection.request(
      'evaluate',
      { ...at(frame), expression, options },
      options.timeoutMs + UNWIND_MS,
    );
  }

  test(expression: string, frame: DriverFrame): Promise<boolean> {
    return this.#connection.request('test', { ...at(frame), expression });
  }

  exception({ thread }: DriverStop): Promise<ExceptionInfo> {
    return Promise.resolve(
      this.#controller.stoppedThreads.get(thread)?.exception ?? { type: 'crash', message: '' },
    );
  }

  returned(frame: DriverFrame): Promise<string | undefined> {
    return this.#connection.request('returned', at(frame));
  }

  source(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async memory(address: string, frame: DriverFrame, start: number, count: number): Promise<string[]> {
    return readMemory(this.#connection, await this.#addressOf(address, frame), start, count);
  }

  async disassembly(
    address: string | undefined,
    frame: DriverFrame,
    start: number,
    count: number,
  ): Promise<string[]> {
    const from = await this.#addressOf(address ?? frame.address ?? '0', frame);
    return disassemble(this.#connection, { from, current: frame.address, start, count });
  }

  async #addressOf(expression: string, frame: DriverFrame): Promise<string> {
    if (/^(0x[\da-f]+|\d+)$/i.test(expression)) return `0x${BigInt(expression).toString(16)}`;
    return this.#connection.request('address', { ...at(frame), expression });
  }

  async #frames(
    thread: number,
    page: { start: number; count: number; measure?: boolean },
  ): Promise<{ frames: NativeFrame[]; depth: number }> {
    const { frames, depth } = await this.#connection.request<{ frames: ScriptFrame[]; depth: number }>(
      'stack',
      {
        thread,
        ...page,
      },
    );
    return {
      frames: frames.map((frame, index) => this.setup.sources.toFrame(frame, thread, page.start + index)),
      depth,
    };
  }

  #onEvent({ event, body }: ScriptEvent): void {
    switch (event) {
      case 'started':
        this.#connection.watchForDeath(body);
        return this.setup.host.programStarted(body);
      case 'threadsStopped':
        return void this.#controller.onStopped(body).catch((error: unknown) => this.#fail(error));
      case 'exited':
        this.#controller.onExit();
        this.setup.exited(body);
        return this.events.closed();
      case 'probe':
        return this.events.probes([body]);
      case 'bound':
        return this.events.bound(body.key, this.#sites.toLocal(body.binding));
      case 'note':
        return this.setup.host.note(body);
    }
  }

  /** The debugger's death is reported by whoever watches its process. */
  #fail(error: unknown): void {
    if (isKind(error, 'died')) return;
    this.setup.host.fail(debuggerError(`The debugger lost track of the program: ${messageOf(error)}`));
  }
}

function at({ thread, id }: DriverFrame): { thread: number; level: number } {
  return { thread, level: id };
}
