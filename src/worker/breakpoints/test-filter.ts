import type { TestEvent } from '../../protocol/test-events.js';
import { clip, nearest, plural } from '../../support/text.js';
import type { DebuggerConnection } from '../connections.js';

const MAX_NAMES = 5000;

/** Drivers confine breakpoints to the test that the caller named. This says when that cannot have worked. */
export class TestFilter {
  readonly #names: string[] = [];
  #started = 0;
  #matched = false;
  #applied = false;

  constructor(
    private readonly wanted: string | undefined,
    private readonly note: (text: string) => void,
  ) {}

  joined(connection: DebuggerConnection): void {
    if (this.wanted === undefined) return;
    if (connection.can('testEvents')) this.#applied = true;
    else
      this.note(
        'This debugger gets no test events, so test is ignored: breakpoints count everywhere. Select the test in the command instead.',
      );
  }

  add({ kind, test }: TestEvent): void {
    if (kind !== 'started' || this.wanted === undefined) return;
    this.#matched ||= test.includes(this.wanted);
    if (this.#started++ < MAX_NAMES) this.#names.push(test);
  }

  /** At the command's exit. */
  conclude(): void {
    if (this.wanted === undefined || !this.#applied || this.#matched) return;
    const closest = nearest(this.wanted, this.#names);
    this.note(
      closest === undefined
        ? `No test runner reported a test, so none matched "${this.wanted}" and no breakpoint counted. Launch without test.`
        : `No test matched "${this.wanted}", of ${plural(this.#started, 'test')} that ran, so no breakpoint counted. The nearest name is "${clip(closest, 200)}".`,
    );
  }
}
