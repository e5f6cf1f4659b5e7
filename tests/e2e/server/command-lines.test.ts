import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Evaluation, Sessions } from '../../../src/protocol/results.js';
import { needs } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';

const SHOW = `const input = require('fs').readFileSync('/dev/stdin', 'utf8');
const seen = { args: process.argv.slice(2), a: process.env.A, input };
console.log(JSON.stringify(seen));
console.error('warning');
`;

async function open() {
  const cwd = project({
    'sub dir/show.js': SHOW,
    'sub dir/in.txt': 'from file',
    'sub dir/vars.sh': 'export A=sourced\n',
  });
  const server = await startServer();
  const launch = (line: string, args = {}) =>
    server.attempt('launch', { command: `cd 'sub dir' && ${line}`, cwd, ...args });
  return { ...server, cwd, launch };
}

test('quotes, variables, globs, cd and redirections mean what they do in a shell', async () => {
  const { call, launch } = await open();
  const line = `A="x $B" node show.js 'a b' "$B" *.txt $(echo sub) < in.txt 2>&1 | tail -n 2 | head -n 1`;
  const stop = await launch(line, { env: { B: 'b c' }, breakpoints: ['sub dir/show.js:3'] });
  expect(stop.text).toMatch(/paused: breakpoint 1 .*sub dir\/show\.js:3/);
  const end = await call('control');
  expect(JSON.parse(end.data.output!)).toEqual({
    args: ['a b', 'b c', 'in.txt', 'sub'],
    a: 'x b c',
    input: 'from file',
  });
  expect(end.data.reaped).toBeUndefined();
});

test('earlier commands, producers, env and bash -c are honoured', async () => {
  const { cwd, launch } = await open();
  const piped = await launch('. ./vars.sh && echo built; printf piped | node show.js 2>/dev/null');
  expect(piped.data.output).toBe('built\n{"args":[],"a":"sourced","input":"piped"}\n');
  const wrapped = await launch(`bash -c "env A=1 node show.js > out.txt <<< hi"`);
  expect(wrapped.data.output).toBe('warning\n');
  expect(readFileSync(path.join(cwd, 'sub dir/out.txt'), 'utf8')).toBe(
    '{"args":[],"a":"1","input":"hi\\n"}\n',
  );
});

test('what cannot be honoured is refused, with the corrected call', async () => {
  const { launch } = await open();
  for (const [line, advice] of [
    ['sudo node show.js', `launch {command: "cd 'sub dir' && node show.js"}`],
    ['nice sudo -u nobody node show.js | cat', `launch {command: "cd 'sub dir' && nice node show.js | cat"}`],
    ['sudo cat in.txt', `launch {command: "cd 'sub dir' && cat in.txt"}`],
    ['cd nowhere && node show.js', 'cd nowhere: there is no folder'],
    ['node show.js < absent.txt', 'absent.txt: No such file'],
    ['node "show.js', 'unterminated double quote'],
    ['node absent.js; echo $?', 'absent.js does not exist'],
  ]) {
    expect(await launch(line!)).toMatchObject({ isError: true, text: expect.stringContaining(advice!) });
  }
  expect((await launch('node show.js < in.txt', { stdin: 'x' })).text).toContain('stdin would be lost');
  const failed = await launch('ls absent && node show.js');
  expect(failed).toMatchObject({
    isError: true,
    data: { state: 'failed', output: expect.stringContaining('absent') },
  });
});

