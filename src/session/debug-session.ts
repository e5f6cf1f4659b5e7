import { startTimeOf } from '../containment/identity.js';
import type { ProxyManager } from '../parent/proxy-manager.js';
import type { ExceptionMode } from '../protocol/breakpoints.js';
import { toWire, wrongState } from '../protocol/errors.js';
import type { Ending, Feed, WorkerEvent, WorkerSettings } from '../protocol/messages.js';
import type { Closed, Pids, Reaped } from '../protocol/results.js';
import { deferred, Sequence } from '../support/async.js';
import { delay, TIMED_OUT, within } from '../support/deadline.js';
import type { Logger } from '../support/logger.js';
import { maskText } from '../support/mask.js';
import { plural } from '../support/text.js';
import { BreakpointList } from './breakpoints/list.js';
import { OutputLog } from './output-log.js';
import { holdsProcesses, isLive, outcomeOf, type Outcome, type Phase } from './phase.js';
import { describeTarget, type Plan } from './plan.js';

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5000;
/** With the grace period, this bounds a `close`. */
const CLOSE_MARGIN_MS = 1800;

export interface SessionServices {
  createProxy(): ProxyManager;
  settings: WorkerSettings & { killGraceMs: number };
  log: Logger;
}

/** One program under debugging, through any number of runs. Its state changes only in `#enter`. */
export class DebugSession {
  readonly breakpoints: BreakpointList;
  readonly output = new OutputLog();
  /** The caller's calls, which run in order. */
  readonly calls = new Sequence();
  exceptions: ExceptionMode;
  show: string[];
  language: string;
  pids: Pids = {};
  /** Tells the program from a later process with its pid. */
  programStart: string | undefined;
  restarts = 0;
  stopsThisRun = 0;
  endedAt = 0;
  /** For the next reply. */
  notes: string[];
  reaped: Reaped[] = [];
  #phase: Phase = { state: 'starting' };
  #changed = deferred();
  /** The latest worker. It stays here after its end, with its teardown, which a close or a restart awaits. */
  #proxy: ProxyManager | undefined;
  /** Aborts when a close or a restart overtakes a start that is still waiting. */
  #attempt = new AbortController();

  constructor(
    readonly id: string,
    readonly plan: Plan,
    private readonly services: SessionServices,
  ) {
    this.breakpoints = new BreakpointList(plan.cwd);
    this.breakpoints.change({ add: plan.breakpoints });
    this.exceptions = plan.exceptions;
    this.show = plan.show;
    this.language = plan.language ?? 'unknown';
    this.notes = [...plan.notes];
  }

  get phase(): Phase {
    return this.#phase;
  }

