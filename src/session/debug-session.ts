import type { Enclosure } from '../containment/enclosure.js';
import type { ProxyManager } from '../parent/proxy-manager.js';
import type { ExceptionMode } from '../protocol/breakpoints.js';
import { toWire, wrongState } from '../protocol/errors.js';
import { renderMessage, say, toolCall, type Message } from '../protocol/message.js';
import type { Ending, Feed, Snapshot, WorkerEvent, WorkerSettings } from '../protocol/messages.js';
import type { Closed } from '../protocol/results.js';
import { deferred, ignore, Sequence } from '../support/async.js';
import { delay, TIMED_OUT, within } from '../support/deadline.js';
import type { Logger } from '../support/logger.js';
import { maskText } from '../support/mask.js';
import { afterRun } from './after-run.js';
import { BreakpointList, type BreakpointChange } from './breakpoints/list.js';
import { asArrival, passWaypoint, towards, type Configuration, type Destination } from './destination.js';
import { Explainer } from './explain/explainer.js';
import { Leftovers } from './leftovers.js';
import { OutputLog } from './output-log.js';
import { skipNew } from './output-pages.js';
import {
  holdsProcesses,
  isClosed,
  isLive,
  nextPhase,
  outcomeOf,
  type Outcome,
  type Phase,
  type Transition,
} from './phase.js';
import { describeTarget, type Plan } from './plan.js';
import { livingFamilyOf, newRun, noteProcess, type Run } from './run.js';
import { Repeats, type Series } from './series.js';

/** With the grace period, this bounds a `close`. */
const CLOSE_MARGIN_MS = 1800;

export interface SessionServices {
  createProxy(): ProxyManager;
  /** For a recording, whose files must outlive any one worker but not the server. */
  enclose(): Enclosure;
  settings: WorkerSettings & { killGraceMs: number };
  log: Logger;
}

export interface SettingsChange extends BreakpointChange {
  exceptions?: ExceptionMode;
  show?: string[];
}

/** One program under debugging, through any number of runs. Its state changes only in `#apply`. */
export class DebugSession {
  readonly breakpoints: BreakpointList;
  readonly output: OutputLog;
  readonly leftovers = new Leftovers();
  /** The caller's calls, which run in order. */
  readonly calls = new Sequence();
  /** Writes to the program's stdin. They do not wait for `calls`, one of which may be waiting for just them. */
  readonly inputs = new Sequence();
  #phase: Phase = { state: 'starting' };
  #changed = deferred();
  #settings: { exceptions: ExceptionMode; show: string[] };
  #language: string;
  #run: Run = newRun();
  #restarts = 0;
  #endedAt = 0;
  /** The stop or the outcome that a reply last reported. */
  #reported: Phase | undefined;
  /** For the next reply. */
  readonly #notes: Message[];
  /** The latest worker. It stays here after its end, with its teardown, which a close or a restart awaits. */
  #proxy: ProxyManager | undefined;
  /** Aborts when a close or a restart overtakes a start that is still waiting. */
  #attempt = new AbortController();
  #explainer: Explainer | undefined;
  /** The runs that the latest start began, if they may be several. */
  #series: Series | undefined;
  #destination: Destination | undefined;

  constructor(
    readonly id: string,
    readonly plan: Plan,
    private readonly services: SessionServices,
    /** Called each time that its last process has gone. */
    private readonly onEnded: () => void,
  ) {
    this.output = new OutputLog(services.settings.masking);
    this.breakpoints = new BreakpointList(
      plan.cwd,
      plan.target.kind === 'launch' ? plan.target.test : undefined,
    );
    this.breakpoints.change({ add: plan.breakpoints });
    this.#settings = { exceptions: plan.exceptions, show: plan.show };
    this.#language = plan.language ?? 'unknown';
    this.#notes = [...plan.notes];
  }

  get phase(): Phase {
    return this.#phase;
  }

  get proxy(): ProxyManager | undefined {
    return this.#proxy;
  }

  get settings(): Readonly<{ exceptions: ExceptionMode; show: string[] }> {
    return this.#settings;
  }

