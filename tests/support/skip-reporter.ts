import type { Reporter, TestModule, Vitest } from 'vitest/node';

/** Ends a run by listing what did not run, and why. With BREAKWATER_TEST_ALL=1, that fails the run. */
export class SkipReporter implements Reporter {
  #vitest!: Vitest;

  onInit(vitest: Vitest) {
    this.#vitest = vitest;
  }

  onTestRunEnd(modules: readonly TestModule[]) {
    const skipped = this.#skippedIn(modules);
    if (skipped.size === 0) return;
    const { logger } = this.#vitest;
    logger.log('Not run:');
    for (const [reason, files] of [...skipped].sort(([a], [b]) => a.localeCompare(b))) {
      const count = files.length === 1 ? '1 test' : `${files.length} tests`;
      logger.log(`  ${reason}: ${count}, in ${[...new Set(files)].sort().join(', ')}`);
    }
    logger.log(
      '`npm run setup` installs what these need. With `-- --basic`, only for Python and JavaScript, without root.',
    );
    if (process.env.BREAKWATER_TEST_ALL === '1') {
      logger.error('BREAKWATER_TEST_ALL=1 allows no skipped test.');
      process.exitCode = 1;
    }
  }

  /** For each reason, the file of each test that it skipped. */
  #skippedIn(modules: readonly TestModule[]) {
    const skipped = new Map<string, string[]>();
    const filtered = this.#vitest.config.testNamePattern !== undefined;
    for (const module of modules) {
      const file = module.relativeModuleId.replace(/^tests\/(e2e\/)?|\.test\.ts$/g, '');
      for (const test of module.children.allTests('skipped')) {
        const { note } = test.result() as { note?: string };
        // Vitest also counts as skipped the tests that -t leaves out.
        if (filtered && !note) continue;
        const reason = note ?? 'gave no reason';
        skipped.set(reason, [...(skipped.get(reason) ?? []), file]);
      }
    }
    return skipped;
  }
}
