import { expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { localsOf } from '../../support/server.js';
import { inProject, lines, NODES, where } from './support.js';

const FILES = {
  'app.js': 'const args = process.argv.slice(2);\nconsole.log(args.join("|"));\nprocess.exitCode = 3;\n',
  tool: "#!/usr/bin/env node\nrequire('./app.js');\n",
  Makefile: 'test:\n\tNODE_OPTIONS=--no-warnings node --inspect-brk app.js "a b" --inspect\n',
  'package.json': JSON.stringify({
    scripts: {
      test: 'node app.js "a b" --inspect',
      debug: 'NODE_OPTIONS=--no-warnings node --inspect-brk=9229 app.js "a b" --inspect',
    },
  }),
};

test.each([
  'npm test',
  'npm run debug',
  'pnpm run debug',
  'yarn debug',
  'node --inspect-brk app.js "a b" --inspect',
  './tool "a b" --inspect',
  'make test',
])('%s stops at the first line, with its arguments whole', async (command) => {
  if (command.startsWith('make')) needs('make');
  const { launch, control } = await inProject(FILES);
  expect(where(await launch(command, { breakpoints: ['app.js:1'] }))).toBe('breakpoint app.js:1');
  const end = await control();
  expect(end.data.output).toContain('a b|--inspect');
  expect(end.data.exit).toEqual({ code: command.startsWith('make') ? 2 : 3 });
});

test('a restart does not show what a shell says of the earlier run’s end', async () => {
  const { launch, control } = await inProject(FILES);
  await launch('npm test', { breakpoints: ['app.js:1'] });
  const again = await control('restart');
  expect(where(again)).toBe('breakpoint app.js:1');
  expect(again.data.output).toMatch(/^\s*> test/);
});

test('the package manager itself never stops, and a command with no Node in it says so', async () => {
  const { launch } = await inProject({ 'package.json': JSON.stringify({ scripts: { test: 'echo plain' } }) });
  const end = await launch('npm test', { exceptions: 'all', stop_on_entry: true });
  expect(end.data.exit).toEqual({ code: 0 });
  expect(end.text).toContain('nothing was debugged');
});

test.each(NODES)(
  'children and worker threads join as threads on Node $node, and close ends them',
  async ({ executable, env }) => {
    needs(executable);
    const { launch, control, call, values } = await inProject({
      'main.js': lines(
        "const { Worker } = require('node:worker_threads');",
        "new Worker('./thread.js', { workerData: 5 }).on('exit', () => {",
        "  require('node:child_process').fork('./child.js', { env: {}, execArgv: ['--inspect-brk'] });",
        '});',
      ),
      'thread.js': "const { workerData } = require('node:worker_threads');\nconsole.log(workerData);\n",
      'child.js': 'setInterval(() => {}, 1000);\n',
    });
    const thread = await launch('node main.js', { env, breakpoints: ['thread.js:2', 'child.js:1'] });
    expect([where(thread), localsOf(thread).workerData]).toEqual(['breakpoint thread.js:2', '5']);
    const child = await control();
    expect(where(child)).toBe('breakpoint child.js:1');
    expect(child.data.stop?.threadName).toContain('child.js');
    const pids = (await values(['process.pid', 'process.ppid'])).map(Number);
    await call('close');
    await expectAllToDie(pids);
  },
);

test('leaving a process at its exit changes neither its code nor its stderr', async () => {
  needs('make');
  const { launch } = await inProject({
    'empty.js': '',
    Makefile: 'all:\n\t@for run in $$(seq 20); do node empty.js || exit 1; done\n',
  });
  const { data } = await launch('make', { language: 'javascript' });
  expect([data.exit, data.output ?? '']).toEqual([{ code: 0 }, '']);
});

test.each([
  ["process.on('exit', () => process.exit(5));", { code: 5 }],
  ['process.kill(process.pid);', { signal: 'SIGTERM' }],
])('%s ends the program as it would without a debugger', async (source, exit) => {
  const { launch } = await inProject({ 'app.js': source });
  const { data } = await launch('node app.js');
  expect([data.exit, data.output ?? '']).toEqual([exit, '']);
});

const RUNS = Number(process.env.FIRST_LINE_RUNS ?? 6);

test('a first-line breakpoint in a child is never missed, while its parent is blocked', async () => {
  const { launch, control } = await inProject({
    'main.js': lines(
      `for (let i = 0; i < ${RUNS}; i++) {`,
      "  require('node:child_process').execFileSync(process.execPath, [i % 2 ? 'child.mjs' : 'child.js']);",
      '}',
    ),
    'child.js': 'process.exit(0);\n',
    'child.mjs': 'process.exit(0);\n',
  });
  let reply = await launch('node main.js', { breakpoints: ['child.js:1', 'child.mjs:1'] });
  for (let run = 0; run < RUNS; run++) {
    expect(where(reply)).toBe(`breakpoint child.${run % 2 ? 'mjs' : 'js'}:1`);
    reply = await control();
  }
  expect(reply.data.exit).toEqual({ code: 0 });
});

test.each(['node --test', 'vitest run --globals'])(
  'a first-line breakpoint in each test file is never missed under %s',
  async (command) => {
    const files = Array.from({ length: RUNS }, (_, index) => `t${index}.test.js`);
    const text = "globalThis.it ??= require('node:test').it;\nit('passes', () => {});\n";
    const { launch } = await inProject(Object.fromEntries(files.map((file) => [file, text])));
    const end = await launch(command, {
      breakpoints: files.map((file) => ({ file, line: 1, log: `reached ${file}` })),
    });
    expect(end.data.exit).toEqual({ code: 0 });
    expect(end.data.breakpoints?.map(({ hits }) => hits)).toEqual(files.map(() => 1));
  },
);
