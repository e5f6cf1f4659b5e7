import { defineConfig } from 'vitest/config';
import { SkipReporter } from './tests/support/skip-reporter.js';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['tests/unit/**/*.test.ts'],
          testTimeout: 60_000,
          expect: { poll: { timeout: 30_000, interval: 25 } },
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['tests/e2e/**/*.test.ts'],
          globalSetup: ['tests/support/build.ts'],
          // Deadlines catch hangs. They are no measure of speed, so they suit a busy machine.
          testTimeout: 240_000,
          hookTimeout: 240_000,
          expect: { poll: { timeout: 60_000, interval: 25 } },
        },
      },
    ],
    globalSetup: ['tests/support/utilities.ts'],
    maxWorkers: 2,
    reporters: ['default', new SkipReporter()],
    // The e2e tests run the bundles in processes of their own, which this does not see.
    coverage: { include: ['src/**/*.ts'], reporter: ['text', 'html'], reportsDirectory: '.tools/coverage' },
  },
});
