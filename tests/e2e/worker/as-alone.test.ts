// What the worker decides about the program's surroundings is as in a plain run.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { serverEnv } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';

test('a signal to the process group reaches the program and not the worker', async () => {
  needs('/usr/bin/perl');
  const cwd = project({
    'm.py': [
      'import os, signal',
      'signal.signal(signal.SIGTERM, lambda *_: print("term"))',
      'os.killpg(0, signal.SIGTERM)',
      'os.setpgrp()',
      'print("end")',
    ].join('\n'),
    'run.sh': `trap 'trap "" TERM; kill 0' EXIT\nnode -p 1\n`,
  });
  const { call } = await startServer();
  const python = await call('launch', { command: 'python3 m.py', cwd });
  expect(python.data).toMatchObject({ exit: { code: 0 }, output: 'term\nend\n' });
  const shell = await call('launch', { command: 'sh run.sh', language: 'javascript', cwd });
  expect(shell.data).toMatchObject({ exit: { code: 0 }, output: '1\n' });
});

test('signal dispositions, the mask, descriptors and PATH are inherited unchanged', async () => {
  needs('linux');
  const cwd = project({
    'show.sh': 'grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd; echo "$PATH $PERL_BADLANG"',
  });
  const env = {
    PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin:/nowhere`,
    PERL5OPT: '-MAbsent',
    LANG: 'xx',
  };
  const plain = spawnSync('sh', ['show.sh'], { cwd, env: serverEnv(env), encoding: 'utf8' });
  const { call } = await startServer();
  const reply = await call('launch', { command: 'sh show.sh', language: 'python', cwd, env });
  // A language may put a folder of its own in front.
  expect(reply.data.output).toContain(plain.stdout.split('\n/')[0]);
  expect(reply.data.output?.endsWith(`${env.PATH} \n`)).toBe(true);
});

test('a program that stops itself is said to be stopped, and runs on at SIGCONT', async () => {
  needs('linux');
  const cwd = project({ 'a.py': 'import os, signal\nos.kill(os.getpid(), signal.SIGSTOP)\nprint("on")\n' });
  const { call } = await startServer();
  let reply = await call('launch', { command: 'python3 a.py', cwd, timeout_ms: 500 });
  const waited = async () => (reply = await call('control', { action: 'wait', timeout_ms: 200 })).text;
  await expect.poll(waited, { timeout: 60_000 }).toMatch(/^s1 is stopped by a signal/);
  const [pid] = reply.data.suspended!;
  expect(reply.text).toContain(`kill -CONT ${pid}`);
  process.kill(pid!, 'SIGCONT');
  expect((await call('control', { action: 'wait' })).data).toMatchObject({ state: 'exited', output: 'on\n' });
});

test('Deno, Bun and .NET are refused with the way on, and are not run', async () => {
  needs('/bin/sh');
  const stub = '#!/bin/sh\necho ran\n';
  const cwd = project({ deno: stub, bun: stub, dotnet: stub, 'a.ts': 'let a;\n' });
  const { attempt } = await startServer();
  for (const [command, advice] of [
    ['./deno run a.ts', /Deno is not supported.*node/],
    ['./bun test', /Bun is not supported/],
    ['./bun run a.ts', /Bun is not supported/],
    ['./dotnet run', /not supported.*netcoredbg.*dotnet build/],
  ] as const) {
    const reply = await attempt('launch', { command, cwd, breakpoints: ['a.ts:1'] });
    expect(reply).toMatchObject({ isError: true, text: expect.stringMatching(advice) });
  }
  expect((await attempt('launch', { command: './bun run build', cwd, language: 'js' })).data.output).toBe(
    'ran\n',
  );
});
