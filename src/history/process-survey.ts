// What one file of a recording says of its tests, and of the branches that each took.
import type { RecordedEvent } from '../protocol/recording.js';
import type { TestEvent, TestFailure, TestOutcome } from '../protocol/test-events.js';
import type { Branch, Coverage, CoveredFunction } from './coverage.js';

export interface TestRun {
  name: string;
  file?: string;
  process: ProcessSurvey;
  /** Its place among the tests that started in its process. */
  index: number;
  /** The test that it is a subtest of. */
  parent?: TestRun;
  startedAt: number;
  endedAt?: number;
  outcome?: TestOutcome;
  /** Its first failed check, with the branches taken since the check before. */
  failure?: TestFailure & { at: number; branches: Set<Branch> };
  /** Up to its first failure. */
  branches: Set<Branch>;
  /** The recorder had passed a limit before it began. */
  limited: boolean;
}

export class ProcessSurvey {
  pid = 0;
  parent = 0;
  startedAt = 0;
  runner: string | undefined;
  /** Of its tests it tells only which functions they called, and not of every test. */
  coversCalls = false;
  /** Nothing is missing at its end. */
  complete = false;
  /** The first exception outside any test that nothing caught. */
  failure: TestFailure | undefined;
  readonly tests: TestRun[] = [];
  readonly notes: string[] = [];
  /** All that it took outside tests. */
  readonly branches = new Set<Branch>();
  readonly #running: TestRun[] = [];
  readonly #functions = new Map<number, CoveredFunction>();
  readonly #declared = new Map<number, Branch>();
  readonly #calls = new Map<number, { fn: CoveredFunction; line: number }>();
  /** Calls made by imports, which are left out. */
  readonly #importing = new Set<number>();
  #sinceCheck = new Set<Branch>();
  #limited = false;

  constructor(private readonly coverage: Coverage) {}

  /** The innermost test that has started and not ended. */
  get current(): TestRun | undefined {
    return this.#running.at(-1);
  }

  add(event: RecordedEvent): void {
    if (typeof event[0] === 'number') return this.#step(event[0], event[1]);
    switch (event[0]) {
      case 'process':
        ({ pid: this.pid, parent: this.parent, at: this.startedAt } = event[1]);
        return;
      case 'runner':
        this.runner = event[1].name;
        this.coversCalls = event[1].covers === 'calls';
        return;
      case 'function':
        return void this.#functions.set(event[1], this.coverage.function(event[2]));
      case 'branch': {
        const fn = this.#functions.get(event[2]);
        if (fn) this.#declared.set(event[1], this.coverage.branch(fn, event[3], event[4]));
        return;
      }
      case 'ran':
        return event[1].forEach((id) => this.#take(this.#declared.get(id)));
      case 'call':
        return this.#enter(event[1], this.#functions.get(event[2]), event[3]);
      case 'return':
      case 'throw':
        this.#step(event[1], 0);
        this.#importing.delete(event[1]);
        return void this.#calls.delete(event[1]);
      case 'test':
        return this.#onTest(event[1], event[2]);
      case 'failure':
        this.failure ??= event[1];
        return;
      case 'limit':
        this.#limited = true;
        return;
      case 'note':
        return void this.notes.push(event[1]);
      case 'end':
        this.complete = true;
        return;
      default:
    }
  }

  #enter(call: number, fn: CoveredFunction | undefined, parent: number): void {
    if (fn?.kind === 'import' || this.#importing.has(parent)) this.#importing.add(call);
    else if (fn) this.#calls.set(call, { fn, line: 0 });
  }

  #step(id: number, line: number): void {
    const call = this.#calls.get(id);
    if (!call || this.coversCalls) return;
    this.#take(this.coverage.branch(call.fn, call.line, line));
    call.line = line;
  }

  #take(branch: Branch | undefined): void {
    const test = this.current;
    if (!branch || test?.failure) return;
    (test ?? this).branches.add(branch);
    this.#sinceCheck.add(branch);
  }

  #onTest(event: TestEvent, at: number): void {
    const branches = this.#sinceCheck;
    this.#sinceCheck = new Set();
    if (event.kind === 'started') {
      const { current } = this;
      const test: TestRun = {
        name: event.test,
        file: event.file,
        process: this,
        index: this.tests.length,
        parent: current,
        startedAt: at,
        branches: new Set(),
        limited: this.#limited,
      };
      this.tests.push(test);
      this.#running.push(test);
      return;
    }
    const test = this.#running.findLast(({ name }) => name === event.test);
    if (!test) return;
    if (event.kind === 'ended') {
      Object.assign(test, { outcome: event.outcome, endedAt: at });
      this.#running.splice(this.#running.indexOf(test), 1);
    } else if (event.failure) {
      test.failure ??= { ...event.failure, at, branches };
    } else if (branches.size > 0) {
      this.coverage.count('checks', 'passed', branches);
    }
  }
}

/** The test itself, and those that it is a subtest of. */
export function withParents(test: TestRun): TestRun[] {
  return test.parent ? [test, ...withParents(test.parent)] : [test];
}
