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
  /** What its parent ran before its first subtest, and since the subtest before this one. */
  setUp: Set<Branch>[];
  /** The recorder had passed a limit before it began. */
  limited: boolean;
}

interface Import {
  call: number;
  outer?: Import;
  branches: Set<Branch>;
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
  /** What imports took that ended well. */
  readonly imported = new Set<Branch>();
  readonly #running: TestRun[] = [];
  readonly #functions = new Map<number, CoveredFunction>();
  readonly #declared = new Map<number, Branch>();
  readonly #calls = new Map<number, { fn: CoveredFunction; line: number }>();
  /** For an import and each call that it makes, what that import has taken. It counts only if the import fails. */
  readonly #importing = new Map<number, Import>();
  /** For a test with subtests: what it ran before the first, and since the last. */
  readonly #between = new Map<TestRun, { first?: Set<Branch>; latest: Set<Branch> }>();
  #sinceCheck = new Set<Branch>();
  /** What led to assertions that threw, since the last test event. It counts only if a failure follows. */
  #beforeThrow = new Set<Branch>();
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
        return this.#leave(event[1], event[0] === 'throw');
      case 'test':
        return this.#onTest(event[1], event[2]);
      case 'checkThrew':
        for (const branch of this.#sinceCheck) this.#beforeThrow.add(branch);
        return this.#sinceCheck.clear();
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
    const outer = this.#importing.get(parent);
    const within = fn?.kind === 'import' ? { call, outer, branches: new Set<Branch>() } : outer;
    if (within) this.#importing.set(call, within);
    if (fn) this.#calls.set(call, { fn, line: 0 });
  }

  #leave(call: number, threw: boolean): void {
    this.#step(call, 0);
    const within = this.#importing.get(call);
    for (const branch of within?.call === call ? within.branches : []) {
      if (threw) this.#take(branch, within?.outer);
      else this.imported.add(branch);
    }
    this.#importing.delete(call);
    this.#calls.delete(call);
  }

  #step(id: number, line: number): void {
    const call = this.#calls.get(id);
    if (!call || this.coversCalls) return;
    this.#take(this.coverage.branch(call.fn, call.line, line), this.#importing.get(id));
    call.line = line;
  }

  #take(branch: Branch | undefined, within?: Import): void {
    const test = this.current;
    if (!branch || test?.failure) return;
    if (within) return void within.branches.add(branch);
    (test ?? this).branches.add(branch);
    if (test) this.#between.get(test)?.latest.add(branch);
    this.#sinceCheck.add(branch);
  }

  #setUpBy(parent: TestRun): Set<Branch>[] {
    const { first = new Set(parent.branches), latest = new Set<Branch>() } = this.#between.get(parent) ?? {};
    this.#between.set(parent, { first, latest: new Set() });
    return [...parent.setUp, first, latest];
  }

  #onTest(event: TestEvent, at: number): void {
    const [branches, beforeThrow] = [this.#sinceCheck, this.#beforeThrow];
    this.#sinceCheck = new Set();
    this.#beforeThrow = new Set();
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
        setUp: current ? this.#setUpBy(current) : [],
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
      test.failure ??= { ...event.failure, at, branches: new Set([...beforeThrow, ...branches]) };
    } else if (branches.size > 0) {
      this.coverage.count('checks', 'passed', branches);
    }
  }
}

export function branchesWithSetUp({ branches, setUp }: TestRun): Set<Branch> {
  return setUp.length === 0 ? branches : new Set([...setUp, branches].flatMap((each) => [...each]));
}

/** The test itself, and those that it is a subtest of. */
export function withParents(test: TestRun): TestRun[] {
  return test.parent ? [test, ...withParents(test.parent)] : [test];
}
