import { statSync } from 'node:fs';
import path from 'node:path';
import { isAlive } from '../../containment/identity.js';
import type { Binding, ExceptionMode } from '../../protocol/breakpoints.js';
import { debuggerError, isKind, messageOf, unsupported } from '../../protocol/errors.js';
import type { Motion } from '../../protocol/messages.js';
import { ignore } from '../../support/async.js';
import { within } from '../../support/deadline.js';
import { clip } from '../../support/text.js';
import { addressOf, AgentDriver } from '../agent/driver.js';
import type { AgentEvent, AgentFrame } from '../agent/protocol.js';
import type { DriverEvents, DriverFrame, DriverStack, FunctionSite, LineSite } from '../driver.js';
import { disassemble, readMemory } from '../shared/dap-memory.js';
import { pendingElsewhere } from '../shared/wrapper.js';
import { rebuildAdvice, runtimesOf } from './binary.js';
import { DebuggerConnection } from './debugger-connection.js';
import { LIBRARY_PATHS, type NativeFrame } from './frames.js';
import { NativeProjectCode } from './project-code.js';
import type { NativeEvent, StoppedThread } from './protocol.js';
import { RunController } from './run-controller.js';
import type { DriverSetup, Target } from './setup.js';

/** Reading a large program's symbols takes its time, which the caller's own timeout reports on. */
const LOAD_TIMEOUT_MS = 600_000;
const LOADING = new Set([
  'launch',
  'attach',
  'join',
  'enter',
  'openCore',
  'setLineSites',
  'setFunctionSites',
  'setExceptions',
  'sourceFiles',
  'projectFunctions',
  'watchEntries',
]);
/** Beyond an evaluation's own limit, for the debugger to unwind it. */
const UNWIND_MS = 10_000;
/** How far down the stack a step looks for the caller's own code. */
const STEP_FRAMES = 200;
/** A program in an uninterruptible call does not stop, and the detach needs time of its own. */
const FINAL_STOP_MS = 2000;
const DEATH_CHECK_MS = 250;

/** GDB or LLDB, with the same agent inside each. */
export class NativeDriver extends AgentDriver {
  declare protected readonly connection: DebuggerConnection;
  readonly code: NativeProjectCode;
  readonly #controller: RunController;
  /** Since the last resume. A `step_out` into a library goes on, and later leaves that library's calls too. */
  #firstStop: StoppedThread[] | undefined;
  readonly #requester = { request: this.request.bind(this) };

