import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listeningPorts } from '../../../src/containment/ports.js';
import type { Sessions } from '../../../src/protocol/results.js';
import { needs } from '../../support/needs.js';
import { expectAllToDie, isAlive } from '../../support/processes.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { inProject, lines, NODES, where } from './support.js';

const COUNTER = {
  'count.js': lines(
    'let count = 0;',
    'setInterval(() => {',
    '  const next = ++count;',
    '  console.log(next);',
    '}, 10);',
  ),
};

/** Port 0 lets the system choose, so that no test meets another's inspector. */
async function startCounter(cwd: string, flag = '--inspect-port=0', env = {}) {
  const child = spawn('node', [flag, 'count.js'], { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  let ticks = 0;
  let stderr = '';
  child.stdout.on('data', () => ticks++);
  child.stderr.on('data', (chunk) => (stderr += chunk));
  await once(child.stdout, 'data');
  return {
    pid: child.pid!,
    port: () => Number(/:(\d+)\//.exec(stderr)?.[1]),
    async expectToCount() {
      const before = ticks;
      await expect.poll(() => ticks).toBeGreaterThan(before + 5);
    },
  };
}

/** Each agent is held by a variable of the global scope, which only the inspector can list. */
const COUNT_AGENTS = `
  const session = new (process.getBuiltinModule('node:inspector').Session)();
  let names;
  session.connect();
  session.post('Runtime.globalLexicalScopeNames', (_, result) => (names = result.names));
  session.disconnect();
  names.filter((name) => /breakwater/.test(name) && (0, eval)(name)).length`;

test.each(NODES)(
  'attach by pid on Node $node; close leaves it running, and a second attach works',
  async ({ executable, env }) => {
    needs(executable);
    const { call, cwd, values } = await inProject(COUNTER);
    const counter = await startCounter(cwd, undefined, env);
    for (let round = 0; round < 2; round++) {
      const stop = await call('attach', { pid: counter.pid, cwd, breakpoints: ['count.js:4'] });
      expect(where(stop)).toBe('breakpoint count.js:4');
      expect(Number(localsOf(stop).next)).toBeGreaterThan(0);
      expect(await values([COUNT_AGENTS])).toEqual(['1']);
      await call('close');
      await counter.expectToCount();
    }
  },
);

test('attach by port maps paths, and a client that goes away leaves the program running', async () => {
  const [remote, local] = [project(COUNTER), project(COUNTER)];
  const counter = await startCounter(remote, '--inspect=127.0.0.1:0');
  const { call, client } = await startServer();
  const stop = await call('attach', {
    port: counter.port(),
    language: 'javascript',
    cwd: local,
    path_mappings: [{ local, remote }],
    breakpoints: ['count.js:4'],
  });
  expect(stop.data.stop).toMatchObject({ file: path.join(local, 'count.js'), line: 4 });
  await client.close();
  await counter.expectToCount();
});

test('two programs that want one port are both attached to, and their ports close again', async () => {
  const { call, attempt, cwd } = await inProject(COUNTER);
  let requests = 0;
  const holder = createServer(() => requests++).listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const flag = `--inspect-port=${(holder.address() as AddressInfo).port}`;
  const counters = [await startCounter(cwd, flag), await startCounter(cwd, flag)];

  expect((await attempt('attach', { pid: counters[0]!.pid, cwd })).text).toContain('another process holds');
  expect(requests).toBe(0);
  await once(holder.close(), 'close');

  for (const { pid } of counters) {
    expect(where(await call('attach', { pid, cwd, breakpoints: ['count.js:4'] }))).toBe(
      'breakpoint count.js:4',
    );
  }
  await call('close', { session: 'all' });
  for (const counter of counters) {
    await counter.expectToCount();
    expect(await listeningPorts(counter.pid)).toEqual([]);
  }
});

test('a program that waits with --inspect-brk runs to its breakpoint, and its end is reported', async () => {
  const { call, control, cwd } = await inProject({ 'app.js': 'const a = 1;\nconsole.log(a);\n' });
  const child = spawn('node', ['--inspect-brk=127.0.0.1:0', 'app.js'], { cwd });
  onTestFinished(() => void child.kill('SIGKILL'));
  const port = Number(/:(\d+)\//.exec(String(await once(child.stderr, 'data')))?.[1]);
  const stop = await call('attach', { port, cwd, breakpoints: ['app.js:2'] });
  expect([where(stop), localsOf(stop)]).toEqual(['breakpoint app.js:2', { a: '1' }]);
  expect((await control()).data.exit).toEqual({ code: 0 });
  await expectAllToDie([child.pid!]);
});

test('a process that is not Node gets no signal', async () => {
  const bystander = spawn('sleep', ['600']);
  onTestFinished(() => void bystander.kill('SIGKILL'));
  await once(bystander, 'spawn');
  const { attempt } = await startServer();
  expect((await attempt('attach', { pid: bystander.pid, language: 'javascript' })).text).toContain(
    'not Node',
  );
  expect(isAlive(bystander.pid!)).toBe(true);
});

test('when the worker dies, a paused launched program does not run on', async () => {
  const { launch, call, cwd } = await inProject({
    'app.js': "require('node:fs').writeFileSync('ran', 'on');\n",
  });
  await launch('node app.js', { breakpoints: ['app.js:1'] });
  const { pids } = (await call<Sessions>('sessions')).data.sessions[0]!;
  process.kill(pids.worker!, 'SIGKILL');
  await expectAllToDie([pids.program!]);
  expect(existsSync(path.join(cwd, 'ran'))).toBe(false);
});
