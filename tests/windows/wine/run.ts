// Runs test files with Vitest's own runner, in this process. Its command needs Vite, whose binaries Wine 8 cannot load.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { startTests, type File, type Task, type VitestRunner } from '@vitest/runner';
import { getTestName, getTasks } from '@vitest/runner/utils';
import { prepareMachine } from './machine.js';
import { SUITES } from './suites.js';

const { values, positionals } = parseArgs({ options: { t: { type: 'string' } }, allowPositionals: true });
const config = {
  root: process.cwd(),
  setupFiles: [],
  sequence: { hooks: 'stack', setupFiles: 'list' },
  maxConcurrency: 2,
  testTimeout: 240_000,
  hookTimeout: 240_000,
  retry: 0,
  expect: { poll: { timeout: 60_000, interval: 25 } },
};
// Where `expect` looks for its settings.
Object.assign(globalThis, { __vitest_worker__: { config } });
process.setSourceMapsEnabled(true);

function printErrors({ result }: Task) {
  for (const { message, diff = '', stack = '' } of result?.errors ?? [])
    console.log([message, diff, ...(stack.match(/^ +at .*\.test\.ts.*/gm) ?? [])].join('\n'));
}

function runnerFor(testNamePattern: RegExp | undefined) {
  return {
    config: { ...config, testNamePattern },
    importFile: (file) => import(pathToFileURL(file).href),
    onAfterRunTask(test) {
      const { state, duration = 0 } = test.result!;
      console.log(`${state} ${(duration / 1000).toFixed(1)}s ${test.file.name} > ${getTestName(test)}`);
      printErrors(test);
    },
  } as VitestRunner;
}

prepareMachine();
const files: File[] = [];
for (const { file, only } of positionals.length > 0
  ? positionals.map((file) => ({ file, only: undefined }))
  : SUITES) {
  files.push(...(await startTests([path.resolve(file)], runnerFor(values.t ? new RegExp(values.t) : only))));
}

const tasks = getTasks(files);
// A test that a pattern leaves out has no result. One that skips itself has, and counts as a failure.
const unwell = tasks.filter(
  ({ result }) => result && result.state !== 'pass' && (result.errors || result.pending),
);
for (const task of unwell) {
  console.log(`FAILED ${task.file.name} > ${getTestName(task)} ${task.result!.note ?? ''}`);
  if (task.type !== 'test') printErrors(task);
}
const passed = tasks.filter(({ type, result }) => type === 'test' && result?.state === 'pass');
console.log(`\n${passed.length} passed, ${unwell.length} failed`);
process.exit(
  unwell.length === 0 && passed.length > 0 && files.every(({ result }) => result?.state !== 'fail') ? 0 : 1,
);
