// What a driver can tell the stepping recorder of the project's functions and tests. Without it, the recorder
// steps into every call, and takes the whole run for its subject.
import type { Mark } from '../protocol/recording.js';
import type { ExceptionInfo } from '../protocol/results.js';
import type { TestOutcome } from '../protocol/test-events.js';
import type { DriverFrame } from './driver-frame.js';

/** It is known by its place in the list. All the copies of a generic function are one. */
export interface CodeFunction {
  name: string;
  file: string;
  line: number;
}

/** At a function's entry: do nothing; report it and turn `off`; or stop, with `entrySite` among the stop's sites. */
export type EntryWatch = 'off' | 'once' | 'stop';

export function entrySite(index: number): string {
  return `entry ${index}`;
}

/** Among a stop's sites once the program has replaced itself. No entry is watched from then on. */
export const EXEC_SITE = 'exec';

export interface ProjectCode {
  /** After which motions `Driver.returned` has the result of the call that was left. */
  readonly resultsAfter: 'any step' | 'step_out';
  /** The runtime's function that calls the project's code while a panic unwinds the stack. */
  readonly unwinder?: string;
  /** Those under `roots`. `onEntered` hears of the entries that are watched `once`, in order with the stops. */
  functions(roots: string[], onEntered: (index: number) => void): Promise<CodeFunction[]>;
  /** The lines of a function that have code. */
  linesOf(index: number): Promise<number[]>;
  watch(mode: EntryWatch, indexes: number[]): Promise<void>;
  testRunner(functions: CodeFunction[]): TestRunner | undefined;
}

export type TestSign =
  /** `mark` stops a live run at the same moment. */
  | { kind: 'started'; test: string; mark: Mark }
  /** It waits for its turn, until the hooked function returns. With `runsAlone`, the test before it is then over. */
  | { kind: 'paused'; test: string; runsAlone: boolean }
  /** Without `test`, the one that is running. Without `outcome`, it passed unless a failure was seen. */
  | { kind: 'ended'; test?: string; outcome?: TestOutcome }
  /** The runner checks something, and its `failure` says how that goes. */
  | { kind: 'checked' };

export function outcomeOf(failed: boolean, skipped: boolean): TestOutcome {
  if (failed) return 'failed';
  return skipped ? 'skipped' : 'passed';
}

/** The panic that a test must end in. */
export interface ExpectedPanic {
  /** What its message must hold. */
  part: string;
  isMetBy(exception: { type: string; message: string }): boolean;
}

/** A function of the runner's in which to stop. */
export interface RunnerHook {
  function: string;
  /** Expressions, whose values `read` gets. */
  record: string[];
  /** Its sign is `paused`, so its return must be seen too. */
  waits?: boolean;
  read(values: string[]): TestSign | TestSign[] | undefined;
}

/** How to tell one runner's tests apart. They must run one at a time. A subtest is named `PARENT/NAME`. */
export interface TestRunner {
  name: string;
  hooks: RunnerHook[];
  /** By index: the functions whose entry starts a test, and ends the one before. */
  tests?: Map<number, { name: string; panic?: ExpectedPanic }>;
  /** Beyond what is in a file of tests. */
  isTestCode?(fn: CodeFunction): boolean;
  /** Where a panic ends only its thread: whether the test catches that of this stop. A `checked` sign resumes one. */
  isCaught?(frames: DriverFrame[]): boolean;
  /** The failure at a `checked` sign, unless the check holds. */
  failure?(frames: DriverFrame[], thread: number): Promise<ExceptionInfo | undefined>;
}
