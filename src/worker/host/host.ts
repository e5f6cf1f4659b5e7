import { once } from 'node:events';
import { fstatSync, mkdtempSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import path from 'node:path';
import { signaller, type Signaller } from '../../containment/identity.js';
import { suspendedUnder } from '../../containment/suspended.js';
import type { Driver, DriverEvents, PastFrame } from '../../languages/driver.js';
import type { DebuggerStdio, Host, SpawnSpec, StartedProcess, ToolResult } from '../../languages/language.js';
import { scriptsBehind, type Scripts } from '../../languages/shared/wrapper-scripts.js';
import { platform } from '../../platform/index.js';
import { debuggerError, type BreakwaterError } from '../../protocol/errors.js';
import type { Message } from '../../protocol/message.js';
import type { Ending, ProcessRole, StartRequest, WorkerSettings } from '../../protocol/messages.js';
import type { Exit } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { byDeadline } from '../../support/deadline.js';
import { Disposer, type Cleanup } from '../../support/disposal.js';
import type { Logger } from '../../support/logger.js';
import { Tail } from '../../support/text.js';
import type { TracingGaps } from '../breakpoints/gaps.js';
import { Connections } from '../connections.js';
import type { Outbox } from '../outbox.js';
import { describeCrash, HeldOutput } from '../report/aside.js';
import { TestRun } from '../report/test-run.js';
import { Children, type Child, type Spawner, type Stdio } from './children.js';
import { ExitDiagnosis } from './exit-diagnosis.js';
import type { Handover } from './handover.js';
import { ProgramIo } from './program-io.js';

/** It takes a driver's stops and probes, and alone moves the program. */
export interface DriverRecorder extends Pick<DriverEvents, 'stopped' | 'probes' | 'test' | 'finished'> {
  /** Before the program runs. */
  configure(): Promise<void>;
}

/** A line that a shell runs, as the teardown sees it. */
export interface RunningLine {
  readonly isPiped: boolean;
  halt(): Promise<void>;
  finish(): Promise<boolean>;
}

/** One command of such a line. */
export interface HandedOver {
  handover: Handover;
  /** False for a command that runs beside the program. */
  isProgram: boolean;
  onEnd: (ending: Ending) => void;
}

export interface CommandScope extends HandedOver {
  session: WorkerHost;
  /** Those of this command alone. */
  connections: Connections;
}

type Connect = (create: (events: DriverEvents) => Driver, host: WorkerHost) => Promise<void>;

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
  line: RunningLine | undefined;
  readonly #commands: WorkerHost[] = [];
  #signalProgram: Signaller | undefined;
  #runsTimeout = false;
  #sockets = 0;
  readonly #banners: string[] = [];
  readonly #latestOutput = new Tail(20_000);
  #collected: Tail | undefined;

  constructor(
    private readonly request: StartRequest,
    private readonly outbox: Outbox,
    readonly diagnosis: ExitDiagnosis,
    readonly gaps: TracingGaps,
    private readonly onConnect: Connect,
    /** Set in the host of one command of a line. */
    readonly command?: CommandScope,
  ) {
    this.settings = request.settings;
    this.scratch = request.scratch;
    this.root = request.cwd;
    this.signal = diagnosis.signal;
    this.log = outbox.log;
    this.children = new Children(request.marks, this.signal, (role, pid) => this.#announce(role, pid));
    this.signal.addEventListener('abort', () => this.#commands.forEach((each) => each.diagnosis.markEnded()));
  }

  /** A host whose program has the stdio that the shell gave the command, and whose end is only that command's. */
  forCommand(command: HandedOver): WorkerHost {
    const connections = new Connections();
    // A recorder never connects, and a command beside the program need not.
    connections.everOpened = this.request.recording !== undefined || !command.isProgram;
    const diagnosis = new ExitDiagnosis(connections, command.onEnd, (text) => this.note(text));
    const request = { ...this.request, scratch: mkdtempSync(this.scratch + path.sep) };
    const scope = { ...command, session: this, connections };
    const host = new WorkerHost(request, this.outbox, diagnosis, this.gaps, this.onConnect, scope);
    host.io = this.io;
    if (this.signal.aborted) diagnosis.markEnded();
    this.#commands.push(host);
    this.defer(() => host.disposer.dispose());
    return host;
  }

  /** False while a debugger has the program for its child. */
  get ownsProgram(): boolean {
    return this.diagnosis.ownsProgram && this.#commands.every((each) => each.diagnosis.ownsProgram);
  }

  connect(create: (events: DriverEvents) => Driver): Promise<void> {
    return this.onConnect(create, this);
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
      this.#collected?.add(chunk);
      this.outbox.output(this.#banners.reduce(without, chunk));
    };
    this.io = await ProgramIo.open(this.scratch, this.children, onOutput, tty);
    return this.io;
  }

  readScripts({ file, args, cwd, env }: SpawnSpec): Scripts {
    const scripts = scriptsBehind([file, ...args], cwd, env);
    if (!this.request.recording && /(^|[\s;&|(@"])timeout +[-\d$"]/.test(scripts.text)) {
      this.#session.#runsTimeout = true;
      this.warnOfTimeout();
    }
    if (scripts.withCrlf !== undefined && platform.hasPosixShell) {
      this.note(
        `${scripts.withCrlf} has Windows line ends (CRLF), which the shell misreads. Save it with LF.`,
      );
    }
    return scripts;
  }

  /** If a script runs it. That is said at the start, and again when a paused process has gone. */
  warnOfTimeout({ again = false } = {}): void {
    if (!this.#session.#runsTimeout) return;
    this.note(
      'A script runs "timeout", which goes on counting while the program is paused, and kills it when the time is up.',
      { again },
    );
  }

  async spawnProgram(spec: SpawnSpec): Promise<StartedProcess> {
    const own = this.#withCallersPath(spec);
    // In a line, the program stays in the shell's process group.
    const child = this.command
      ? await this.children.spawn(own, 'program', this.#programStdio(), this.#handover)
      : await this.children.spawnInOwnGroup(own, 'program', this.#programStdio());
    this.programPid = child.process.pid;
    this.diagnosis.watchProgram(child.exited);
    return child.process;
  }

  /** Starts the shell that runs a whole line. `conclude` turns its exit into the one that ends the debug session. */
  async spawnShell(spec: SpawnSpec, conclude: (exit: Exit) => Promise<Exit>): Promise<Child> {
    const child = await this.children.spawnInOwnGroup(spec, 'helper', this.#programStdio());
    this.diagnosis.watchProgram(child.exited.then(conclude));
    return child;
  }

  async spawnDebugger(spec: SpawnSpec, mode: DebuggerStdio, only?: { pid: number }): Promise<StartedProcess> {
    const stdio: Record<DebuggerStdio, Stdio> = {
      dap: ['pipe', 'pipe', 'pipe'],
      'dap+program': ['pipe', 'pipe', 'pipe', ...this.#programStdio()],
      program: this.#programStdio(),
      none: ['ignore', 'pipe', 'pipe'],
    };
    const { process, exited } = await this.children.spawnInOwnGroup(
      this.#withCallersPath(spec),
      'adapter',
      stdio[mode],
      mode.endsWith('program') ? this.#handover : undefined,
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

  /** Ends the children in one role, with those of a line's commands. */
  async endChildren(role: ProcessRole, manner: 'polite' | 'forced'): Promise<void> {
    await Promise.all([this, ...this.#commands].map(({ children }) => children.end(role, manner)));
  }

  /** After a command's exit. A debugger stays for a process that the command has left running. */
  async endDebuggers(): Promise<void> {
    const isInUse = this.diagnosis.ownsProgram && (this.command?.connections.size ?? 0) > 0;
    if (!isInUse) await this.children.end('adapter', 'forced');
  }

  /** Of a command of a line. False if its program has not started. */
  signalProgram(signal: NodeJS.Signals): boolean {
    return this.#signalProgram?.(signal).catch(ignore) !== undefined;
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
    this.#announce(this.request.target.kind === 'attach' ? 'attached' : 'program', pid);
  }

  programExited(exit: Exit): void {
    this.diagnosis.programExited(exit);
  }

  programFoundDead(exit: Exit): void {
    this.diagnosis.programFoundDead(exit);
  }

  programSkipped(): void {
    this.diagnosis.hasSkippedProgram = this.#session.diagnosis.hasSkippedProgram = true;
  }

  endRun(): void {
    this.#session.diagnosis.endRun();
  }

  end(ending: Ending): void {
    this.diagnosis.end(ending);
  }

  explainFailure(error: BreakwaterError): void {
    this.diagnosis.explanation = error;
  }

  programCrashed(frames: PastFrame[]): void {
    this.outbox.event({ event: 'crashed', crash: describeCrash(frames) });
  }

  fail(error: unknown): void {
    void this.diagnosis.fail(error);
  }

  output(text: string): void {
    this.outbox.output(text);
  }

  outputUnderWay(text: string): void {
    const missing = text.split('\n').filter((line) => !this.#session.#latestOutput.whole.includes(line));
    this.outbox.outputLines(missing.join('\n'));
  }

  /** Returns what gives the end of the program's output from now on. */
  collectOutput(): () => string {
    this.io?.drain();
    const collected = (this.#session.#collected = new Tail(20_000));
    return () => {
      this.io?.drain();
      return collected.whole;
    };
  }

  hideOutput(text: string): void {
    this.#session.#banners.push(text);
  }

  note(text: Message, { again = false } = {}): void {
    this.outbox.note(text, again);
  }

  tracingLost(cause: string, file?: string): void {
    this.gaps.add({ cause, file });
  }

  mayHaveMissed(cause: string): void {
    this.gaps.add({ cause, quiet: true });
    this.diagnosis.whyNotConnected ??= cause;
  }

  progress(message: string): void {
    this.outbox.event({ event: 'progress', message });
  }

  defer(cleanup: Cleanup): void {
    this.disposer.add(cleanup);
  }

  get #session(): WorkerHost {
    return this.command?.session ?? this;
  }

  get #handover(): Spawner | undefined {
    const handover = this.command?.handover;
    return handover && ((spec, stdio) => handover.spawn(spec, stdio));
  }

  #announce(role: ProcessRole, pid: number): void {
    const { command } = this;
    if (command && role === 'program') {
      this.#signalProgram = signaller(pid);
      if (command.isProgram) command.session.programPid = pid;
    }
    const isBeside = command?.isProgram === false && role === 'program';
    this.outbox.event({ event: 'process', role: isBeside ? 'helper' : role, pid });
  }

  #withCallersPath(spec: SpawnSpec): SpawnSpec {
    const { PATH } = spec.env;
    if (!this.searchOnlyPath || !PATH?.endsWith(this.searchOnlyPath)) return spec;
    return { ...spec, env: { ...spec.env, PATH: PATH.slice(0, -this.searchOnlyPath.length) } };
  }

  #programStdio(): Stdio {
    if (this.command) return [0, 1, 2];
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