  get proxy(): ProxyManager | undefined {
    return this.#proxy;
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

  /** Begins a run, after all of the previous one is gone. The slot is held throughout. */
  start(): void {
    if (outcomeOf(this.#phase)?.state === 'closed')
      throw wrongState(`${this.id} is closed. Use launch to start anew.`);
    this.#startAfter(0, { state: 'starting' });
  }

  /** The program is about to be resumed. Returns the way back, for when the debugger refuses. */
  resuming(): () => void {
    const paused = this.#phase;
    const running: Phase = { state: 'running' };
    this.#enter(running);
    return () => this.#phase === running && this.#enter(paused);
  }

  /** Safe from any state and any number of times. If something survives, the teardown goes on after it returns. */
  async close({ endAttached = false, why }: { endAttached?: boolean; why?: string } = {}): Promise<Closed> {
    const earlier = this.notes.length;
    if (outcomeOf(this.#phase)?.state !== 'closed') this.#finish({ state: 'closed', why }, endAttached);
    const { killGraceMs } = this.services.settings;
    const verified = await this.until((phase) => !holdsProcesses(phase), killGraceMs + CLOSE_MARGIN_MS);
    const survivors = verified ? [] : (this.#proxy?.teardown?.survivors ?? []);
    const notes = this.plan.target.kind === 'attach' ? this.notes.slice(earlier) : [];
    return {
      session: this.id,
      verified,
      survivors,
      reaped: this.reaped.splice(0),
      ...(notes.length > 0 && { notes }),
    };
  }

  #enter(phase: Phase): void {
    const changed = this.#changed;
    if (phase.state !== this.#phase.state) this.services.log.debug(`${this.id}: ${phase.state}`);
    if (holdsProcesses(this.#phase) && !holdsProcesses(phase)) this.endedAt = performance.now();
    this.#phase = phase;
    this.#changed = deferred();
    changed.resolve();
  }

  /** Stops the latest worker, and resolves once all that it started is gone. */
  async #stopWorker(endAttached = false): Promise<void> {
    // Each caller shares one list, so whoever comes first reports it.
    this.reaped.push(...((await this.#proxy?.stop({ endAttached }))?.splice(0) ?? []));
  }

  #startAfter(backoffMs: number, phase: Phase): void {
    this.#attempt.abort();
    const { signal } = (this.#attempt = new AbortController());
    this.#enter(phase);
    if (!this.#proxy) return this.#run();
    void Promise.all([this.#stopWorker(), backoffMs > 0 && delay(backoffMs, signal)]).then(
      () => signal.aborted || this.#run(),
    );
  }

  #run(): void {
    const { plan, services, breakpoints, exceptions, show } = this;
    this.#proxy?.cleanup();
    const proxy = (this.#proxy = services.createProxy());
    proxy.on('feed', (feed) => this.#onFeed(feed));
    proxy.on('event', (event) => this.#onEvent(event));
    breakpoints.begin();
    this.stopsThisRun = 0;
    const command = maskText(describeTarget(plan));
    services.log.info(`${this.id}: starting ${command}`);
    try {
      const { target, cwd, env, language, adapterOptions } = plan;
      const request = {
        target,
        cwd,
        env,
        language,
        adapterOptions,
        exceptions,
        show,
        settings: services.settings,
      };
      proxy.start({ ...request, breakpoints: breakpoints.placed }, { session: this.id, command });
      this.pids = { worker: proxy.getProxyPid() };
    } catch (error) {
      this.#finish({ state: 'failed', error: toWire(error) });
    }
  }

  #onFeed({ output, observations, rows, notes }: Feed): void {
    for (const part of output ?? []) this.output.append(part);
    if (observations) this.breakpoints.observe(observations);
    if (rows) this.breakpoints.addRows(rows);
    if (notes) this.notes.push(...notes);
  }

  #onEvent(event: WorkerEvent): void {
    switch (event.event) {
      case 'language':
        this.language = event.name;
        return this.#proxy?.describe({ language: event.name });
      case 'process':
        if (event.role === 'adapter') this.pids.adapter ??= event.pid;
        if (event.role === 'adapter' || event.role === 'helper' || this.pids.program !== undefined) return;
        this.pids.program = event.pid;
        this.programStart = startTimeOf(event.pid);
        return;
      case 'progress':
        if (this.#phase.state === 'starting') this.#enter({ ...this.#phase, progress: event.message });
        return;
      case 'running':
        if (this.#phase.state === 'paused') this.notes.push('The process that was paused has gone.');
        return this.#enter({ state: 'running' });
      case 'stopped':
        this.stopsThisRun++;
        return this.#enter({ state: 'paused', snapshot: event.snapshot });
      case 'ended':
        return this.#onEnded(event.ending);
    }
  }

  #onEnded(ending: Ending): void {
    const phase = this.#phase;
    if (!isLive(phase)) return;
    if (ending.cause === 'exited') {
      const elapsedMs = Date.now() - (this.breakpoints.startedAt ?? Date.now());
      return this.#finish({ state: 'exited', exit: ending.exit, elapsedMs });
    }
    const error =
      ending.cause === 'failed'
        ? ending.error
        : { kind: 'died' as const, message: 'The worker ended unasked.' };
    const exit = ending.cause === 'failed' ? ending.exit : undefined;
    this.services.log[error.kind === 'died' ? 'warn' : 'info'](`${this.id}: ${error.message}`);

    const retrying = phase.state === 'starting' && phase.recovering === true;
    const neverAttached = phase.state === 'starting' && !retrying && this.plan.target.kind === 'attach';
    const recoverable = retrying ? error.kind !== 'input' && !exit : error.kind === 'died' && !neverAttached;
    const limit = this.plan.restartOnFailure;
    if (recoverable && this.restarts < limit) {
      const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** this.restarts++, MAX_BACKOFF_MS);
      const cause = error.message.replace(/ Use control [^]*/, '');
      this.notes.push(`${cause} It was started again (restart ${this.restarts} of ${limit}).`);
      return this.#startAfter(backoffMs, { state: 'starting', recovering: true });
    }
    const exhausted =
      recoverable && limit > 0 ? `Recovery is exhausted after ${plural(limit, 'restart')}. ` : '';
    this.#finish({ state: 'failed', error: { ...error, message: exhausted + error.message }, exit });
  }

  #finish(outcome: Outcome, endAttached = false): void {
    this.#attempt.abort();
    this.breakpoints.startedAt = undefined;
    const closing: Phase = { state: 'closing', outcome };
    const current = (): boolean => this.#phase.state === 'closing' && this.#phase.outcome === outcome;
    this.#proxy?.describe({ state: outcome.state });
    this.#enter(closing);
    void this.#stopWorker(endAttached).then(() => current() && this.#enter(outcome));
    const teardown = this.#proxy?.teardown;
    void teardown?.tried.then(
      () => current() && teardown.survivors.length > 0 && this.#enter({ ...closing, stuck: true }),
    );
  }
}
