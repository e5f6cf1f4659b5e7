// Writes which tests ran, how each ended, and which functions each called.
import type { ExpectedPanic } from '../../../languages/project-code.js';
import type { Mark } from '../../../protocol/recording.js';
import type { TestEvent, TestFailure, TestOutcome } from '../../../protocol/test-events.js';
import type { EventFile } from './event-file.js';
import type { ProjectFunction } from './functions.js';

/** Each first call of a function in a test costs a stop, so the tests that are compared are bounded. */
const MOST_ENTRIES = 5000;
const MOST_SUBTESTS = 10;

export interface LiveTest {
  name: string;
  parent?: LiveTest;
  thread: number;
  mark: Mark;
  /** Every function that it calls is noted. */
  isMeasured: boolean;
  /** It has yet to panic. */
  panic?: ExpectedPanic;
  /** The latest panic that it caught, or that ended another of its threads. It may yet pass. */
  survived?: { failure: TestFailure; thread: number };
  /** It waits for a turn in which no other test runs. */
  runsAlone?: boolean;
  subtests: number;
  isSkipped?: boolean;
  failed?: 'itself' | 'by a subtest';
}

export class TestLog {
  /** Tests whose calls were not noted. */
  unmeasured = 0;
  /** Started and not ended, though some may be waiting for their turn. */
  readonly #live: LiveTest[] = [];
  /** What the recording shows as running: a test, and the subtests within it. */
  readonly #running: LiveTest[] = [];
  /** Their ends were told while another test ran, whose part of the recording must stay whole. */
  readonly #overdue: [LiveTest, TestOutcome][] = [];
  readonly #entered = new Set<number>();
  #entries = 0;

  constructor(private readonly events: EventFile) {}

  get current(): LiveTest | undefined {
    return this.#running.at(-1);
  }

  find(name: string): LiveTest | undefined {
    return this.#live.findLast((test) => test.name === name);
  }

  /** The running test, if it must be over for this one to have its turn. */
  supersededBy(next: LiveTest): LiveTest | undefined {
    const { current } = this;
    if (!next.runsAlone || current === next) return undefined;
    return this.#live.some(({ parent }) => parent === current) ? undefined : current;
  }

  entered(fn: ProjectFunction): void {
    this.#entries++;
    this.#entered.add(fn.id);
  }

  start(name: string, thread: number, mark: Mark): LiveTest {
    const parent = this.#live.findLast((each) => name.startsWith(`${each.name}/`));
    const isMeasured = this.#entries < MOST_ENTRIES && (!parent || ++parent.subtests <= MOST_SUBTESTS);
    const test = { name, parent, thread, mark, isMeasured, subtests: 0 };
    if (!isMeasured) this.unmeasured++;
    this.#live.push(test);
    this.switchTo(test);
    return test;
  }

  /** A recording's tests nest, so one that waits for its turn is ended as skipped, and started again. */
  switchTo(test: LiveTest | undefined): void {
    const wanted: LiveTest[] = [];
    for (let each = test; each; each = each.parent) wanted.unshift(each);
    while (this.current && !wanted.includes(this.current)) this.#leave(this.current, 'skipped');
    for (const each of wanted.slice(this.#running.length)) {
      this.#write({ kind: 'started', test: each.name });
      this.#running.push(each);
    }
  }

  fail(test: LiveTest, failure: TestFailure): void {
    test.failed = 'itself';
    for (let each = test.parent; each; each = each.parent) each.failed ??= 'by a subtest';
    this.#write({ kind: 'checked', test: test.name, failure });
  }

  skip(): void {
    if (this.current) this.current.isSkipped = true;
  }

  end(test: LiveTest, reported: TestOutcome = test.isSkipped ? 'skipped' : 'passed'): void {
    this.#live.splice(this.#live.indexOf(test), 1);
    const seen = { itself: 'failed', 'by a subtest': 'group' } as const;
    const outcome = test.failed ? seen[test.failed] : reported;
    if (this.current && !this.#running.includes(test)) this.#overdue.push([test, outcome]);
    else this.#close(test, outcome);
    if (!this.current) this.#endOverdue();
  }

  #endOverdue(): void {
    for (const [test, outcome] of this.#overdue.splice(0)) {
      this.#close(test, outcome);
      this.switchTo(undefined);
    }
  }

  /** Gives what was entered so far to the running test, or else to the process. */
  flush(): void {
    if (this.#entered.size > 0 && this.current?.isMeasured !== false)
      this.events.add(['ran', [...this.#entered]]);
    this.#entered.clear();
  }

  #close(test: LiveTest, outcome: TestOutcome): void {
    this.switchTo(test);
    this.#leave(test, outcome);
  }

  #leave(test: LiveTest, outcome: TestOutcome): void {
    this.#write({ kind: 'ended', test: test.name, outcome });
    this.#running.pop();
  }

  #write(event: TestEvent): void {
    // What runs between two tests is the set-up of the second.
    if (this.current) this.flush();
    this.events.add(['test', event, Date.now()]);
  }
}
