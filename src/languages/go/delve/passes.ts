import { debuggerError } from '../../../protocol/errors.js';
import type { DriverStop } from '../../driver.js';
import type { Host } from '../../language.js';
import { CURRENT, type Command, type State, type Thread } from './api.js';
import type { Failures } from './failures.js';
import {
  passOf,
  type BreakpointHandler,
  type SharedBreakpoints,
  type StopDecision,
} from './shared-breakpoints.js';
import type { Watches } from './watches.js';

async function run(handlers: BreakpointHandler[], thread: Thread): Promise<StopDecision[]> {
  const pass = passOf(thread);
  const decisions: StopDecision[] = [];
  for (const handler of handlers) decisions.push(await handler.onPass(pass));
  return decisions;
}

/** One stop for all the reasons that a goroutine has, or none. */
function stopFor({ goroutineID }: Thread, all: StopDecision[]): DriverStop[] {
  const decisions = all.filter((decision) => decision !== undefined);
  const decision = decisions.find(({ probes }) => probes) ?? decisions[0];
  if (!decision) return [];
  const sites = decisions.flatMap((each) => each.sites ?? []);
  const probes = decisions.flatMap((each) => each.probes ?? []);
  return [{ ...decision, thread: goroutineID || CURRENT, ...(decision.probes && { sites, probes }) }];
}

/** Any number of goroutines may be at breakpoints when Delve stops. This handles each in order. */
export class Passes {
  /** The goroutine that has run a call since Delve stopped. All others have moved on. */
  #caller: number | undefined;
  /** Set while the passes of a stop in the middle of a call are handled. */
  #isInCall = false;

  constructor(
    private readonly breakpoints: SharedBreakpoints,
    private readonly watches: Watches,
    private readonly failures: Failures,
    private readonly host: Host,
  ) {}

  /** The stops that these passes call for. */
  async handle(state: State): Promise<DriverStop[]> {
    this.#caller = undefined;
    return this.#stillStopped(await this.#stopsOf(state.Threads ?? []));
  }

  /** A call by `evaluate` passes breakpoints as the program would. One by a probe must not set off probes. */
  async handleDuringCall(state: State, callThread: number | undefined, counts: boolean): Promise<void> {
    const threads = state.Threads ?? [];
    this.#isInCall = true;
    try {
      this.#stillStopped(await this.#stopsOf(threads.filter(({ id }) => id !== callThread)));
      if (!counts) return;
      const skipped = await this.#stopsOf(
        threads.filter(({ id, CallReturn }) => id === callThread && !CallReturn),
      );
      // The worker's own probes have ids below 1.
      const probes = skipped.flatMap((stop) => stop.probes ?? []).filter((id) => id > 0);
      if (probes.length === 0) return;
      this.host.note(`The evaluated call passed breakpoint ${probes.join(', ')} without stopping.`, {
        again: true,
      });
    } finally {
      this.#isInCall = false;
    }
  }

  /** Delve 1.27 misses a watched write by the very instruction that a breakpoint is on. `last` led to this state. */
  hidesWrite({ currentThread, WatchOutOfScope }: State, last: Command): boolean {
    if (!this.watches.any || !currentThread) return false;
    const atOther = last.name !== 'stepInstruction' && (currentThread.breakPoint ?? WatchOutOfScope?.[0]);
    return Boolean(atOther) || this.breakpoints.on(currentThread.pc).length > 0;
  }

  /** A step of one instruction reports neither its write nor a breakpoint that it arrives at. */
  async afterInstruction({ currentThread: thread }: State): Promise<DriverStop[]> {
    if (!thread) return [];
    this.#caller = undefined;
    const bare = { ...thread, breakPointInfo: undefined };
    return stopFor(thread, [
      ...(await this.watches.changes(bare)),
      ...(await run(this.breakpoints.on(thread.pc), bare)),
    ]);
  }

  /** To be asked before each call. */
  beginCall(goroutine: number): void {
    if (this.#isInCall)
      throw debuggerError('Go cannot run a call inside another; use expressions without calls');
    this.#caller = goroutine;
  }

  /** To be asked before a pass is looked at more closely. */
  requireStopped(goroutine: number): void {
    if (this.#isInCall || this.#caller === undefined || this.#caller === goroutine) return;
    throw debuggerError(
      "its goroutine ran on during another goroutine's call; use expressions without calls",
    );
  }

  #stillStopped(stops: DriverStop[]): DriverStop[] {
    const held = stops.filter(({ thread }) => this.#caller === undefined || thread === this.#caller);
    if (held.length < stops.length) {
      this.host.note('A call lets all goroutines run, and some passed a breakpoint without stopping.');
    }
    return held;
  }

  async #stopsOf(threads: Thread[]): Promise<DriverStop[]> {
    const stops: DriverStop[] = [];
    for (const thread of threads.filter(({ breakPoint }) => breakPoint)) {
      stops.push(...stopFor(thread, await this.#decisionsOf(thread)));
    }
    return stops;
  }

  async #decisionsOf(thread: Thread): Promise<StopDecision[]> {
    const crash = this.failures.onCrash(thread);
    if (crash) return crash;
    const written = this.watches.onWrite(thread);
    if (written) return [await written];
    const handlers = this.breakpoints.at(thread);
    return handlers ? run(handlers, thread) : this.#foreign(thread);
  }

  #foreign({ breakPoint }: Thread): StopDecision[] {
    if (breakPoint && this.breakpoints.wasOurs(breakPoint.id)) return [];
    this.host.note("It stopped at runtime.Breakpoint(), or at a breakpoint of another of Delve's clients.");
    return [{ reason: 'pause' }];
  }
}
