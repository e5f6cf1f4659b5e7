import type { Driver, DriverEvents } from '../languages/driver.js';
import { isKind, messageOf, unsupported, wrongState } from '../protocol/errors.js';
import { say, setCallSyntax, toolCall } from '../protocol/message.js';
import type { Ending, Params, Sample, Snapshot, StartRequest } from '../protocol/messages.js';
import { ignore } from '../support/async.js';
import { TIMED_OUT, within } from '../support/deadline.js';
import { TracingGaps } from './breakpoints/gaps.js';
import { BreakpointTable } from './breakpoints/table.js';
import { Tally } from './breakpoints/tally.js';
import { TestFilter } from './breakpoints/test-filter.js';
import { TextLines } from './breakpoints/text-lines.js';
import { Execution, type ReportedStop } from './execution/execution.js';
import { ExitDiagnosis } from './host/exit-diagnosis.js';
import { WorkerHost, type CommandScope, type DriverRecorder } from './host/host.js';
import { DebuggerConnection, Connections } from './connections.js';
import type { Note, Outbox } from './outbox.js';
import { CaughtExceptions } from './report/aside.js';
import { Inspection } from './report/inspection.js';
import { takeSample } from './report/sampling.js';
import { Snapshots } from './report/snapshot.js';
import { Sources } from './report/sources.js';
import { startTarget } from './start.js';
import type { Handlers, Subject } from './worker.js';

const DETACH_MS = 3000;
const NOT_RELEASED =
  'The debugger did not let go of the attached program in time, and was ended. The program may be stopped, or crash at a breakpoint left in it. Check that it still runs.';
const END_MS = 1000;
const SEND_INPUT = say`The program waits for input. Send it with ${toolCall('output', { input: '…' })}, or end it with eof.`;

/** Wires the parts that debug one program, and takes them down again. */
export class Debuggee implements Subject {
  readonly handlers: Handlers;
  readonly #connections = new Connections();
  /** Those whose process has yet to come to its own end. */
  readonly #recorders = new Set<DriverRecorder>();
  readonly #sources = new Sources();
  readonly #caught: CaughtExceptions;
  readonly #diagnosis: ExitDiagnosis;
  readonly #host: WorkerHost;
  readonly #gaps: TracingGaps;
  readonly #tests: TestFilter;
  readonly #tally: Tally;
  readonly #table: BreakpointTable;
  readonly #execution: Execution;
  readonly #snapshots: Snapshots;
  readonly #inspection: Inspection;