describe('the program of a line', () => {
  async function inProject(files: Record<string, string> = {}) {
    const cwd = project({
      'app.py': 'import os, sys\npid = os.getpid()\nprint(sys.prefix)\nsys.exit(3)\n',
      'raises.py': 'print("early")\nraise ValueError("no")\n',
      ...files,
    });
    const server = await startServer();
    const launch = (command: string, args = {}) => server.call('launch', { command, cwd, ...args });
    return { ...server, cwd, launch };
  }

  test('gives its exit to a pipeline, and its pid to pids.program', async () => {
    const { launch, call } = await inProject();
    const stop = await launch('echo x | nice python3 app.py | tail -n 1', { breakpoints: ['app.py:3'] });
    expect(stop.text).toContain('Output goes through "tail -n 1"');
    const { sessions } = (await call<Sessions>('sessions')).data;
    const { text } = await call<Evaluation>('evaluate', { expressions: ['pid'] });
    expect(text).toContain(`pid = ${sessions[0]!.pids.program}`);
    expect((await call('control')).data.exit).toEqual({ code: 3 });
  });

  test('is found as a bare script, in .venv and in node_modules/.bin', async () => {
    const { launch, cwd } = await inProject({
      'node_modules/.bin/own-tool': '#!/usr/bin/env node\nconsole.log("own");\n',
      'bare.js': 'console.log("bare");\n',
    });
    const venv = path.join(cwd, '.venv');
    execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
    for (const [command, output] of [
      ['app.py | cat', venv],
      ['true && python app.py 2>&1', venv],
      ['bare.js | cat', 'bare'],
      ['true; own-tool | cat', 'own'],
    ]) {
      expect.soft((await launch(command!)).data.output, command).toBe(`${output}\n`);
    }
  });

  test('is python3 where there is no python', async () => {
    const { launch, cwd } = await inProject();
    const venv = path.join(cwd, 'only3');
    execFileSync('python3', ['-m', 'venv', '--copies', '--without-pip', venv]);
    const end = await launch(`rm only3/bin/python; PATH="$PWD/only3/bin" python app.py`);
    expect(end.data.output).toBe(`${venv}\n`);
  });

  test('alone stops at an exception: a command before it does not', async () => {
    const { launch, attempt, cwd } = await inProject();
    for (const breakpoints of [[], ['app.py:3']]) {
      const command = 'python3 raises.py && python3 app.py';
      const { data, text } = await attempt('launch', { command, cwd, breakpoints });
      expect(data).toMatchObject({ state: 'failed', output: expect.stringContaining('ValueError: no') });
      expect(text).toContain('before it came to "python3 app.py"');
    }
    expect((await launch('python3 raises.py || echo failed')).text).toMatch(/^exception: ValueError/m);
  });

  test('is whichever the shell comes to, in the branches of if, case and ||', async () => {
    const { launch } = await inProject();
    for (const command of [
      'if true; then python3 raises.py; else python3 app.py; fi',
      'case a in a) python3 raises.py ;; b) python3 app.py ;; esac',
      'python3.99 raises.py || python3 raises.py || python3 app.py',
    ]) {
      expect.soft((await launch(command)).text, command).toMatch(/^exception: ValueError/m);
    }
    const end = await launch('if true; then python3 app.py; else python3 raises.py; fi');
    expect(end.data).toMatchObject({ state: 'exited', exit: { code: 3 } });
  });

  test('is not killed by timeout while paused, or is told that it may be', async () => {
    needs('timeout');
    const { launch, call } = await inProject({
      'timed.sh': 'timeout 100 python3 app.py\n',
      'package.json': '{"scripts": {"test": "timeout 100 node -e 0"}}',
    });
    const stop = await launch('timeout -s KILL 0.001 python3 app.py', { breakpoints: ['app.py:3'] });
    expect(stop.text).toContain('"timeout" was left out');
    expect((await call('control')).data.exit).toEqual({ code: 3 });
    for (const command of ['sh timed.sh', 'npm test'])
      expect((await launch(command)).text).toContain('goes on counting');
  });

  test('is the last thing to run once the debug session is closed', async () => {
    const { launch, call, cwd } = await inProject();
    await launch('(python3 app.py; touch inner); touch outer', { breakpoints: ['app.py:3'] });
    expect((await call('close')).data).toMatchObject({ closed: [{ verified: true }] });
    expect(['inner', 'outer'].filter((name) => existsSync(path.join(cwd, name)))).toEqual([]);
  });

  test('has its language told by a recipe, a script or the sources', async () => {
    needs('make');
    const { launch } = await inProject({
      Makefile: 'PYTHON ?= python3\nall:\n\tnode a.js\ntest:\n\t@./test.sh\ncheck:\n\t$(PYTHON) raises.py\n',
      'test.sh': '#!/bin/sh\npython3 raises.py\n',
      'hidden.sh': '#!/bin/sh\nrun=python3\n$run raises.py\n',
      'a.js': 'throw new RangeError("no");\n',
    });
    for (const command of ['make test', 'make check', './hidden.sh', 'find raises.py -exec python3 {} +'])
      expect.soft((await launch(command)).text, command).toMatch(/^exception: ValueError/m);
    expect((await launch('make')).text).toMatch(/^exception: RangeError/m);
  });
});

test('a pause that comes before a wrapper has started its program stops that program', async () => {
  const cwd = project({
    'spin.py': 'import time\nwhile True: time.sleep(0.01)\n',
    'run.sh': 'echo waiting\nread -r line\npython3 spin.py\n',
  });
  const { call } = await startServer();
  await call('launch', { command: 'sh run.sh', cwd, timeout_ms: 0 });
  await expect
    .poll(async () => (await call('control', { action: 'pause', timeout_ms: 200 })).text)
    .toContain('will stop when');
  await call('output', { input: '\n' });
  const { data, text } = await call('control', { action: 'wait', timeout_ms: 60_000 });
  expect(data.stop, text).toMatchObject({ reason: 'pause' });
});
