import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { QUICK_REAPING, startHttpServer } from '../../support/http.js';
import { takesLong } from '../../support/needs.js';
import { expectAllToDie, isAlive } from '../../support/processes.js';
import { PATIENT_MS, project, type toolsOf } from '../../support/server.js';

type Tools = ReturnType<typeof toolsOf>;

const REAPED = 'Reaping stale HTTP session';
const files = {
  'sum.js': 'const total = 2 + 3;\nconsole.log(total);\n',
  // Says that it runs, and then goes on only when told to.
  'gated.js': [
    "const fs = require('node:fs');",
    "fs.writeFileSync('started', '');",
    'const timer = setInterval(() => {',
    "  if (!fs.existsSync('go')) return;",
    '  clearInterval(timer);',
    '}, 20);',
  ].join('\n'),
};
const toEnd = () => ({ command: 'node sum.js', cwd: project(files) });
const toPause = () => ({ ...toEnd(), breakpoints: ['sum.js:2'] });

async function pidsOf(client: Tools, session: string) {
  const { pids } = (await client.call<Sessions>('sessions', { session })).data.sessions[0]!;
  return [pids.worker!, pids.program!];
}

async function status(url: URL) {
  return (await fetch(new URL('/health', url))).json();
}

describe.each(['connect', 'connectSessionless'] as const)('%s', (connect) => {
  test('a client that vanishes is reaped, after the end and at a pause', async () => {
    takesLong();
    const server = await startHttpServer({ env: QUICK_REAPING });
    const pids: number[] = [];
    for (const [launch, state] of [
      [toEnd(), 'exited'],
      [toPause(), 'paused'],
    ] as const) {
      const client = await server[connect]();
      const { data } = await client.call('launch', launch);
      expect(data.state).toBe(state);
      pids.push(...(await pidsOf(client, data.session)));
      await client.abandon();
    }
    await expectAllToDie(pids);
    await expect.poll(() => server.log().split(REAPED).length - 1).toBe(2);
    await expect.poll(() => status(server.url)).toMatchObject({ status: 'ok', capacity: { used: 0 } });
    expect(server.log()).not.toMatch(/Force killing|leaked worker/);
  });

  test('a call in flight keeps its debug session, until its client vanishes', async () => {
    takesLong();
    const server = await startHttpServer({ env: QUICK_REAPING });
    const client = await server[connect]();
    const { session } = (
      await client.call('launch', { command: 'node gated.js', cwd: project(files), stop_on_entry: true })
    ).data;
    const pids = await pidsOf(client, session);
    // Far longer than the test may take, so only a cancellation ends it in time.
    const waiting = client
      .attempt('control', { session, timeout_ms: 10 * PATIENT_MS })
      .catch(() => 'dropped');

    // Another client's reaping shows that the idle time has passed.
    await (await server.connect()).abandon();
    await expect.poll(server.log).toContain(REAPED);
    expect(pids.filter(isAlive)).toEqual(pids);

    await client.abandon();
    expect(await waiting).toBe('dropped');
    await expectAllToDie(pids);
  });

  test('a cancelled call leaves the program going, and loses no stop', async () => {
    const server = await startHttpServer();
    const client = await server[connect]();
    const cwd = project(files);
    const launch = { command: 'node gated.js', cwd, breakpoints: ['gated.js:2', 'gated.js:5'] };
    const { session } = (await client.call('launch', launch)).data;
    const cancel = new AbortController();
    const waiting = client.cancellable('control', { session, timeout_ms: 10 * PATIENT_MS }, cancel.signal);
    await expect.poll(() => existsSync(path.join(cwd, 'started'))).toBe(true);
    cancel.abort();
    await expect(waiting).rejects.toThrow();

    // Calls run in order, so this one returns only once the cancelled one has ended.
    expect((await client.call('control', { session, action: 'wait', timeout_ms: 1 })).data.state).toBe(
      'running',
    );
    writeFileSync(path.join(cwd, 'go'), '');
    expect((await client.call('control', { session })).data.stop).toMatchObject({ line: 5 });
  });
});

