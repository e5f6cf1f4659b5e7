// One run as a whole: its processes, its tests, and what failed first.
import type { TestFailure } from '../protocol/test-events.js';
import type { Branch, Counts, Coverage } from './coverage.js';
import { branchesWithSetUp, ProcessSurvey, withParents, type TestRun } from './process-survey.js';

/** What an explanation is about: a test, or else a whole process. */
export interface Subject {
  process: ProcessSurvey;
  test?: TestRun;
  failure?: TestFailure;
}

export class Survey {
  /** By file. */
  readonly #processes = new Map<string, ProcessSurvey>();

  constructor(private readonly coverage: Coverage) {}

  /** Oldest first. */
  get processes(): ProcessSurvey[] {
    return [...this.#processes.values()].sort((a, b) => a.startedAt - b.startedAt);
  }

  /** In the order in which they started. */
  get tests(): TestRun[] {
    return this.processes.flatMap(({ tests }) => tests).sort((a, b) => a.startedAt - b.startedAt);
  }

  get runner(): string | undefined {
    return this.processes.find(({ runner }) => runner !== undefined)?.runner;
  }

  get counts(): Counts {
    const { tests } = this;
    const count = (wanted: string): number => tests.filter(({ outcome }) => outcome === wanted).length;
    return { passed: count('passed'), failed: count('failed') };
  }

  /** Whether `counts` has subtests, which most runners leave out of their own. */
  get countsSubtests(): boolean {
    return this.tests.some(({ parent, outcome }) => parent && (outcome === 'passed' || outcome === 'failed'));
  }

  process(file: string): ProcessSurvey {
    const process = this.#processes.get(file) ?? new ProcessSurvey(this.coverage);
    this.#processes.set(file, process);
    return process;
  }

  fileOf(process: ProcessSurvey): string {
    return [...this.#processes].find(([, each]) => each === process)?.[0] ?? '';
  }

  /**
   * The first failure among the tests whose name has `part`, else one of them that never ended. If they all
   * passed, it is the one that `part` names. Without tests, it is the run itself.
   */
  subject(part: string | undefined, exitedWell: boolean): Subject | undefined {
    const named = this.tests.filter(({ name }) => name.includes(part ?? ''));
    const failedAt = ({ failure, endedAt }: TestRun): number => failure?.at ?? endedAt ?? 0;
    const [failed] = named.filter(hasFailed).sort((a, b) => failedAt(a) - failedAt(b));
    const unfinished = named.find((each) => each.process.current === each);
    const test = failed ?? unfinished ?? (part === undefined ? undefined : bestNamed(named, part));
    if (test) {
      const uncaught = test === unfinished ? test.process.failure : undefined;
      return { process: test.process, test, failure: test === failed ? test.failure : uncaught };
    }
    const { processes, runner } = this;
    if (runner !== undefined && (exitedWell || (part !== undefined && this.tests.length > 0)))
      return undefined;
    const process = processes.find(({ failure }) => failure);
    if (process) return { process, failure: process.failure };
    const main = processes.find(({ branches }) => branches.size > 0);
    return main && runner === undefined ? { process: main } : undefined;
  }

  /** The other processes that belong to the subject: those that its test started, or all that have no tests. */
  childrenOf({ process, test }: Subject): ProcessSurvey[] {
    const others = this.processes.filter((each) => each !== process && each.tests.length === 0);
    if (!test) return others;
    const outermost = withParents(test).at(-1);
    const { tests } = this;
    return others.filter((each) => {
      const owner = testThatStarted(each, tests);
      return owner !== undefined && withParents(owner).at(-1) === outermost;
    });
  }

  /** All that the subject took, in its own process and its children. */
  branchesOf(subject: Subject): Set<Branch> {
    const own = subject.test ? branchesWithSetUp(subject.test) : branchesOfRun(subject.process);
    return new Set([...own, ...this.childrenOf(subject).flatMap(({ branches }) => [...branches])]);
  }

  /** Adds this run to the coverage, once. A run without tests counts as one test. */
  count(exitedWell: boolean): void {
    const { coverage, tests, processes } = this;
    if (tests.length === 0) {
      const branches = new Set(processes.flatMap(branchesOfRun));
      return coverage.count('tests', exitedWell ? 'passed' : 'failed', branches);
    }
    for (const child of processes.filter((each) => each.tests.length === 0)) {
      const test = testThatStarted(child, tests);
      for (const branch of child.branches) {
        test?.branches.add(branch);
        test?.failure?.branches.add(branch);
      }
    }
    for (const test of tests) {
      if (test.process.coversCalls && test.branches.size === 0) continue;
      const branches = branchesWithSetUp(test);
      if (test.outcome === 'passed') {
        coverage.count('tests', 'passed', branches);
      } else if (hasFailed(test) || test.process.current === test) {
        coverage.count('tests', 'failed', branches);
        coverage.count('checks', 'failed', test.failure?.branches ?? branches);
      }
    }
  }
}

/** A main script may do nothing but import the program. */
function branchesOfRun({ branches, imported }: ProcessSurvey): Branch[] {
  return [...branches].every(({ fn }) => fn.kind === 'main') ? [...branches, ...imported] : [...branches];
}

/** A failed check in a test that ends as skipped was expected. */
function hasFailed({ outcome, failure }: TestRun): boolean {
  return outcome === 'failed' || (failure !== undefined && outcome === undefined);
}

/** `test_add` means that test rather than `test_add_many`. */
function bestNamed(tests: TestRun[], part: string): TestRun | undefined {
  const ran = tests.filter(({ outcome }) => outcome !== 'skipped');
  return ran.find(({ name }) => name.endsWith(part)) ?? ran[0];
}

/** A shell may stand between the two, so the time decides, and the pids only where tests ran side by side. */
function testThatStarted({ startedAt, pid, parent }: ProcessSurvey, tests: TestRun[]): TestRun | undefined {
  const running = tests.filter(
    (test) => test.startedAt <= startedAt && startedAt <= (test.endedAt ?? Infinity),
  );
  return running.findLast(({ process }) => process.pid === parent || process.pid === pid) ?? running.at(-1);
}
