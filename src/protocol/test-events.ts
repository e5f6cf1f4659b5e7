// What every test runner reports, in every language: to the worker through an agent, and in a recording.

export interface SourcePlace {
  /** Absolute, and in the user's own source rather than in generated code. */
  file: string;
  line: number;
}

export interface TestFailure {
  type: string;
  /** The runner's own message, without colours and without a stack. */
  message: string;
  /** Where the runner knows them. */
  expected?: string;
  actual?: string;
  /** As in `ExceptionInfo`, and a line for each of its causes. */
  details?: string;
  /** From a recorder, for a test that it records step by step: what the test has printed and logged. */
  printed?: string;
  /** The project's frames at the failure, innermost first. */
  stack: (SourcePlace & { function?: string })[];
  /** From the stepping recorder: the test's own variables, by which a second run knows the failing turn of a loop. */
  locals?: Record<string, string>;
}

/** An expected failure is `skipped`. A test that only groups others, and failed because one of them did, is a `group`. */
export type TestOutcome = 'passed' | 'failed' | 'skipped' | 'group';

/**
 * `test` is the full name as the runner prints it, with its groups and parameters. With `file`, it is the
 * same in every run. A test lasts from its set-up to its teardown; a subtest starts and ends inside its parent.
 */
export type TestEvent =
  | { kind: 'started'; test: string; file?: string; line?: number }
  /** One assertion: it passed, unless it has a `failure`. An error that fails the test counts as a failed check. */
  | { kind: 'checked'; test: string; failure?: TestFailure }
  | { kind: 'ended'; test: string; outcome: TestOutcome };