test('a call whose connection drops is cancelled, so it uses up no stop', async () => {
  const server = await startHttpServer();
  const client = await server.connect();
  const cwd = project(files);
  await client.call('launch', { command: 'node gated.js', cwd, breakpoints: ['gated.js:2', 'gated.js:5'] });
  const drop = new AbortController();
  const params = { name: 'control', arguments: { timeout_ms: 10 * PATIENT_MS } };
  const waiting = server.send({
    headers: { 'mcp-session-id': client.transport.sessionId! },
    body: JSON.stringify({ jsonrpc: '2.0', id: 'raw', method: 'tools/call', params }),
    signal: drop.signal,
  });
  await expect.poll(() => existsSync(path.join(cwd, 'started'))).toBe(true);
  drop.abort();
  await expect(waiting).rejects.toThrow();

  expect((await client.call('control', { action: 'wait', timeout_ms: 1 })).data.state).toBe('running');
  writeFileSync(path.join(cwd, 'go'), '');
  expect((await client.call('control')).data.stop).toMatchObject({ line: 5 });
});

test('an idle client with an open stream is not stale, and a reaped one is told to start again', async () => {
  takesLong();
  const server = await startHttpServer({ env: QUICK_REAPING });
  const staying = await server.connect();
  await staying.call('launch', toPause());
  const leaving = await server.connect();
  const id = leaving.transport.sessionId!;
  await leaving.abandon();
  await expect.poll(server.log).toContain(REAPED);

  expect((await staying.call('evaluate', { expressions: ['total'] })).text).toContain('5');
  const late = await server.send({ headers: { 'mcp-session-id': id } });
  expect(late).toMatchObject({ status: 404, body: expect.stringContaining('initialize again') });
});

test("no client sees or touches another's debug sessions", async () => {
  const server = await startHttpServer();
  const [ann, bob, first, second] = await Promise.all([
    server.connect(),
    server.connect(),
    server.connectSessionless(),
    server.connectSessionless(),
  ]);
  const anns = (await ann.call('launch', toPause())).data.session;
  const leased = (await first.call('launch', toPause())).data.session;
  expect(leased).toMatch(/[\da-f]{24}/);

  for (const [stranger, session] of [
    [bob, anns],
    [bob, leased],
    [second, anns],
    [second, undefined],
  ] as const) {
    expect((await stranger.call<Sessions>('sessions')).data).toMatchObject({
      capacity: { used: 2 },
      sessions: [],
    });
    for (const tool of ['control', 'inspect', 'output', 'breakpoints', 'health', 'close']) {
      const reply = await stranger.attempt(tool, { session });
      expect(reply.isError, tool).toBe(true);
      expect(reply.text).not.toContain('sum.js');
    }
  }
  await bob.call('close', { session: 'all' });
  expect((await second.attempt('close', { session: 'all' })).isError).toBe(true);
  expect(await status(server.url)).toEqual({
    status: 'ok',
    capacity: { used: 2, limit: 16 },
    pending_teardowns: 0,
  });

  const pids = await pidsOf(ann, anns);
  await ann.transport.terminateSession();
  expect(pids.filter(isAlive)).toEqual([]);
  expect((await first.call('control', { session: leased })).data.exit).toEqual({ code: 0 });
});

test('DELETE and shutdown are bounded when a worker hangs and connections stay open', async () => {
  takesLong();
  const server = await startHttpServer({ env: { BREAKWATER_KILL_GRACE_MS: '3000' } });
  const frozen = async () => {
    const client = await server.connect();
    const pids = await pidsOf(client, (await client.call('launch', toPause())).data.session);
    process.kill(pids[0]!, 'SIGSTOP');
    return { client, pids };
  };

  const first = await frozen();
  const deleting = first.client.transport.terminateSession();
  await expect.poll(() => status(server.url)).toMatchObject({ capacity: { used: 1 }, pending_teardowns: 1 });
  await deleting;
  await expectAllToDie(first.pids);

  const second = await frozen();
  const unfinished = server.send({ headers: { 'content-length': '1000' } }).catch(() => 'dropped');
  await status(server.url);
  process.kill(server.pid, 'SIGTERM');
  await expect.poll(() => status(server.url)).toMatchObject({ status: 'stopping' });
  expect(await server.exited).toEqual([0, null]);
  await unfinished;
  await expectAllToDie(second.pids);
});
