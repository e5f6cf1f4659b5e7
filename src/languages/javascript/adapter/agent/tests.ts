import type { TestEvent, TestFailure } from '../../../../protocol/test-events.js';
import type { Runner, TestListener } from '../../runners/index.js';
import type { LiveProbe, TestFailed } from './contract.js';
import type { Outbox } from './outbox.js';

const TEST_COMMAND = /\b(jest|vitest|_?mocha|tape)\b|^--test$|\.(test|spec)\.[cm]?[jt]s$/;

/** A thread that still waits for its debugger has no arguments yet, and may. */
export function runsTests(): boolean {
  const { argv, execArgv = [], env } = process as Partial<NodeJS.Process>;
  return (
    !argv ||
    Boolean(env?.VITEST ?? env?.NODE_TEST_CONTEXT) ||
    [...execArgv, ...argv].some((word) => TEST_COMMAND.test(word))
  );
}

/** Hears from the test runner of this thread: which tests are running, and what has failed. */
export class Tests implements TestListener {
  /** The runner gives no events. */
  unheard = false;
  #runner: Runner | undefined;
  #closed = false;
  readonly #running: string[] = [];

  constructor(
    private readonly outbox: Outbox,
    private readonly onFailure: (error: unknown, failed: TestFailed) => void,
  ) {}

  /** Whether a probe that may be confined to a test counts now. */
  admits({ test, wholeTestName }: LiveProbe): boolean {
    return (
      test === undefined ||
      this.#running.some((name) => (wholeTestName ? name === test : name.includes(test)))
    );
  }

  runner(runner: Runner): void {
    this.#runner = runner;
    if (!this.#closed) this.outbox.notify({ kind: 'runner', runner, tookHold: true });
  }

  missed(runner: Runner): void {
    this.unheard = true;
    if (!this.#closed) this.outbox.notify({ kind: 'runner', runner, tookHold: false });
  }

  event(event: TestEvent, error?: unknown): void {
    if (this.#closed) return;
    const index = this.#running.indexOf(event.test);
    if (event.kind === 'started') this.#running.push(event.test);
    if (event.kind === 'ended' && index >= 0) this.#running.splice(index, 1);
    this.outbox.notify({ kind: 'test', event });
    if (event.kind === 'checked' && event.failure) this.#failed(event.failure, error, event.test);
  }

  failedOutside(failure: TestFailure, error: unknown): void {
    if (!this.#closed) this.#failed(failure, error);
  }

  /** The hooks stay in the runner, and do nothing from now on. */
  close(): void {
    this.#closed = true;
  }

  #failed({ type, message, expected, actual }: TestFailure, error: unknown, test?: string): void {
    // tape's message is only the assertion's name.
    const compared =
      this.#runner?.name === 'tape' && expected !== undefined
        ? `: got ${actual ?? ''}, expected ${expected}`
        : '';
    this.onFailure(error, { test, type, message: message + compared });
  }
}