  constructor(
    private readonly request: StartRequest,
    private readonly outbox: Outbox,
    end: (ending: Ending) => void,
  ) {
    const connections = this.#connections;
    const note: Note = (message, again) => outbox.note(message, again);
    const changed = (): void => outbox.observed(() => this.#table.observations(this.#gaps));
    setCallSyntax(request.settings.callSyntax ?? 'mcp');
    this.#caught = new CaughtExceptions(request.cwd, note);
    this.#gaps = new TracingGaps(note, changed);
    this.#tests = new TestFilter(request.target.kind === 'launch' ? request.target.test : undefined, note);
    this.#diagnosis = new ExitDiagnosis(
      connections,
      (ending) => {
        if (ending.cause === 'exited') {
          for (const recorder of this.#recorders) recorder.finished();
          this.#gaps.conclude(connections.ready);
          this.#tests.conclude();
          if (ending.exit.code) this.#explainSilence();
        }
        this.#recorders.clear();
        end(ending);
      },
      note,
    );
    this.#host = new WorkerHost(request, outbox, this.#diagnosis, this.#gaps, (create, host) =>
      this.#connect(create, host),
    );
    this.#tally = new Tally(outbox, changed, request.settings.masking);
    this.#table = new BreakpointTable(
      connections,
      this.#tally,
      request.exceptions,
      changed,
      new TextLines(note),
    );
    this.#execution = new Execution({
      connections,
      table: this.#table,
      tally: this.#tally,
      note,
      report: (reported) => this.#report(reported),
      resumedByItself: (why) => {
        if (this.#diagnosis.signal.aborted) return;
        outbox.note(why, true);
        this.#host.warnOfTimeout({ again: true });
        outbox.event({ event: 'running' });
      },
    });
    this.#snapshots = new Snapshots(
      connections,
      this.#sources,
      () => takeSample(connections, this.#execution, this.#sources),
      note,
    );
    const inspection = (this.#inspection = new Inspection(connections, this.#execution, this.#sources, note));

    this.handlers = {
      configure: (params) => this.#configure(params).then(() => null),
      resume: (params) => this.#execution.resume(params).then(() => null),
      pause: ({ thread }) => this.#execution.pause(thread).then(() => null),
      endProgram: () => this.#endProgram().then(() => null),
      snapshot: () => this.#snapshotAgain(),
      sample: () => this.#sample(),
      variables: (params) => inspection.variables(params),
      stack: (params) => inspection.stack(params),
      source: (params) => inspection.source(params),
      memory: (params) => inspection.memory(params),
      disassembly: (params) => inspection.disassembly(params),
      evaluate: (params) => inspection.evaluate(params).finally(() => this.#host.io?.drain()),
      reload: () => this.#reload(),
      input: ({ text, eof }) => {
        if (!this.#host.io)
          throw unsupported('An attached program keeps its own stdin. Launch it to feed it input.');
        this.#host.io.write(text, eof === true);
        return null;
      },
      flush: () => {
        this.#caught.replied();
        this.#host.io?.drain();
        return null;
      },
    };
  }

  async start(): Promise<void> {
    try {
      // A recorder never connects, so that says nothing of how its run went.
      if (this.request.recording) this.#connections.everOpened = true;
      await this.#configure(this.request);
      await startTarget(this.request, this.#host);
      if (!this.#execution.current && !this.#diagnosis.signal.aborted)
        this.outbox.event({ event: 'running' });
    } catch (error) {
      await this.#diagnosis.fail(error);
    }
  }

  killGroups(): void {
    this.#host.children.killGroups();
  }

  async teardown(endAttached: boolean): Promise<void> {
    this.#diagnosis.markEnded();
    this.#recorders.clear();
    const { target } = this.request;
    const host = this.#host;
    const { io, line } = host;
    const detach = (connections: DebuggerConnection[], terminate: boolean, ms: number): Promise<unknown> =>
      within(
        Promise.all(connections.map((connection) => connection.driver.detach(terminate).catch(ignore))),
        ms,
      );
    const { ready } = this.#connections;
    if (target.kind === 'attach') {
      const confirmed = (await detach(ready, endAttached, DETACH_MS)) !== TIMED_OUT;
      if (!confirmed && !endAttached && target.core === undefined) this.outbox.note(NOT_RELEASED);
    } else {
      // A paused program must not run on, not even to handle a signal.
      const paused = ready.filter((connection) => this.#execution.isStopped(connection));
      const notKept = target.keepChildren ? [] : paused;
      const ending = host.ownsProgram ? notKept : ready;
      if (paused.length > 0 && !line?.isPiped) io?.mute();
      await line?.halt();
      await Promise.all([
        host.endChildren('program', paused.length > 0 ? 'forced' : 'polite'),
        detach(ending, true, END_MS),
      ]);
      if (target.keepChildren) await detach(this.#connections.ready, false, END_MS);
    }
    await host.endChildren('adapter', 'forced');
    if ((await line?.finish()) === false)
      this.outbox.note('The rest of the pipeline did not finish, so output may be missing.');
    io?.drain();
    await Promise.all([host.endChildren('helper', 'forced'), host.disposer.dispose()]);
  }

  async #connect(create: (events: DriverEvents) => Driver, host: WorkerHost): Promise<void> {
    const { command } = host;
    let recorder: DriverRecorder | undefined;
    const connection = new DebuggerConnection((self) => {
      const events = this.#eventsOf(self);
      if (!host.recorderFor) return create(events);
      const driver = create({
        ...events,
        stopped: (stop) => recorder?.stopped(stop),
        probes: (seen) => recorder?.probes(seen),
        test: (event) => {
          recorder?.test(event);
          events.test(event);
        },
        finished: () => {
          if (recorder && this.#recorders.delete(recorder)) recorder.finished();
          events.finished();
        },
      });
      recorder = host.recorderFor(driver);
      this.#recorders.add(recorder);
      return driver;
    });
    this.#connections.add(connection);
    if (command) this.#joinCommand(connection, command, host.diagnosis);
    await connection.driver.open(() => {
      if (connection.phase === 'new') connection.phase = 'configuring';
      const { capabilities } = connection.driver;
      if (!this.#connections.everOpened) this.outbox.event({ event: 'capabilities', capabilities });
      this.#connections.everOpened = true;
      if (command) command.connections.everOpened = true;
      this.#tests.joined(connection);
      return recorder ? recorder.configure() : this.#table.join(connection);
    });
    if (connection.phase === 'configuring') connection.phase = 'open';
    this.#execution.connectionOpened(connection);
  }

  /** A command of a line ends by the same signs as a whole debug session, so it keeps its own connections. */
  #joinCommand(connection: DebuggerConnection, command: CommandScope, diagnosis: ExitDiagnosis): void {
    connection.stopsAtExceptions = command.isProgram;
    command.connections.add(connection);
    void connection.closed.promise.then(async () => {
      command.connections.remove(connection);
      if (command.connections.size === 0) await diagnosis.lastConnectionClosed();
    });
  }

  #eventsOf(connection: DebuggerConnection): DriverEvents {
    return {
      stopped: (stop) => {
        if (!this.#diagnosis.signal.aborted) this.#execution.stopped(connection, stop);
      },
      resumed: (thread) => this.#execution.resumed(connection, thread),
      probes: (events) => events.forEach((event) => this.#tally.add(connection, event)),
      bound: (key, binding) => this.#table.bind(key, binding),
      loaded: (file) => this.#table.markLoaded(file),
      tracingLost: (cause, file) => this.#gaps.add({ cause, file }),
      finished: () => this.#gaps.finished(connection),
      test: (event) => {
        this.#host.testRun.recognised = true;
        this.#tests.add(event);
      },
      caught: (exception) => this.#caught.add(exception),
      closed: () => {
        const others = this.#connections.ready.filter((other) => other !== connection);
        if (!this.#diagnosis.signal.aborted) this.#gaps.closed(connection, others);
        this.#connections.remove(connection);
        this.#execution.connectionClosed(connection);
        if (this.#connections.size === 0) void this.#diagnosis.lastConnectionClosed();
      },
    };
  }

  /** A program that a debugger started is ended by the teardown. */
  async #endProgram(): Promise<void> {
    this.#recorders.clear();
    const { line } = this.#host;
    await line?.halt();
    await this.#host.endChildren('program', 'polite');
    if (line) this.#host.endRun();
    else if (this.#host.recorderFor) this.#host.programExited({});
  }

  async #configure({ breakpoints, exceptions, show }: Params<'configure'>): Promise<void> {
    if (show) this.#snapshots.show = show;
    if (!breakpoints && !exceptions) return;
    for (const { place } of breakpoints ?? []) if (place.kind === 'line') this.#sources.remember(place.file);
    const here = this.#execution.current && (await this.#inspection.locate({}).catch(ignore));
    await this.#table.update(
      { breakpoints, exceptions },
      here && { connection: here.stopped.connection, frame: here.frame },
    );
  }

  async #report(reported: ReportedStop): Promise<void> {
    try {
      const snapshot = await this.#snapshots.take(reported);
      const { stopped } = reported;
      if (this.#table.sitesOf(stopped.connection).some(({ place }) => place.kind === 'data')) {
        await this.#table.apply(stopped.connection, await stopped.frameAt(snapshot.stop.frame));
      }
      this.#host.io?.drain();
      this.outbox.outputLines(this.#host.heldOutput.take(stopped.stop));
      this.#caught.replied();
      const { testRun } = this.#host;
      testRun.recognised ||= stopped.stop.test !== undefined;
      testRun.stoppedAtFailure ||= reported.reason === 'exception';
      snapshot.inTestRun = testRun.recognised;
      if (!this.#diagnosis.signal.aborted) this.outbox.event({ event: 'stopped', snapshot });
    } catch (error) {
      // A process that died has its own report coming.
      if (!isKind(error, 'died')) throw error;
      this.outbox.log.debug(`a stop was lost with its process: ${messageOf(error)}`);
    }
  }

  #explainSilence(): void {
    const { target, recording } = this.request;
    if (target.kind !== 'launch' || recording || this.#table.exceptions === 'none') return;
    this.#host.io?.drain();
    const why = this.#host.testRun.explainSilence(target.command);
    if (why) this.outbox.note(why);
  }

  #snapshotAgain(): Promise<Snapshot> {
    const { current } = this.#execution;
    if (!current) throw wrongState('The program is running. Pause it first.');
    return this.#snapshots.take({ ...current, note: undefined, path: undefined });
  }

  async #sample(): Promise<Sample> {
    this.#caught.replied();
    const suspended = this.#host.suspendedProcesses;
    // A debugger inside a stopped process cannot answer.
    const asked = this.#connections.ready.filter(
      // A recorder takes every stop, so a pause would go unanswered.
      ({ driver }) =>
        !suspended.includes(driver.pid ?? this.#host.programPid ?? 0) &&
        (this.#recorders.size === 0 || driver.sample !== undefined),
    );
    // Before the sample's own pause can disturb a blocked read.
    const waiting = !this.#execution.current && this.#host.io?.awaitsInput === true;
    const sample = await this.#execution.exclusively(() =>
      takeSample(this.#connections, this.#execution, this.#sources, asked),
    );
    const notes = [...(sample.notes ?? [])];
    if (waiting) this.outbox.note(SEND_INPUT, true);
    if (!this.#connections.everOpened)
      notes.push('No process of this language has connected to the debugger yet.');
    this.#host.io?.drain();
    return { ...sample, notes, suspended: suspended.length > 0 ? suspended : undefined };
  }

  async #reload(): Promise<string[]> {
    const drivers = this.#connections.ready
      .map((connection) => connection.driver)
      .filter((driver) => driver.reload !== undefined);
    if (drivers.length === 0) {
      throw unsupported(
        say`This language cannot load edits into a running program. Use ${toolCall('control', { action: 'restart' })}.`,
      );
    }
    const names = await Promise.all(drivers.map(async (driver) => (await driver.reload?.()) ?? []));
    this.#sources.reloaded();
    this.#execution.current?.stopped.forgetFrames();
    return [...new Set(names.flat())];
  }
}
