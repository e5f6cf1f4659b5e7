import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../support/needs.js';
import { isAlive } from '../support/processes.js';
import { localsOf, project, startServer } from '../support/server.js';
import { lineOf, rows } from './languages/rows.js';

const FILE = '.vscode/launch.json';
const launchJson = (...configurations: object[]) => ({ [FILE]: JSON.stringify({ configurations }) });

/** By language: an entry as its editor extension writes it, for the first row of that language. */
const ENTRIES: Record<string, (command: string, file: string) => object> = {
  python: (_, file) => ({ type: 'debugpy', program: `\${workspaceFolder}/${file}`, justMyCode: true }),
  javascript: (_, file) => ({ type: 'pwa-node', program: file, skipFiles: ['<node_internals>/**'] }),
  go: () => ({ type: 'go', mode: 'auto', program: '${workspaceFolder}' }),
  c: (command) => ({ type: 'cppdbg', program: `\${workspaceFolder}/${command}`, stopAtEntry: false }),
  java: () => ({ type: 'java', mainClass: 'Main', classPaths: ['classes'] }),
  ruby: (_, file) => ({ type: 'rdbg', script: file }),
  php: (_, file) => ({
    type: 'php',
    program: file,
    port: 0,
    runtimeArgs: ['-dxdebug.start_with_request=yes'],
  }),
};

test.each(
  rows.filter(
    (row) => row === rows.find(({ language }) => language === row.language) && row.language in ENTRIES,
  ),
)('$language: an entry runs to the breakpoint', async (row) => {
  needs(...row.needs);
  const entry = {
    name: 'Sum',
    request: 'launch',
    args: ['sum'],
    ...ENTRIES[row.language]!(row.command, row.file),
  };
  const cwd = project(row.fixture, launchJson(entry));
  row.build?.(cwd);
  const server = await startServer({ env: row.env });
  const line = lineOf(row, 'return');
  const reply = await server.call('launch', { config: 'Sum', cwd, breakpoints: [{ file: row.file, line }] });
  expect(reply.data.stop).toMatchObject({ line });
  expect(localsOf(reply)[`${row.sigil ?? ''}acc`]).toBe('30');
  expect(reply.text).not.toContain('no effect');
});

test("a file as people save it gives the entry's folder, arguments and variables", async () => {
  const text = `\uFEFF// mine
    {"configurations": [
      {"name": "other", "port": 00000},
      {"name": "App ", "type": "python", "request": "launch", "program": "app.py", "cwd": "\${workspaceRoot}/my app",
       "args": "-n 'a b'", "envFile": "\${workspaceFolder}/dev.env", "env": {"GONE": null},
       "preLaunchTask": "build", "sudo": true,},
      {"name": "Current", "type": "debugpy", "request": "launch", "program": "\${file}"},
    ]}`;
  const cwd = project({
    [FILE]: text.replaceAll('\n', '\r\n'),
    'dev.env': 'MODE="é b"\r\n',
    'my app/app.py': [
      'import os, sys',
      "print(sys.argv[1:], os.environ['MODE'], 'GONE' in os.environ, os.path.basename(os.getcwd()))",
      'sys.exit()',
    ].join('\n'),
  });
  const server = await startServer({ env: { GONE: '1' } });
  const refused = await server.attempt('launch', { config: 'Current', cwd });
  expect(refused).toMatchObject({
    isError: true,
    text: expect.stringMatching(/\$\{file\} has no value.*file argument.*command/),
  });

  const reply = await server.call('launch', { config: 'app', cwd, breakpoints: ['my app/app.py:3'] });
  expect(reply.data).toMatchObject({ stop: { line: 3 }, output: "['-n', 'a b'] é b False my app\n" });
  expect(reply.text).toMatch(/preLaunchTask "build" is not run[^]*no effect here: sudo/);
});

test.each([
  {
    entry: { type: 'go', mode: 'test', program: '${workspaceFolder}/pkg', args: ['-test.run', 'TestB'] },
    files: {
      'go.mod': 'module m\n\ngo 1.22\n',
      'pkg/a_test.go': [
        'package pkg',
        'import "testing"',
        'func check(n int) {',
        '\tprintln(n)',
        '}',
        'func TestA(t *testing.T) { check(1) }',
        'func TestB(t *testing.T) { check(2) }',
      ].join('\n'),
    },
    breakpoint: 'pkg/a_test.go:4',
    tools: ['go', 'dlv'],
  },
  {
    entry: {
      type: 'lldb',
      cargo: { args: ['build', '--bin=app'], filter: { name: 'app', kind: 'bin' } },
      args: ['x'],
    },
    files: {
      'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/main.rs': 'fn main() {\n    let n = std::env::args().count();\n    println!("{n}");\n}\n',
    },
    breakpoint: 'src/main.rs:3',
    tools: ['rustc', 'lldb-dap'],
  },
])(
  'a $entry.type entry that builds first gets its arguments',
  async ({ entry, files, breakpoint, tools }) => {
    needs(...tools);
    const cwd = project(files, launchJson({ name: 'a', request: 'launch', ...entry }));
    const server = await startServer();
    expect(localsOf(await server.call('launch', { config: 'a', cwd, breakpoints: [breakpoint] })).n).toBe(
      '2',
    );
  },
);

