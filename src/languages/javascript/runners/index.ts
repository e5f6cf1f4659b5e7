// Test events from inside the process or thread that runs the tests, in step with them.
import { watchAva } from './ava.js';
import { watchJest } from './jest.js';
import { watchMocha } from './mocha.js';
import { watchNodeTest } from './node-test.js';
import type { Prints } from './prints.js';
import { Reporter, type TestListener } from './reporter.js';
import { watchTape } from './tape.js';
import { watchVitest } from './vitest.js';

export type { Runner, TestListener } from './reporter.js';

export interface TestWatch {
  /** Asks the runner to start no more tests. `node --test`, ava and tape have no way to, and run on. */
  stopAfterTest(): void;
  /** An assertion that returned may yet have failed, as `expect.soft` does. */
  assertionReturned(): void;
}

export interface WatchOptions {
  /** Snapshots are compared as usual, but none is written or removed. */
  keepSnapshots?: boolean;
  /** Gets a copy of what the running tests print, where the runner may hold that back. */
  prints?: Prints;
}

/** Call it once in each thread, before the program loads. It needs no flag or variable, and loads no runner. */
export function watchTests(listener: TestListener, options: WatchOptions = {}): TestWatch {
  const reporter = new Reporter(listener, options.keepSnapshots ?? false, options.prints);
  for (const watch of [watchAva, watchJest, watchMocha, watchNodeTest, watchTape, watchVitest])
    watch(reporter);
  return {
    stopAfterTest() {
      reporter.stopping = true;
    },
    assertionReturned: () => reporter.assertionReturned(),
  };
}
