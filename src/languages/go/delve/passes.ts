import { debuggerError } from '../../../protocol/errors.js';
import type { DriverStop } from '../../driver.js';
import type { Host } from '../../language.js';
import { CURRENT, type State, type Thread } from './api.js';
import { isCrash } from './failures.js';
import { passOf, type Traps, type Verdict } from './traps.js';

/** Any number of goroutines may be at breakpoints when Delve stops. This gives each its turn. */
export class Passes {
  /** The goroutine that has run a call since Delve stopped. All others have moved on. */
  #caller: number | undefined;

  constructor(
    private readonly traps: Traps,
    private readonly onWrite: (thread: Thread) => Promise<Verdict> | undefined,
    private readonly host: Host,
  ) {}

  /** The stops that these passes call for. */
  async handle(state: State): Promise<DriverStop[]> {
    this.#caller = undefined;
    return this.#stillThere(await this.#stopsOf(state.Threads ?? []));
  }

  /** The caller's own passes are the call's doing, not the program's, and do not count. */
  async handleDuringCall(state: State, caller: number): Promise<void> {
    const others = (state.Threads ?? []).filter(({ goroutineID }) => goroutineID !== caller);
    this.#stillThere(await this.#stopsOf(others));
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
      const verdicts = (await this.#verdictsOf(thread)).filter((verdict) => verdict !== undefined);
      const verdict = verdicts.find(({ probes }) => probes) ?? verdicts[0];
      if (!verdict) continue;
      const sites = verdicts.flatMap((each) => each.sites ?? []);
      const probes = verdicts.flatMap((each) => each.probes ?? []);
      stops.push({
        ...verdict,
        thread: thread.goroutineID || CURRENT,
        ...(verdict.probes && { sites, probes }),
      });
    }
    return stops;
  }

  async #verdictsOf(thread: Thread): Promise<Verdict[]> {
    if (isCrash(thread)) return [{ reason: 'exception' }];
    const written = this.onWrite(thread);
    if (written) return [await written];
    const traps = this.traps.at(thread);
    if (!traps) return this.#foreign(thread);
    const pass = passOf(thread);
    const verdicts: Verdict[] = [];
    for (const trap of traps) verdicts.push(await trap.onPass(pass));
    return verdicts;
  }

  #foreign({ breakPoint }: Thread): Verdict[] {
    if (breakPoint && this.traps.wasOurs(breakPoint.id)) return [];
    this.host.note("It stopped at runtime.Breakpoint(), or at a breakpoint of another of Delve's clients.");
    return [{ reason: 'pause' }];
  }
}