test("${file} is the call's file, or else the first breakpoint's", async () => {
  const entry = { name: 'Current', type: 'debugpy', request: 'launch', program: '${file}' };
  const cwd = project(launchJson({ ...entry, args: ['${relativeFile}'] }), {
    'my app/a $b.py': 'import sys, lib\nprint(sys.argv[1])\n',
    'my app/lib.py': 'n = 1\n',
  });
  const server = await startServer();
  const launch = (args: object) => server.attempt('launch', { config: 'Current', cwd, ...args });

  const given = await launch({ file: 'a $b.py', breakpoints: ['lib.py:1'] });
  expect(given.data.stack!.map(({ file }) => file)).toContain(`${cwd}/my app/a $b.py`);
  const byDefault = await launch({ breakpoints: [{ function: 'none' }, 'my app/a $b.py:2'] });
  expect(byDefault.data.stop).toMatchObject({ line: 2 });
  expect(byDefault.text).toContain("${file} is my app/a $b.py, the first breakpoint's file");
  const explained = await server.call('explain', { config: 'Current', cwd, file: 'my app/a $b.py' });
  expect(explained.data.output).toBe('my app/a $b.py\n');

  expect((await launch({ file: 'gone.py' })).text).toContain(`there is no file ${cwd}/gone.py`);
  expect((await launch({ config: undefined, command: 'python3 -V', file: 'lib.py' })).text).toContain(
    'file is the value of ${file} in a config',
  );
});

test('stopOnEntry stops in a program in node_modules, but passes a runner by', async () => {
  const entry = { type: 'node', request: 'launch', stopOnEntry: true };
  const cwd = project(
    launchJson(
      { ...entry, name: 'cjs', program: '${workspaceFolder}/node_modules/tool/cli' },
      { ...entry, name: 'esm', runtimeExecutable: '${workspaceFolder}/node_modules/tool/cli.mjs' },
      { ...entry, name: 'runner', program: 'node_modules/mocha/bin/_mocha' },
    ),
    {
      'node_modules/tool/cli.js': '// A tool.\nconsole.log(1);\nconsole.log(2);\n',
      'node_modules/tool/cli.mjs': '#!/usr/bin/env node\nconsole.log(1);\n',
      'node_modules/mocha/bin/_mocha': "require('../../../a.js');\n",
      'a.js': 'console.log(1);\n',
    },
  );
  const server = await startServer();
  const stopOf = async (config: string) => (await server.call('launch', { config, cwd })).data.stop;
  const tool = `${cwd}/node_modules/tool`;
  expect(await stopOf('cjs')).toMatchObject({ reason: 'entry', file: `${tool}/cli.js`, line: 2 });
  expect((await server.call('control', { action: 'next' })).data.stop).toMatchObject({ line: 3 });
  expect(await stopOf('esm')).toMatchObject({ reason: 'entry', file: `${tool}/cli.mjs`, line: 2 });
  expect(await stopOf('runner')).toMatchObject({ reason: 'entry', file: `${cwd}/a.js` });

  const passed = await server.call('launch', { command: 'python3 -m this', cwd, stop_on_entry: true });
  expect(passed.text).toContain('It did not stop on entry');
});

test('an npm script with its own --inspect-brk stops at the breakpoint', async () => {
  const cwd = project({
    ...launchJson({
      name: 'npm',
      type: 'node',
      request: 'launch',
      runtimeExecutable: 'npm',
      runtimeArgs: ['run', 'debug'],
    }),
    'package.json': JSON.stringify({ scripts: { debug: 'node --inspect-brk=0 a.js' } }),
    'a.js': 'const n = 1;\nconsole.log(n);\n',
  });
  const server = await startServer();
  const { data } = await server.call('launch', { config: 'npm', cwd, breakpoints: ['a.js:2'] });
  expect(data.stop).toMatchObject({ reason: 'breakpoint', line: 2 });
});

test('an attach entry attaches, and close leaves the program running', async () => {
  const folder = project({ 'tick.js': 'setInterval(() => {\n  globalThis.ticked = true;\n}, 20);\n' });
  const program = spawn(process.execPath, ['--inspect=127.0.0.1:0', 'tick.js'], { cwd: folder });
  onTestFinished(() => void program.kill('SIGKILL'));
  const port = /:(\d+)\//.exec(String(await once(program.stderr, 'data')))![1];
  const cwd = project(launchJson({ name: 'a', type: 'node', request: 'attach', port }));
  const server = await startServer();
  const { data } = await server.call('launch', { config: 'a', cwd, breakpoints: [`${folder}/tick.js:2`] });
  expect(data.stop).toMatchObject({ line: 2 });
  await server.call('close');
  expect(isAlive(program.pid!)).toBe(true);
});
