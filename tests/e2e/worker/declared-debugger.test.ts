// What the DAP specification allows, and the real debuggers in the other tests never do.
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { ROOT } from '../../support/environment.js';
import { project, startServer } from '../../support/server.js';

const MOCK = path.join(ROOT, 'tests/fixtures/configured/mock-adapter.cjs');
const THREADS = [
  { id: 7, name: 'first' },
  { id: 9, name: 'second' },
];

async function launch(script: object, args = {}) {
  const mock = {
    command: [process.execPath, MOCK],
    extensions: ['.mock'],
    launch: { program: '${program}' },
  };
  const cwd = project({
    'adapters.json': JSON.stringify({ adapters: { mock } }),
    'a.mock': JSON.stringify({ threads: THREADS, stopped: [9], ...script }),
  });
  const server = await startServer({
    flags: ['--structured', '--adapters', path.join(cwd, 'adapters.json')],
  });
  return { ...server, reply: await server.attempt('launch', { command: './a.mock', cwd, ...args }) };
}

test('no exception filters, a pid that comes late, a stop with no thread, and a resume of its own', async () => {
  const { call, attempt, reply } = await launch({
    configurationDone: [
      ['process', { name: 'a', systemProcessId: 0 }],
      ['process', { name: 'a', systemProcessId: 'real' }],
      ['output', { category: 'important', output: 'The licence has expired\n' }],
      ['stopped', { reason: 'breakpoint' }],
    ],
    evaluate: [['continued', { threadId: 9 }]],
  });
  expect(reply.data.stop).toMatchObject({ function: 'in9' });
  expect(reply.text).toContain('The licence has expired');
  const session = async () => (await call<Sessions>('sessions')).data.sessions[0];
  expect((await session())?.pids.program).toBe(Number(reply.data.output));

  // Without allThreadsStopped, the other thread runs.
  await call('inspect', { what: 'threads' });
  expect((await attempt('control', { action: 'next', thread: 2 })).text).toContain('Thread 2 is running');

  await call('evaluate', { expressions: ['go'] });
  await expect.poll(session, { timeout: 30_000 }).toMatchObject({ state: 'running' });
});

test("the debugger's console explains a refused launch and a failed run", async () => {
  const error = ['output', { category: 'console', output: 'a.mock:1: unknown name\n' }];
  const refused = await launch({ launching: [error], refusal: 'The build failed' });
  expect(refused.reply.text).toMatch(/The build failed[^]*a\.mock:1: unknown name/);
  const failed = await launch({ configurationDone: [error, ['exited', { exitCode: 1 }]] });
  expect(failed.reply.text).toMatch(/exited 1[^]*a\.mock:1: unknown name/);
});

test('what a debugger cannot do is said: wildcards, test, and breakpoints inside evaluate', async () => {
  const { call, reply } = await launch(
    { configurationDone: [['stopped', { reason: 'breakpoint', threadId: 9 }]] },
    { test: 'one', breakpoints: ['a.mock:1', { function: 'Cart.*', trace: true }] },
  );
  expect(reply.text).toMatch(/Cart\.\*: not set.*a breakpoint for each function/);
  expect(reply.text).toContain('test is ignored');
  expect((await call('evaluate', { expressions: ['f(1)'] })).text).toContain('may skip breakpoints inside');
  expect((await call<Sessions>('sessions')).data.sessions[0]?.capabilities).toEqual([]);
});

test('a line beyond the end of the file is not given as a place in it', async () => {
  const { reply, attempt } = await launch({
    line: 14,
    configurationDone: [['stopped', { reason: 'breakpoint', threadId: 9 }]],
  });
  expect(reply.data.stop?.line).toBeUndefined();
  expect(reply.data.source).toBeUndefined();
  expect(reply.text).toMatch(/line 14 of a\.mock, which has 1 line/);
  expect((await attempt('inspect', { what: 'source' })).isError).toBe(true);
});
