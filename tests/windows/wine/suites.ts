// What `npm run test:windows` runs. The others need a Unix shell or its tools.
const BOTH = /^(python|javascript) /;

export const SUITES: { file: string; only?: RegExp }[] = [
  { file: 'tests/windows/runners.test.ts' },
  { file: 'tests/windows/commands.test.ts' },
  { file: 'tests/windows/clean-up.test.ts' },
  { file: 'tests/e2e/languages/shared.test.ts', only: BOTH },
  { file: 'tests/e2e/languages/conformance.test.ts', only: BOTH },
  { file: 'tests/e2e/languages/explain.test.ts', only: BOTH },
];
