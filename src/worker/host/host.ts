import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { suspendedUnder } from '../../containment/suspended.js';
import type { Driver, DriverEvents, PastFrame } from '../../languages/driver.js';
import type { DebuggerStdio, Host, SpawnSpec, ToolResult } from '../../languages/language.js';
import { platform } from '../../platform/index.js';
import { debuggerError, type BreakwaterError } from '../../protocol/errors.js';
import type { Message } from '../../protocol/message.js';
import type { StartRequest, WorkerSettings } from '../../protocol/messages.js';
import type { Exit } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { byDeadline } from '../../support/deadline.js';
import { Disposer, type Cleanup } from '../../support/disposal.js';
import type { Logger } from '../../support/logger.js';
import { Tail } from '../../support/text.js';
import type { TracingGaps } from '../breakpoints/gaps.js';
import type { Outbox } from '../outbox.js';
import { describeCrash, HeldOutput } from '../report/aside.js';
import { TestRun } from '../report/test-run.js';
import { Children, type Stdio } from './children.js';
import type { ExitDiagnosis } from './exit-diagnosis.js';
import { ProgramIo } from './program-io.js';

/** It takes a driver's stops and probes, and alone moves the program. */
export interface DriverRecorder extends Pick<DriverEvents, 'stopped' | 'probes' | 'finished'> {
  /** Before the program runs. */
  configure(): Promise<void>;
}

/** The worker's side of the language interface: processes, sockets and messages to the caller. */
export class WorkerHost implements Host {
  readonly settings: WorkerSettings;
  readonly scratch: string;
  readonly root: string;
  readonly signal: AbortSignal;
  readonly log: Logger;
  readonly children: Children;
  readonly disposer = new Disposer();
  /** Absent for an attached program, whose stdio is not ours. */
  io: ProgramIo | undefined;
  /** What was added to the caller's PATH only to find debuggers. The program does not get it. */
  searchOnlyPath = '';
  programPid: number | undefined;
  readonly testRun = new TestRun();
  readonly heldOutput = new HeldOutput();
  /** Set where a recording is made by stepping. */
  recorderFor: ((driver: Driver) => DriverRecorder) | undefined;
  #sockets = 0;
  readonly #banners: string[] = [];
  readonly #latestOutput = new Tail(20_000);

  constructor(
    private readonly request: StartRequest,
    private readonly outbox: Outbox,
    private readonly diagnosis: ExitDiagnosis,
    readonly gaps: TracingGaps,
    readonly connect: (create: (events: DriverEvents) => Driver) => Promise<void>,
  ) {
    this.settings = request.settings;
    this.scratch = request.scratch;
    this.root = request.cwd;
    this.signal = diagnosis.signal;
    this.log = outbox.log;
    this.children = new Children(request.marks, this.signal, (role, pid) =>
      outbox.event({ event: 'process', role, pid }),
    );
  }

  /** The program's processes that a signal has stopped. */
  get suspendedProcesses(): number[] {
    return this.programPid === undefined ? [] : suspendedUnder(this.programPid);
  }

  get outputPipe(): string | undefined {
    const writer = this.io?.shared;
    if (typeof writer !== 'number') return undefined;
    const { dev, ino } = fstatSync(writer);
    return `${dev}:${ino}`;
  }

