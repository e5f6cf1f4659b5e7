import { symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { has, needs } from '../../support/needs.js';
import { localsOf, project, startServer, tempDir } from '../../support/server.js';
import { bareVenv, py, PYTHON, pythonProject, RUNNERS, valuesOf, where } from './support.js';

const APP = py`
  import sys
  args = sys.argv[1:]
  print(args)
`;
const AT_PRINT = { breakpoints: ['app.py:3'] };

test.for([
  'python app.py a',
  'python -m app a',
  'python -B -X utf8 -W ignore -Omapp a',
  'python -I app.py a',
  'python -ES -m app a',
  'app.py a',
  './tool a',
  'sh run.sh a',
  'make run',
  'uv run --offline --no-project app.py a',
])('stops in the program of: %s', async (command) => {
  if (command.startsWith('make')) needs('make');
  const { launch, call } = await pythonProject({
    'app.py': APP,
    tool: '#!/usr/bin/env python3\nimport app\n',
    'run.sh': 'python app.py "$@"\n',
    Makefile: 'run:\n\t@python app.py a\n',
  });
  const stop = await launch(command, AT_PRINT);
  expect(where(stop)).toBe('<module> app.py:3');
  expect(localsOf(stop)).toEqual({ args: "['a']" });
  expect((await call('control')).data).toMatchObject({ exit: { code: 0 }, output: "['a']\n" });
});

test('poetry run stops in the program, and never in poetry', async () => {
  const { launch, call } = await pythonProject({
    'app.py': APP,
    'pyproject.toml': '[tool.poetry]\npackage-mode = false\n',
  });
  const env = { POETRY_CACHE_DIR: tempDir() };
  const entry = await launch(`${RUNNERS}/bin/poetry run python app.py a`, {
    ...AT_PRINT,
    env,
    stop_on_entry: true,
  });
  expect([entry.data.stop?.reason, where(entry)]).toEqual(['entry', '<module> app.py:1']);
  expect(localsOf(await call('control'))).toEqual({ args: "['a']" });
});

test('python -c shows its own text as the source', async () => {
  const { launch } = await pythonProject({});
  const stop = await launch(`python -c 'd = {}; d["q"]' x`);
  expect(stop.data.stop?.exception).toEqual({ type: 'KeyError', message: "'q'" });
  expect(localsOf(stop)).toEqual({ d: '{}' });
  expect(stop.data.source?.lines).toEqual(['d = {}; d["q"]']);
});

test('the program sees what it would see in a terminal', async () => {
  const { launch } = await pythonProject({
    'queue.py': 'MINE = True\n',
    'lib/sitecustomize.py': 'print("customized")\n',
    'app.py': py`
      import os, queue, sys, threading, xmlrpc.client
      print(queue.MINE, sys.argv, sys.path[0] == os.getcwd(), threading.active_count(), sys._getframe().f_back)
      print(xmlrpc.client.dumps((1,)).count("<int>"), [entry for entry in sys.path if "python-agent" in entry])
    `,
  });
  const end = await launch('PYTHONPATH=lib python app.py', {
    breakpoints: [{ file: 'queue.py', line: 1, log: 'in mine' }],
  });
  expect(end.data.output).toContain('customized\n');
  expect(end.data.output).toContain('in mine');
  expect(end.data.output).toContain("True ['app.py'] True 1 None\n1 []\n");
});

test("a server with a bare environment finds the project's .venv, ahead of one that it inherited", async () => {
  needs(PYTHON);
  const cwd = project({ 'pyproject.toml': '', 'src/app.py': APP });
  bareVenv(path.join(cwd, '.venv'));
  const other = bareVenv(path.join(tempDir(), 'other'));
  const cleared = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const env = { ...cleared, HOME: process.env.HOME, PATH: '/usr/bin:/bin', VIRTUAL_ENV: other };
  const server = await startServer({ env, cwd: '/' });
  const prefixOf = async (args: object) => {
    await server.call('launch', {
      command: 'python app.py',
      cwd: path.join(cwd, 'src'),
      ...AT_PRINT,
      ...args,
    });
    const [prefix] = await valuesOf(server, ['sys.prefix']);
    await server.call('close');
    return prefix?.slice(1, -1);
  };
  expect(await prefixOf({})).toBe(path.join(cwd, '.venv'));
  expect(await prefixOf({ cwd: project({ 'app.py': APP }) })).toBe(other);
  expect(await prefixOf({ env: { VIRTUAL_ENV: RUNNERS } })).toMatch(/runners$/);
  expect(await prefixOf({ adapter_options: { python: PYTHON } })).toMatch(/runners$/);
});

test('paths with spaces, accents and symlinks bind breakpoints', async () => {
  needs(PYTHON);
  const real = project({ 'mon café/app.py': 'import lié\n', 'ailleurs/vrai.py': 'été = "☀"\nprint(été)\n' });
  symlinkSync(path.join(real, 'ailleurs/vrai.py'), path.join(real, 'mon café/lié.py'));
  const cwd = path.join(tempDir(), 'lien é');
  symlinkSync(path.join(real, 'mon café'), cwd);
  const { call } = await startServer();
  const stop = await call('launch', { command: `${PYTHON} '${cwd}/app.py'`, cwd, breakpoints: ['lié.py:2'] });
  expect(where(stop)).toBe('<module> vrai.py:2');
  expect(localsOf(stop)).toEqual({ été: "'☀'" });
});

test("a program's own debugpy stands down, and a copy that shadows a breakpoint's file is named", async () => {
  const { launch } = await pythonProject({
    'src/shop/__init__.py': 'x = 1\n',
    'site-packages/shop/__init__.py': 'x = 0\n',
    'app.py': 'import debugpy, shop\ndebugpy.listen(0)\ndebugpy.wait_for_client()\ndebugpy.breakpoint()\n',
  });
  const stop = await launch('PYTHONPATH=site-packages python app.py', {
    breakpoints: ['src/shop/__init__.py:1'],
  });
  expect(where(stop)).toBe('<module> app.py:4');
  expect(stop.text).toContain('own call to debugpy was skipped');
  expect(stop.text).toMatch(/runs \S*site-packages\/shop\/__init__.py, not \S*src\/shop/);
});

test('a breakpoint stops in an exact copy of its file that is installed, as under tox', async () => {
  const source = 'def price(n):\n    total = n * 2\n    return total\n';
  const { launch, call } = await pythonProject({
    'src/shop.py': source,
    'site-packages/shop.py': source,
    'app.py': 'import shop\nshop.price(4)\n',
  });
  const stop = await launch('PYTHONPATH=site-packages python app.py', { breakpoints: ['src/shop.py:2'] });
  expect(stop.text).toMatch(/breakpoint 1 in price, site-packages\/shop.py:2[^]*n=4[^]*installed copy/);
  expect((await call('control', { action: 'next' })).text).toContain('total=8');
  expect((await call('control')).text).not.toMatch(/never|not loaded/);
});

test('a missing script, tool or interpreter is refused with the next step', async () => {
  const { attempt, cwd } = await pythonProject({ 'app.py': APP });
  const refusal = async (command: string) => {
    const reply = await attempt('launch', { command, cwd });
    expect(reply.isError).toBe(true);
    return reply.text;
  };
  expect(await refusal('python -u nope.py')).toContain(`There is no file ${cwd}/nope.py`);
  expect(await refusal('celery worker')).toMatch(/celery was not found.*Install it/);
  expect(await refusal('python3.99 app.py')).toMatch(/python3.99 was not found.*install/);
});

test('a syntax error fails the launch in the words of Python, and a restart after the fix works', async () => {
  const { attempt, call, cwd } = await pythonProject({ 'app.py': 'x = 1\nif x\n  pass\n' });
  const failed = await attempt('launch', { command: 'python app.py', cwd, ...AT_PRINT });
  expect(failed.text).toMatch(/does not compile[^]*line 2[^]*SyntaxError: expected ':'/);
  writeFileSync(path.join(cwd, 'app.py'), APP);
  expect(where(await call('control', { action: 'restart' }))).toBe('<module> app.py:3');
});

test('output is not held back in a buffer, and stdin is fed while the program waits', async () => {
  const { launch, call } = await pythonProject({ 'app.py': 'print("part", end="")\nprint(input() * 2)\n' });
  expect((await launch('python app.py', { breakpoints: ['app.py:2'] })).data.output).toBe('part');
  await call('control', { timeout_ms: 0 });
  await expect
    .poll(async () => (await call('control', { action: 'wait', timeout_ms: 100 })).text)
    .toContain(has('linux') ? 'waits for input' : 's1 running');
  expect(where(await call('control', { action: 'pause' }))).toBe('<module> app.py:2');
  const fed = await call<{ output: string }>('output', { input: 'ab\n' });
  const end = await call('control');
  expect(fed.data.output + (end.data.output ?? '')).toBe('abab\n');
});
