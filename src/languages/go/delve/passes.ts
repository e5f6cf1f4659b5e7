import { debuggerError } from '../../../protocol/errors.js';
import type { DriverStop } from '../../driver.js';
import type { Host } from '../../language.js';
import { CURRENT, type Command, type State, type Thread } from './api.js';
import type { Failures } from './failures.js';
import { passOf, type Trap, type Traps, type Verdict } from './traps.js';
import type { Watches } from './watches.js';

async function run(traps: Trap[], thread: Thread): Promise<Verdict[]> {
  const pass = passOf(thread);
  const verdicts: Verdict[] = [];
  for (const trap of traps) verdicts.push(await trap.onPass(pass));
  return verdicts;
}

/** One stop for all the reasons that a goroutine has, or none. */
function stopFor({ goroutineID }: Thread, all: Verdict[]): DriverStop[] {
  const verdicts = all.filter((verdict) => verdict !== undefined);
  const verdict = verdicts.find(({ probes }) => probes) ?? verdicts[0];
  if (!verdict) return [];
  const sites = verdicts.flatMap((each) => each.sites ?? []);
  const probes = verdicts.flatMap((each) => each.probes ?? []);
  return [{ ...verdict, thread: goroutineID || CURRENT, ...(verdict.probes && { sites, probes }) }];
}

/** Any number of goroutines may be at breakpoints when Delve stops. This gives each its turn. */
export class Passes {
  /** The goroutine that has run a call since Delve stopped. All others have moved on. */
  #caller: number | undefined;

  constructor(
    private readonly traps: Traps,
    private readonly watches: Watches,
    private readonly failures: Failures,
    private readonly host: Host,
  ) {}

  /** The stops that these passes call for. */
  async handle(state: State): Promise<DriverStop[]> {
    this.#caller = undefined;
    return this.#stillThere(await this.#stopsOf(state.Threads ?? []));
  }

  /** Passes on the call's own thread are not the program's doing, and do not count. */
  async handleDuringCall(state: State, callThread: number | undefined): Promise<void> {
    const others = (state.Threads ?? []).filter(({ id }) => id !== callThread);
    this.#stillThere(await this.#stopsOf(others));
  }

  /** Delve misses a watched write by the very instruction that a breakpoint is on. `last` led to this state. */
  hidesWrite({ currentThread, WatchOutOfScope }: State, last: Command): boolean {
    if (!this.watches.any || !currentThread) return false;
    const atOther = last.name !== 'stepInstruction' && (currentThread.breakPoint ?? WatchOutOfScope?.[0]);
    return Boolean(atOther) || this.traps.on(currentThread.pc).length > 0;
  }

  /** A step of one instruction reports neither its write nor a breakpoint that it arrives at. */
  async afterInstruction({ currentThread: thread }: State): Promise<DriverStop[]> {
    if (!thread) return [];
    this.#caller = undefined;
    const bare = { ...thread, breakPointInfo: undefined };
    return stopFor(thread, [
      ...(await this.watches.changes(bare)),
      ...(await run(this.traps.on(thread.pc), bare)),
    ]);
  }

  /** To be asked before each call. */
  beginCall(goroutine: number): void {
    this.#caller = goroutine;
  }

  /** To be asked before a pass is looked at more closely. */
  requireStopped(goroutine: number): void {
    if (this.#caller === undefined || this.#caller === goroutine) return;
    throw debuggerError(
      "its goroutine ran on during another goroutine's call; use expressions without calls",
    );
  }

  #stillThere(stops: DriverStop[]): DriverStop[] {
    const held = stops.filter(({ thread }) => this.#caller === undefined || thread === this.#caller);
    if (held.length < stops.length) {
      this.host.note('A call lets all goroutines run, and some passed a breakpoint without stopping.');
    }
    return held;
  }

  async #stopsOf(threads: Thread[]): Promise<DriverStop[]> {
    const stops: DriverStop[] = [];
    for (const thread of threads.filter(({ breakPoint }) => breakPoint)) {
      stops.push(...stopFor(thread, await this.#verdictsOf(thread)));
    }
    return stops;
  }

  async #verdictsOf(thread: Thread): Promise<Verdict[]> {
    const crash = this.failures.onCrash(thread);
    if (crash) return crash;
    const written = this.watches.onWrite(thread);
    if (written) return [await written];
    const traps = this.traps.at(thread);
    return traps ? run(traps, thread) : this.#foreign(thread);
  }

  #foreign({ breakPoint }: Thread): Verdict[] {
    if (breakPoint && this.traps.wasOurs(breakPoint.id)) return [];
    this.host.note("It stopped at runtime.Breakpoint(), or at a breakpoint of another of Delve's clients.");
    return [{ reason: 'pause' }];
  }
}