  constructor(
    private readonly setup: DriverSetup,
    events: DriverEvents,
  ) {
    const { host, sources, target } = setup;
    super({
      connect: (listener) => new DebuggerConnection(setup, listener),
      host,
      events,
      paths: {
        toLocal: (file) => sources.locate(file).file,
        toRemote: (file) => sources.paths.toRemote(file),
      },
      interruptMs: UNWIND_MS,
    });
    this.code = new NativeProjectCode(this, this.#requester.request, sources);
    this.#controller = new RunController({
      connection: this.#requester,
      frames: (thread) => this.#framesOf(thread),
      stopped: (stop) => this.onStopped(stop),
      note: (text) => host.note(text),
      record: setup.record,
      stopOnEntry: 'stopOnEntry' in target && target.stopOnEntry,
    });
  }

  override async open(configure: () => Promise<void>): Promise<void> {
    const { target, binary, record } = this.setup;
    const socket = await this.connection.loadAgent();
    const runtimes = await runtimesOf(binary);
    await this.handshake({ socket, runtimes, libraries: LIBRARY_PATHS.source });
    if (target.kind === 'core') {
      const stopped = await this.request<StoppedThread>('openCore', {
        core: target.core,
        program: binary.file,
      });
      await configure();
      this.onStopped({ ...stopped, reason: stopped.exception ? 'exception' : 'pause' });
      return;
    }
    // It may end or crash while its libraries are loading.
    if (!(await this.#takeHold(target))) return this.request('report', {});
    await this.connection.adopt();
    await configure();
    await this.ask('start', {
      stopOnEntry: 'stopOnEntry' in target && (target.stopOnEntry || record === 'main'),
    });
    await this.#controller.resume('continue');
  }

  override async detach(terminate: boolean): Promise<void> {
    const { kind } = this.setup.target;
    // Told to leave a program that is passing a breakpoint, LLDB 19 may hang, or leave it a SIGTRAP.
    if ((kind === 'attach' || kind === 'join') && !terminate)
      await within(this.#controller.stopForDetach(), FINAL_STOP_MS).catch(ignore);
    if (kind !== 'core') await super.detach(terminate);
  }

  override setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    if (sites.length > 0 && modified(file) > modified(this.setup.binary.file)) {
      this.host.note(
        `${path.basename(file)} is newer than the program. If it was edited, lines do not match: build again.`,
      );
    }
    return this.#bind(sites, () => super.setLineSites(file, sites), 'no code at or after this line');
  }

  override setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    return this.#bind(sites, () => super.setFunctionSites(sites), 'no function of this name');
  }

  override async setExceptions(mode: ExceptionMode): Promise<void> {
    this.#controller.exceptions = mode;
    if (this.setup.target.kind !== 'core') await super.setExceptions(mode);
  }

  override async resume(motion: Motion, thread: number): Promise<void> {
    if (this.setup.target.kind === 'core') {
      throw unsupported('A core dump cannot run. Read it with inspect and evaluate, or launch the program.');
    }
    this.#firstStop = undefined;
    await this.#controller.resume(motion, thread);
  }

  override returned(frame: DriverFrame): Promise<string | undefined> {
    const first = this.#firstStop?.find(({ thread, reason }) => thread === frame.thread && reason === 'step');
    return first ? Promise.resolve(first.returned ?? undefined) : super.returned(frame);
  }

  override pause(): Promise<void> {
    return this.#controller.pause();
  }

  override async stack(thread: number, start: number, count: number): Promise<DriverStack> {
    const stack = await super.stack(thread, start, count);
    const [top] = stack.frames;
    if (top?.id === 0) top.line = this.#controller.stoppedThreads.get(thread)?.writtenAt ?? top.line;
    return stack;
  }

  override async memory(
    address: string,
    frame: DriverFrame,
    start: number,
    count: number,
  ): Promise<string[]> {
    return readMemory(this.#requester, await this.#addressOf(address, frame), start, count);
  }

  override async disassembly(
    address: string | undefined,
    frame: DriverFrame,
    start: number,
    count: number,
  ): Promise<string[]> {
    const from = await this.#addressOf(address ?? frame.address ?? '0', frame);
    return disassemble(this.#requester, { from, current: frame.address, start, count });
  }

  protected override request<Result>(method: string, args: object = {}, timeoutMs?: number): Promise<Result> {
    return super.request(method, args, LOADING.has(method) ? LOAD_TIMEOUT_MS : timeoutMs);
  }

  /** Only here is it known which source files are at hand. */
  protected override toFrame(frame: AgentFrame, thread: number): DriverFrame {
    return { ...frame, ...(frame.file && this.setup.sources.locate(frame.file)), thread };
  }

  protected override onEvent(message: AgentEvent | NativeEvent): void {
    switch (message.event) {
      case 'started':
        this.#watchForDeath(message.body.pid);
        if (this.setup.target.kind !== 'join') this.host.programStarted(message.body.pid);
        return;
      case 'entered':
        return this.code.onEntered?.(message.body.index);
      case 'threadsStopped':
        this.#firstStop ??= message.body;
        return void this.#controller.onStopped(message.body).catch((error: unknown) => this.#fail(error));
      case 'finished':
        this.#controller.onExit();
        this.events.finished();
        this.setup.exited(message.body.exit ?? {});
        return this.events.closed();
      default:
        return super.onEvent(message);
    }
  }

  protected override onDapEvent(name: string, body: unknown): void {
    // DAP's own account of a stop or an exit is often wrong, so it only tells us when to ask.
    if (name === 'stopped' || name === 'exited') this.#requestReport();
    if (name === 'output')
      this.host.log.debug(`debugger: ${clip((body as { output: string }).output.trimEnd(), 500)}`);
  }

  /** Resolves to whether the program is stopped, and ready for its breakpoints. */
  async #takeHold(target: Exclude<Target, { kind: 'core' }>): Promise<boolean> {
    if (target.kind === 'attach') return this.request('attach', { pid: target.pid });
    if (target.kind === 'launch')
      return this.request('launch', { argv: target.argv, cwd: target.cwd, env: target.env });
    await this.request('join', { pid: target.pid });
    target.release();
    return this.request('enter', { execs: target.execs });
  }

  /** Adds why a breakpoint did not bind. */
  async #bind(sites: unknown[], set: () => Promise<Binding[]>, absent: string): Promise<Binding[]> {
    const { binary, target } = this.setup;
    if (target.kind === 'core')
      return sites.map(() => ({ verified: false, message: 'a core dump cannot run' }));
    const message = binary.hasDebugInfo
      ? `the program has ${absent} (so far); check that it is compiled in, with debug information`
      : `the program has no debug information. ${rebuildAdvice(binary.language)}`;
    const bindings = (await set()).map((binding) => (binding.verified ? binding : { message, ...binding }));
    return target.kind === 'join' ? pendingElsewhere(bindings) : bindings;
  }

  async #addressOf(expression: string, frame: DriverFrame): Promise<string> {
    if (/^(0x[\da-f]+|\d+)$/i.test(expression)) return `0x${BigInt(expression).toString(16)}`;
    return this.request('address', { ...addressOf(frame), expression });
  }

  async #framesOf(thread: number): Promise<NativeFrame[]> {
    const frames = await this.request<AgentFrame[]>('frames', { thread, count: STEP_FRAMES });
    return frames.map((frame) => this.toFrame(frame, thread) as NativeFrame);
  }

  /** GDB 17 sends no event when a stopped program is killed. */
  #watchForDeath(pid: number): void {
    const timer = setInterval(() => {
      if (isAlive(pid)) return;
      clearInterval(timer);
      this.#requestReport();
    }, DEATH_CHECK_MS);
    this.host.defer(() => clearInterval(timer));
  }

  #requestReport(): void {
    this.request('report').catch((error: unknown) => this.#fail(error));
  }

  /** The debugger's death is reported by whoever watches its process. */
  #fail(error: unknown): void {
    if (isKind(error, 'died')) return;
    this.host.fail(debuggerError(`The debugger lost track of the program: ${messageOf(error)}`));
  }
}

function modified(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? NaN;
}
