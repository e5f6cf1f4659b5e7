import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { serverEnv } from '../../support/environment.js';
import { GO, needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { background, builtCases, DEBUG_BUILD, evaluate, expectCounting, flow } from './support.js';

needs(...GO, 'ptrace');

test('attach by pid, close, and attach again: the program runs on until it is terminated', async () => {
  const [server, cwd] = [await startServer(), builtCases(DEBUG_BUILD)];
  const pid = background(cwd, './app', ['count']).pid!;
  await expectCounting(cwd);
  expect((await server.call('attach', { pid, cwd, breakpoints: [flow('count')] })).data.stop?.function).toBe(
    'main.count',
  );

  const second = await (await startServer()).attempt('attach', { pid, cwd });
  expect(second.text).toMatch(/already being debugged.*Close that debug session/);
  await server.call('close');
  await expectCounting(cwd);

  // A halt that crosses with a breakpoint must leave no signal behind.
  for (let round = 0; round < 3; round++) {
    await server.call('attach', {
      pid,
      cwd,
      breakpoints: [{ ...flow('count'), record: ['turn'] }],
      timeout_ms: 0,
    });
    await expect
      .poll(async () => (await server.attempt('inspect', { what: 'records' })).data?.records?.[0]?.hits)
      .toBeGreaterThan(0);
    await server.call('close');
    await expectCounting(cwd);
  }

  await server.call('attach', { pid, cwd, breakpoints: [flow('count')] });
  await server.call('close', { terminate: true });
  await expectAllToDie([pid]);
});

test('a refused ptrace is named with the remedy, and the program runs on', async () => {
  const [server, cwd] = [await startServer(), builtCases(DEBUG_BUILD)];
  const { pid } = background(cwd, './app', ['guarded']);
  await expectCounting(cwd);
  // The program forbids tracing, which binds root too once it gives up the right to trace anything.
  const unprivileged = process.getuid?.() === 0 ? 'setpriv --bounding-set -sys_ptrace' : '';
  const dlv = path.join(project({ dlv: `#!/bin/sh\nexec ${unprivileged} dlv "$@"\n` }), 'dlv');
  const reply = await server.attempt('attach', { pid, cwd, language: 'go', adapter_options: { dlv } });
  expect(reply.text).toMatch(/refused ptrace.*Launch the program instead.*SYS_PTRACE/);
  await expectCounting(cwd);
});

test('attach to a headless Delve whose program was built elsewhere', async () => {
  const [server, remote, cwd] = [await startServer(), builtCases(DEBUG_BUILD), project('go/cases')];
  rmSync(path.join(remote, 'flow.go'));
  const flags = ['--headless', '--accept-multiclient', '--continue', '--listen=127.0.0.1:0'];
  const dlv = background(remote, 'dlv', ['exec', ...flags, './app', '--', 'count']);
  const port = Number(/:(\d+)\s/.exec(String(await once(dlv.stdout, 'data')))![1]);
  await expectCounting(remote);

  await server.call('attach', { port, cwd, breakpoints: [flow('count')], timeout_ms: 0 });
  await expect
    .poll(async () => (await server.call('breakpoints')).text)
    .toContain(`built from ${remote}/flow.go`);
  await server.call('close');

  const reply = await server.call('attach', {
    port,
    cwd,
    breakpoints: [flow('count')],
    path_mappings: [{ local: cwd, remote }],
  });
  expect(reply.data.stop).toMatchObject({ file: path.join(cwd, 'flow.go'), line: flow('count').line });
  expect(Number(localsOf(reply).turn)).toBeGreaterThan(5);
  await server.call('close');
  await expectCounting(remote);
});

test('a core file is read to the faulting line', async () => {
  const [server, cwd] = [await startServer(), builtCases(DEBUG_BUILD)];
  // Delve writes the dump, because where the kernel puts its own is the machine's choice.
  execFileSync('dlv', ['exec', '--allow-non-terminal-interactive', './app', '--', 'index'], {
    cwd,
    env: serverEnv({ GO_TELEMETRY_CHILD: '2' }),
    input: 'continue\ndump core\nexit\n',
  });
  const reply = await server.call('attach', { core: 'core', program: 'app', cwd });
  expect(reply.data.stop).toMatchObject({
    line: flow('index').line,
    exception: { type: 'panic', message: expect.stringContaining('index out of range [5]') },
  });
  expect(await evaluate(server, ['items[2] + at', 'work(1, 2)'])).toMatchObject([
    { value: '8' },
    { error: expect.stringContaining('core file') },
  ]);
  expect((await server.attempt('control')).text).toContain('A core file cannot run');
});
