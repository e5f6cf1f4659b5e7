// A debugger makes some tens of steps a second. This decides which calls and lines are worth them.
import { plural } from '../../../support/text.js';
import type { Nearness } from './approach.js';
import type { ProjectFunction } from './functions.js';

/** These first steps are recorded whole, however long they take. */
const FREE_STEPS = 400;
/** Where the failure's place is known: before it is near, and then each time that it is reached, up to a total. */
const FREE_BEFORE = 100;
const FREE_AT_FAILURE = 300;
const FREE_IN_ALL = 800;
/** After them, of each function. */
const CALLS = 2;
/** Of the first loop that is long, and of the loops that come after it. */
const HOT_TURNS = 100;
const TURNS = 10;
/** From the start or a renewal. Past it, only the test's own lines are kept, and of a call its arguments and result. */
const LINES_MS = 4000;
/** Likewise. Past it nothing is kept but the failure. */
const TOTAL_MS = 15_000;
/** On a busy machine, the time alone would allow too few. */
const LEAST_STEPS = 500;
const NAMED = 3;

/** One recorded call, as far as the budget looks at it. */
export interface Spender {
  fn: ProjectFunction;
  /** It is the test itself, whose lines lead to the failure. */
  isTest: boolean;
}

export class Budget {
  readonly #calls = new Map<ProjectFunction, number>();
  readonly #skipped = { calls: new Set<string>(), lines: new Set<string>() };
  #renewedAt: number;
  #steps = 0;
  #freeUntil: number;
  /** The failure is yet to come near, and most of the time is saved for then. */
  #isEarly: boolean;
  #hotLoop: Spender | undefined;
  #hotLoopEnded = false;
  #ranOut = false;

  constructor(
    knowsFailure: boolean,
    private readonly now: () => number = Date.now,
  ) {
    this.#renewedAt = now();
    this.#isEarly = knowsFailure;
    this.#freeUntil = knowsFailure ? FREE_BEFORE : FREE_STEPS;
  }

  /** Whether the recording must end here. */
  runsOut(): boolean {
    const inHotLoop = this.#hotLoop !== undefined && !this.#hotLoopEnded;
    this.#ranOut ||=
      this.#steps >= LEAST_STEPS && !this.#isFree && !inHotLoop && this.now() - this.#renewedAt > TOTAL_MS;
    return this.#ranOut;
  }

  /** The failure is near, so every function is worth recording again. */
  renew(nearness: Nearness): void {
    if (nearness === 'at') this.#freeUntil = Math.min(this.#steps + FREE_AT_FAILURE, FREE_IN_ALL);
    this.#isEarly = false;
    this.#calls.clear();
    this.#renewedAt = this.now();
  }

  allowsCall(fn: ProjectFunction): boolean {
    const count = (this.#calls.get(fn) ?? 0) + 1;
    this.#calls.set(fn, count);
    const allowed = this.#isFree || count <= (this.#hasTime ? CALLS : 1);
    if (allowed) this.#steps++;
    else this.#skipped.calls.add(fn.name);
    return allowed;
  }

  /** `pass` counts the passes of this line in this call, from 1. */
  allowsLine(call: Spender, pass: number): boolean {
    if (pass > TURNS && !call.isTest && !this.#isEarly) this.#hotLoop ??= call;
    const allowed = call.isTest || this.#allowsPass(call, pass);
    if (allowed) this.#steps++;
    else this.#skipped.lines.add(call.fn.name);
    return allowed;
  }

  ended(call: Spender): void {
    if (call === this.#hotLoop) this.#hotLoopEnded = true;
  }

  /** What was left out, if anything was. */
  describe(): string | undefined {
    const { calls, lines } = this.#skipped;
    const parts = [
      calls.size > 0 && `some calls of ${listed(calls)}`,
      lines.size > 0 && `some lines of ${listed(lines)}`,
      this.#ranOut && `all that ran after its time was up`,
    ].filter(Boolean);
    if (parts.length === 0) return undefined;
    return `Stepping is slow, so the recording leaves out ${parts.join('; ')}. A breakpoint with trace or record shows them live.`;
  }

  #allowsPass(call: Spender, pass: number): boolean {
    // A loop's head runs once more than its body.
    if (this.#isFree || call === this.#hotLoop) return pass <= HOT_TURNS + 1;
    return pass <= TURNS && (this.#hasTime || (this.#hotLoop === undefined && pass > 1));
  }

  get #isFree(): boolean {
    return this.#steps < this.#freeUntil;
  }

  get #hasTime(): boolean {
    return !this.#isEarly && this.now() - this.#renewedAt < LINES_MS;
  }
}

function listed(names: Set<string>): string {
  const more = names.size > NAMED ? ` and ${plural(names.size - NAMED, 'other function')}` : '';
  return [...names].slice(0, NAMED).join(', ') + more;
}