  get configuration(): Configuration {
    const own = { ...this.#settings, breakpoints: this.breakpoints.placed };
    return this.#destination ? towards(this.#destination, own) : own;
  }

  /** It holds the recording, through restarts and until the close. */
  get explainer(): Explainer | undefined {
    return this.#explainer;
  }

  /** Whether the next reply is that of `explain`. */
  get isRecording(): boolean {
    return (
      this.#explainer !== undefined &&
      this.#series === this.#explainer &&
      (isLive(this.#phase) || this.unreported)
    );
  }

  get runs(): number | undefined {
    return this.#series?.runs;
  }

  get language(): string {
    return this.#language;
  }

  get run(): Readonly<Run> {
    return this.#run;
  }

  /** How often it was started again because its worker or debugger died. */
  get restarts(): number {
    return this.#restarts;
  }

  get endedAt(): number {
    return this.#endedAt;
  }

  /** Roughly what it would free by being forgotten. The registry holds the sum of these to a budget. */
  get keptBytes(): number {
    return this.breakpoints
      .recorded()
      .reduce(
        (sum, { store }) => sum + store.bytes,
        this.output.keptBytes + (this.#explainer?.keptBytes ?? 0),
      );
  }

  /** Whether it has stopped or ended, and no reply has said so. No call may then run past that. */
  get unreported(): boolean {
    const phase = outcomeOf(this.#phase) ?? this.#phase;
    return ['paused', 'exited', 'failed'].includes(phase.state) && phase !== this.#reported;
  }

  markReported(): void {
    const phase = outcomeOf(this.#phase) ?? this.#phase;
    if (this.unreported) this.#reported = phase;
  }

  /** Adds a note to the next reply. */
  note(message: Message): void {
    this.#notes.push(message);
  }

  takeNotes(): string[] {
    return this.#notes.splice(0).map(renderMessage);
  }

  /** Waits until the state passes the test. Returns false at the deadline, or when `signal` aborts. */
  async until(test: (phase: Phase) => boolean, timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
    const end = Date.now() + timeoutMs;
    while (!test(this.#phase)) {
      if ((await within(this.#changed.promise, end - Date.now(), signal)) === TIMED_OUT)
        return test(this.#phase);
    }
    return true;
  }

  /** Makes all of the change or, on bad input, none. Returns the way to undo it. The worker is not told. */
  changeSettings({ exceptions, show, ...breakpoints }: SettingsChange): () => void {
    const before = this.#settings;
    const restoreBreakpoints = this.breakpoints.change(breakpoints);
    this.#settings = { exceptions: exceptions ?? before.exceptions, show: show ?? before.show };
    return () => {
      restoreBreakpoints();
      this.#settings = before;
    };
  }

  /** Begins a run, after all of the previous one is gone. The slot is held throughout. */
  start(destination?: Destination): void {
    if (isClosed(this.#phase))
      throw wrongState(say`${this.id} is closed. Use ${toolCall('launch')} to start anew.`);
    const { explain, repeat } = this.plan;
    this.#series?.dispose();
    this.#destination = destination;
    if (explain && !this.#explainer) {
      this.#explainer = new Explainer({ ...explain, command: describeTarget(this.plan) }, () =>
        this.services.enclose(),
      );
      this.#series = this.#explainer;
    } else {
      this.#series = repeat === undefined ? undefined : new Repeats(repeat);
    }
    this.#startAfter(0, { recovering: false });
  }

  /** The program is about to be resumed. Returns the way back, for when the debugger refuses. */
  resuming(): () => void {
    const paused = this.#phase;
    this.#apply({ on: 'resume' });
    const running = this.#phase;
    return () => this.#apply({ on: 'resumeRefused', paused, running });
  }

  /** Safe from any state and any number of times. If something survives, the teardown goes on after it returns. */
  async close({ endAttached = false, why }: { endAttached?: boolean; why?: string } = {}): Promise<Closed> {
    const earlier = this.#notes.length;
    if (!isClosed(this.#phase)) this.#finish({ state: 'closed', why }, endAttached);
    const { killGraceMs } = this.services.settings;
    const ended = await this.until((phase) => !holdsProcesses(phase), killGraceMs + CLOSE_MARGIN_MS);
    const survivors = ended ? [] : (this.#proxy?.teardown?.survivors ?? []);
    const notes = this.plan.target.kind === 'attach' ? this.#notes.slice(earlier).map(renderMessage) : [];
    const unverified = this.#proxy?.teardown?.unverified;
    if (unverified !== undefined) notes.push(unverified);
    return {
      session: this.id,
      verified: ended && unverified === undefined,
      survivors,
      reaped: this.leftovers.take(),
      ...(notes.length > 0 && { notes }),
    };
  }

  #apply(transition: Transition): void {
    const before = this.#phase;
    const phase = nextPhase(before, transition);
    if (phase === before) return;
    if (phase.state !== before.state) this.services.log.debug(`${this.id}: ${phase.state}`);
    this.#phase = phase;
    this.#changed.resolve();
    this.#changed = deferred();
    if (transition.on === 'teardownDone') {
      this.#endedAt = performance.now();
      this.onEnded();
    }
  }

  /** Stops the latest worker, and resolves once all that it started is gone. */
  async #stopWorker(endAttached = false): Promise<void> {
    const [proxy, run] = [this.#proxy, this.#run];
    this.leftovers.expect(livingFamilyOf(run));
    // Each caller shares one list, so whoever comes first reports it.
    const reaped = (await proxy?.stop({ endAttached }))?.splice(0) ?? [];
    this.leftovers.add(reaped);
    this.leftovers.expect(run.expectsLeftovers ? reaped.map(({ pid }) => pid) : proxy?.teardown?.family);
  }

  #startAfter(backoffMs: number, { recovering }: { recovering: boolean }): void {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    const { signal } = this.#attempt;
    this.#apply({ on: 'start', recovering });
    if (!this.#proxy) return this.#startWorker();
    void Promise.all([this.#stopWorker(), backoffMs > 0 && delay(backoffMs, signal)]).then(() => {
      if (!signal.aborted) this.#startWorker();
    });
  }

  #startWorker(): void {
    const { plan, services, breakpoints } = this;
    this.#proxy?.cleanup();
    const proxy = services.createProxy();
    this.#proxy = proxy;
    proxy.on('feed', (feed) => this.#onFeed(feed));
    proxy.on('event', (event) => this.#onEvent(event));
    breakpoints.begin();
    const run = (this.#run = { ...newRun(), expectsLeftovers: this.#series?.rerunning });
    const command = maskText(describeTarget(plan));
    services.log.info(`${this.id}: starting ${command}`);
    const { target, cwd, env, language, adapterOptions } = plan;
    const request = { target, cwd, env, language, adapterOptions, settings: services.settings };
    try {
      const recording = this.#series?.begin({
        endProgram: () => {
          run.expectsLeftovers = true;
          proxy.request('endProgram', {}).catch(ignore);
        },
      });
      const configuration = { ...this.configuration, ...(recording && { breakpoints: [] }) };
      proxy.start({ ...request, ...configuration, recording }, { session: this.id, command });
      this.#run.pids.worker = proxy.getProxyPid();
    } catch (error) {
      this.#finish({ state: 'failed', error: toWire(error) });
    }
  }

  #onFeed({ output, observations, rows, messages }: Feed): void {
    if (!this.#series?.rerunning) for (const part of output ?? []) this.output.append(part);
    if (observations) this.breakpoints.observe(observations);
    if (rows) this.breakpoints.addRows(rows);
    for (const message of messages ?? []) this.note(message);
  }

  #onEvent(event: WorkerEvent): void {
    const run = this.#run;
    switch (event.event) {
      case 'language':
        this.#language = event.name;
        return this.#proxy?.describe({ language: event.name });
      case 'capabilities':
        run.capabilities = event.capabilities;
        return;
      case 'process':
        return noteProcess(run, event);
      case 'progress':
        return this.#apply({ on: 'progress', message: event.message });
      case 'running':
        return this.#apply({ on: 'resume' });
      case 'stopped':
        return this.#onStop(event.snapshot);
      case 'crashed':
        run.crash = event.crash;
        return;
      case 'ended':
        return this.#onRunEnded(event.ending);
    }
  }

  #onRunEnded(ending: Ending): void {
    const { phase, plan, restarts } = this;
    if (!isLive(phase)) return;
    if (ending.cause === 'failed') {
      const { kind, message } = ending.error;
      this.services.log[kind === 'died' ? 'warn' : 'info'](`${this.id}: ${message}`);
    }
    const after = afterRun({ ending, phase, plan, restarts, elapsedMs: Date.now() - this.#run.startedAt });
    if (after.next === 'finish') {
      if (this.#destination && ending.cause === 'exited') this.note(this.#destination.missed);
      if (this.#series) void this.#continueSeries(this.#series, after.outcome);
      else this.#finish(after.outcome);
      return;
    }
    this.#restarts++;
    this.note(after.note);
    this.#startAfter(after.backoffMs, { recovering: true });
  }

  /** Only the last run's end is the debug session's. */
  async #continueSeries(series: Series, outcome: Outcome): Promise<void> {
    const { signal } = this.#attempt;
    const { stops } = this.#run;
    this.#apply({ on: 'start' });
    void this.#stopWorker();
    await this.#proxy?.teardown?.tried;
    const next = await series
      .next(outcome, stops)
      .catch((error: unknown): Outcome => ({ state: 'failed', error: toWire(error) }));
    if (signal.aborted) return;
    if (next !== 'again') {
      this.#finish(next);
      return;
    }
    // A reply is about the last run, so the output of those before it is no news.
    if (!series.rerunning) skipNew(this.output);
    this.#startAfter(0, { recovering: false });
  }

  #onStop(snapshot: Snapshot): void {
    const [destination, proxy] = [this.#destination, this.#proxy];
    if (destination && proxy && passWaypoint(destination, snapshot)) {
      proxy
        .request('configure', this.configuration)
        .then(() => proxy.request('resume', { motion: 'continue' }))
        .catch(ignore);
      return;
    }
    this.#run.stops++;
    if (!destination || snapshot.stop.breakpoint !== destination.breakpoint.probe.id)
      return this.#apply({ on: 'stop', snapshot });
    // From its destination on, the run is like any other.
    this.#destination = undefined;
    this.note(destination.arrived(snapshot));
    proxy?.request('configure', this.configuration).catch(ignore);
    this.#apply({ on: 'stop', snapshot: asArrival(snapshot) });
  }

  #finish(outcome: Outcome, endAttached = false): void {
    this.#attempt.abort();
    this.#series?.dispose();
    if (outcome.state === 'closed') this.#explainer = this.#series = this.#destination = undefined;
    this.breakpoints.end();
    this.#proxy?.describe({ state: outcome.state });
    this.#apply({ on: 'end', outcome });
    void this.#stopWorker(endAttached).then(() => this.#apply({ on: 'teardownDone', outcome }));
    const teardown = this.#proxy?.teardown;
    void teardown?.tried.then(() => {
      if (teardown.survivors.length > 0) this.#apply({ on: 'teardownStuck', outcome });
    });
  }
}
