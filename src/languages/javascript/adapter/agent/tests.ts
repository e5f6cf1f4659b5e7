import type { TestEvent, TestFailure } from '../../../../protocol/test-events.js';
import { clip } from '../../../../support/text.js';
import type { Runner, TestListener } from '../../runners/index.js';
import { Prints } from '../../runners/prints.js';
import type { LiveProbe, TestFailed } from './contract.js';
import type { Outbox } from './outbox.js';
import { dataOf, isObject, textOf, typeOf } from './reflect.js';

const TEST_COMMAND = /\b(ava|jest|vitest|_?mocha|tape)\b|^--test$|\.(test|spec)\.[cm]?[jt]s$/;
/** What a runner passes to a test. mocha's context is left out, since tests keep their own data in it. */
const CONTEXT_CLASSES: Partial<Record<Runner['name'], RegExp>> = {
  ava: /^ExecutionContext$/,
  'node:test': /^(Test|Suite)Context$/,
  tape: /^Test$/,
};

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
  readonly prints = new Prints();
  #runner: Runner | undefined;
  #closed = false;
  readonly #running: string[] = [];

  constructor(
    private readonly outbox: Outbox,
    private readonly onFailure: (error: unknown, failed: TestFailed) => void,
    private readonly awaitDelivery: () => void,
    /** Not for a test that begins while another runs. */
    private readonly onBegin: () => void,
  ) {}

  /** Whether a probe that may be confined to a test counts now. */
  admits({ test, wholeTestName }: LiveProbe): boolean {
    return (
      test === undefined ||
      this.#running.some((name) => (wholeTestName ? name === test : name.includes(test)))
    );
  }

  /** Every test that has begun has ended, and the runner has said how. */
  get over(): boolean {
    return this.#runner !== undefined && this.#running.length === 0;
  }

  /** Nothing between tests. */
  output(): string | undefined {
    return this.#running.length > 0 ? this.prints.text : undefined;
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
    // Only a recording has a use for the checks that pass, and tape makes thousands.
    if (this.#closed || (event.kind === 'checked' && !event.failure)) return;
    const index = this.#running.indexOf(event.test);
    if (event.kind === 'started' && this.#running.push(event.test) === 1) this.onBegin();
    if (event.kind === 'ended' && index >= 0) this.#running.splice(index, 1);
    this.outbox.notify({ kind: 'test', event });
    if (event.kind === 'checked' && event.failure) this.#failed(event.failure, error, event.test);
  }

  failedOutside(failure: TestFailure, error: unknown): void {
    if (!this.#closed) this.#failed(failure, error);
  }

  fileEnded(): void {
    if (!this.#closed) this.awaitDelivery();
  }

  /** The hooks stay in the runner, and do nothing from now on. */
  close(): void {
    this.#closed = true;
  }

  /** Whether a variable holds one of the runner's own objects, which says nothing about the program. */
  owns(name: string, value: unknown): boolean {
    if (!this.#runner) return false;
    // Vitest's context is a function, and holds a task.
    const isTask = (each: unknown): boolean =>
      textOf(each, 'type') === 'test' && isObject(dataOf(each, 'file'));
    if (typeof value === 'function')
      return name === 'done' || textOf(value, 'name') === 'expect' || isTask(dataOf(value, 'task'));
    if (this.#runner.name === 'vitest') return isTask(value);
    return CONTEXT_CLASSES[this.#runner.name]?.test(typeOf(value)) ?? false;
  }

  #failed({ type, message, expected, actual }: TestFailure, error: unknown, test?: string): void {
    // tape's message is only the assertion's name.
    const inMessage =
      this.#runner?.name === 'tape' && expected !== undefined
        ? `: got ${clip(actual ?? '', 200)}, expected ${clip(expected, 200)}`
        : '';
    // Two sides that are the same belong to an assertion that they differ, or that they are one object.
    const sides = expected === actual ? {} : { expected, actual };
    this.onFailure(error, { test, type, message: message + inMessage, ...sides });
  }
}