  async openIo(tty: boolean): Promise<ProgramIo> {
    const onOutput = (chunk: Buffer): void => {
      this.diagnosis.recordOutput(chunk, 'program');
      this.testRun.addOutput(chunk);
      this.heldOutput.addWritten(chunk);
      this.#latestOutput.add(chunk);
      this.outbox.output(this.#banners.reduce(without, chunk));
    };
    this.io = await ProgramIo.open(this.scratch, this.children, onOutput, tty);
    return this.io;
  }

  async spawnProgram(spec: SpawnSpec): Promise<ChildProcess> {
    const child = await this.children.spawnInOwnGroup(
      this.#withCallersPath(spec),
      'program',
      this.#programStdio(),
    );
    this.programPid = child.process.pid;
    this.diagnosis.watchProgram(child.exited);
    return child.process;
  }

  async spawnDebugger(spec: SpawnSpec, mode: DebuggerStdio, only?: { pid: number }): Promise<ChildProcess> {
    const pipes: Stdio = [mode === 'none' ? 'ignore' : 'pipe', 'pipe', 'pipe'];
    const stdio =
      mode === 'program'
        ? this.#programStdio()
        : mode === 'dap+program'
          ? [...pipes, ...this.#programStdio()]
          : pipes;
    const { process, exited } = await this.children.spawnInOwnGroup(
      this.#withCallersPath(spec),
      'adapter',
      stdio,
    );
    const onData = (chunk: Buffer): void => this.diagnosis.recordOutput(chunk, 'debugger');
    process.stderr?.on('data', onData);
    if (!mode.startsWith('dap')) process.stdout?.on('data', onData);
    if (only) this.diagnosis.watchDebuggerOf(only.pid, exited);
    else this.diagnosis.watchDebugger(process.pid as number, exited);
    return process;
  }

  run(spec: SpawnSpec, timeoutMs?: number): Promise<ToolResult> {
    return this.children.run(spec, timeoutMs);
  }

  /** Runs one of the user's own commands to its end. Its output counts as the program's. */
  async runVisibly(spec: SpawnSpec): Promise<Exit> {
    const shared = this.io?.shared ?? 'ignore';
    return (await this.children.spawnInOwnGroup(spec, 'helper', ['ignore', shared, shared])).exited;
  }

  async listen(onConnection: (socket: Socket) => void): Promise<string> {
    const address = platform.socketPath(this.scratch, `${++this.#sockets}.sock`);
    const server = createServer((socket) => onConnection(socket.on('error', ignore))).listen(address);
    this.defer(() => server.close());
    await once(server, 'listening');
    return address;
  }

  expect<T>(step: Promise<T>, what: string): Promise<T> {
    const ms = this.settings.startTimeoutMs;
    return byDeadline(step, ms, () =>
      debuggerError(`${what} within ${ms / 1000} s. Run "breakwater doctor" to check it, or restart.`),
    );
  }

  identify(name: string): void {
    this.outbox.event({ event: 'language', name });
  }

  programStarted(pid: number): void {
    if (!(pid > 0)) return;
    this.io?.terminal?.giveToGroupOf(pid);
    this.programPid ??= pid;
    this.diagnosis.knowProgram(pid);
    this.outbox.event({
      event: 'process',
      role: this.request.target.kind === 'attach' ? 'attached' : 'program',
      pid,
    });
  }

  programExited(exit: Exit): void {
    this.diagnosis.programExited(exit);
  }

  programFoundDead(exit: Exit): void {
    this.diagnosis.programFoundDead(exit);
  }

  endRun(): void {
    this.diagnosis.endRun();
  }

  explainFailure(error: BreakwaterError): void {
    this.diagnosis.explanation = error;
  }

  programCrashed(frames: PastFrame[]): void {
    this.outbox.event({ event: 'crashed', crash: describeCrash(frames) });
  }

  fail(error: BreakwaterError): void {
    void this.diagnosis.fail(error);
  }

  output(text: string): void {
    this.outbox.output(text);
  }

  outputUnderWay(text: string): void {
    const missing = text.split('\n').filter((line) => !this.#latestOutput.whole.includes(line));
    this.outbox.outputLines(missing.join('\n'));
  }

  hideOutput(text: string): void {
    this.#banners.push(text);
  }

  note(text: Message, { again = false } = {}): void {
    this.outbox.note(text, again);
  }

  tracingLost(cause: string, file?: string): void {
    this.gaps.add({ cause, file });
  }

  progress(message: string): void {
    this.outbox.event({ event: 'progress', message });
  }

  defer(cleanup: Cleanup): void {
    this.disposer.add(cleanup);
  }

  #withCallersPath(spec: SpawnSpec): SpawnSpec {
    const { PATH } = spec.env;
    if (!this.searchOnlyPath || !PATH?.endsWith(this.searchOnlyPath)) return spec;
    return { ...spec, env: { ...spec.env, PATH: PATH.slice(0, -this.searchOnlyPath.length) } };
  }

  #programStdio(): Stdio {
    return this.io?.stdio ?? ['ignore', 'pipe', 'pipe'];
  }
}

/** A banner is written in one piece, so it is never split between two reads. */
function without(chunk: Buffer, banner: string): Buffer {
  const at = chunk.indexOf(banner);
  if (at < 0) return chunk;
  return Buffer.concat([
    chunk.subarray(0, at),
    without(chunk.subarray(at + Buffer.byteLength(banner)), banner),
  ]);
}
