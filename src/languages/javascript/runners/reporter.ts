import type { TestEvent, TestFailure, TestOutcome } from '../../../protocol/test-events.js';
import { describeFailure } from './failure.js';
import type { Prints } from './prints.js';

export interface Runner {
  name: 'ava' | 'jest' | 'mocha' | 'node:test' | 'tape' | 'vitest';
  version?: string;
}

/** Every call is synchronous, in the thread that runs the tests. */
export interface TestListener {
  /** Once for each runner, before its first event. */
  runner(runner: Runner): void;
  /** The runner is here, but lacks the interface that we know. Its tests will give no events. */
  missed(runner: Runner): void;
  /**
   * With a failed check comes what was thrown, before the test's teardown. Only tape tells of passed checks, and it
   * tells of both kinds from inside the assertion. A failure's stack has the lines that the error's own stack has.
   */
  event(event: TestEvent, error?: unknown): void;
  /** An error that belongs to no test: in loading a test file, or in a hook around a whole group. */
  failedOutside(failure: TestFailure, error: unknown): void;
  /** A file's tests are over, and the runner may now kill this process. Events still on their way would be lost. */
  fileEnded?(): void;
}

export interface TestIdentity {
  test: string;
  file?: string;
  line?: number;
}

interface OpenTest {
  name: string;
  parent?: object;
  failed: boolean;
  subtestFailed: boolean;
}

/** Turns what a runner says of its own test objects into well-formed events. */
export class Reporter {
  stopping = false;
  /** From a runner that keeps failed assertions to itself until their test ends: reports that test's so far. */
  reportHeldFailures: ((test: object) => void) | undefined;
  readonly #open = new Map<object, OpenTest>();
  readonly #announced = new Set<string>();

  constructor(
    private readonly listener: TestListener,
    readonly keepSnapshots: boolean,
    readonly prints?: Prints,
  ) {}

  endFile(): void {
    this.listener.fileEnded?.();
  }

  announce(runner: Runner, tookHold: boolean): void {
    const key = `${runner.name} ${String(tookHold)}`;
    if (this.#announced.has(key)) return;
    this.#announced.add(key);
    if (tookHold) this.listener.runner(runner);
    else this.listener.missed(runner);
  }

  isOpen(test: object): boolean {
    return this.#open.has(test);
  }

  start(test: object, identity: TestIdentity, parent?: object): void {
    if (this.#open.has(test)) return;
    if (this.#open.size === 0) this.prints?.clear();
    this.#open.set(test, { name: identity.test, parent, failed: false, subtestFailed: false });
    this.listener.event({ kind: 'started', ...identity });
  }

  pass(test: object): void {
    const open = this.#open.get(test);
    if (open) this.listener.event({ kind: 'checked', test: open.name });
  }

  assertionReturned(): void {
    for (const test of this.#open.keys()) this.reportHeldFailures?.(test);
  }

  /** Without a test that is running, the error belongs to none. */
  fail(test: object | undefined, error: unknown, failure = describeFailure(error)): void {
    const open = test && this.#open.get(test);
    if (!open) {
      this.listener.failedOutside(failure, error);
      return;
    }
    open.failed = true;
    this.listener.event({ kind: 'checked', test: open.name, failure }, error);
  }

  hasFailed(test: object): boolean {
    return this.#open.get(test)?.failed ?? false;
  }

  end(test: object, skipped = false): void {
    const open = this.#open.get(test);
    if (!open) return;
    this.#open.delete(test);
    if (this.#open.size === 0) this.prints?.clear();
    const parent = open.parent && this.#open.get(open.parent);
    if (parent && (open.failed || open.subtestFailed)) parent.subtestFailed = true;
    this.listener.event({ kind: 'ended', test: open.name, outcome: outcomeOf(open, skipped) });
  }
}

function outcomeOf({ failed, subtestFailed }: OpenTest, skipped: boolean): TestOutcome {
  if (failed) return 'failed';
  if (subtestFailed) return 'group';
  return skipped ? 'skipped' : 'passed';
}
