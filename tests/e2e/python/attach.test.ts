import { spawn } from 'node:child_process';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { freePort, installed, py, PYTHON, valuesOf, VERSIONS, where } from './support.js';

const COUNTER = py`
  import threading, time
  def tick(n):
      print(n, flush=True)
      time.sleep(0.01)
  def count():
      n = 0
      while True:
          n += 1
          tick(n)
  threading.Thread(target=count).start()
  while True: time.sleep(0.01)
`;

function start(python: string, args: string[], cwd: string, env: Record<string, string> = {}) {
  const child = spawn(python, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const moves = async () => {
    const before = output.length;
    await expect.poll(() => output.length).toBeGreaterThan(before + 30);
  };
  return { pid: child.pid!, moves, output: () => output };
}

describe.for(VERSIONS)('on $title', ({ python }) => {
  needs(python, 'gdb', 'ptrace');
  test('by pid: close leaves it running without breakpoints, and a second attach works', async () => {
    const cwd = project({ 'app.py': COUNTER });
    const program = start(python, ['app.py'], cwd);
    await program.moves();
    const { call } = await startServer();
    for (const breakpoint of ['app.py:3', { function: 'tick' }]) {
      const stop = await call('attach', { pid: program.pid, cwd, breakpoints: [breakpoint] });
      expect(where(stop)).toBe('tick app.py:3');
      expect(Number(localsOf(stop).n)).toBeGreaterThan(1);
      expect(where(await call('control', { action: 'next' }))).toBe('tick app.py:4');
      await call('close');
      await program.moves();
    }
  });

  test('by pid: a program that is blocked for good shows where', async () => {
    const cwd = project({
      'app.py':
        'import _thread\nlock = _thread.allocate_lock()\nlock.acquire()\nprint("ready", flush=True)\nlock.acquire()\n',
    });
    const program = start(python, ['app.py'], cwd);
    await expect.poll(program.output).toContain('ready');
    const server = await startServer();
    await server.call('attach', { pid: program.pid, cwd, timeout_ms: 0 });
    await expect
      .poll(async () => (await server.call('control', { action: 'wait', timeout_ms: 200 })).data.state)
      .toBe('running');
    expect(where(await server.call('control', { action: 'pause' }))).toBe('<module> app.py:5');
    expect(await valuesOf(server, ['lock.locked()'])).toEqual(['True']);
    await server.call('close', { terminate: true });
    await expectAllToDie([program.pid]);
  });
});

// The environment's debugpy needs Python 3.10, and serves a newer one without its compiled parts.
test.for(VERSIONS.slice(1))('by port, with path mappings, twice, on $title', async ({ python }) => {
  needs(python);
  const [remote, cwd] = [project({ 'app.py': COUNTER }), project({ 'app.py': COUNTER })];
  const port = await freePort();
  const program = start(python, [installed('debugpy'), '--listen', `127.0.0.1:${port}`, 'app.py'], remote);
  await program.moves();
  const server = await startServer();
  const target = { port, cwd, language: 'python', path_mappings: [{ local: cwd, remote }] };

  const stop = await server.call('attach', {
    ...target,
    breakpoints: [{ file: 'app.py', line: 3, hit: '2' }],
  });
  expect(stop.data.stop).toMatchObject({ file: path.join(cwd, 'app.py'), line: 3, hit: 2 });
  expect(await valuesOf(server, ['n > 1'])).toEqual(['True']);
  expect(where(await server.call('control', { action: 'step_out' }))).toBe('count app.py:9');
  await server.call('close');
  await program.moves();

  expect(where(await server.call('attach', { ...target, breakpoints: ['app.py:8'] }))).toBe('count app.py:8');
  // A client that vanishes must not leave it paused.
  process.kill(server.pid, 'SIGKILL');
  await program.moves();
});

test('by port: a program that waits for its client stops at its first line, and its child joins', async () => {
  needs(PYTHON);
  const cwd = project({
    'app.py': 'import subprocess, sys\nsubprocess.run([sys.executable, "child.py"])\n',
    'child.py': 'x = 1\n',
  });
  const port = await freePort();
  const listen = `import debugpy, runpy; debugpy.listen(${port}); print("ready", flush=True); debugpy.wait_for_client(); runpy.run_path("app.py")`;
  const program = start(PYTHON, ['-c', listen], cwd);
  await expect.poll(program.output).toContain('ready');
  const { call } = await startServer();
  expect(where(await call('attach', { port, cwd, breakpoints: ['app.py:1', 'child.py:1'] }))).toBe(
    '<module> app.py:1',
  );
  expect(where(await call('control'))).toBe('<module> child.py:1');
  await call('close');
  await expectAllToDie([program.pid]);
});

test('a closed port is refused with the command that opens one', async () => {
  const { attempt } = await startServer();
  const reply = await attempt('attach', { port: await freePort(), language: 'python' });
  expect([reply.isError, reply.text]).toEqual([true, expect.stringContaining('debugpy --listen')]);
});
