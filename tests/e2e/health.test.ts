import { expect, test } from 'vitest';
import type { Health } from '../../src/protocol/results.js';
import { project, startServer } from '../support/server.js';

const WEB = [
  "const server = require('node:http').createServer(({ url, method }, response) => {",
  "  if (url === '/stall') return;",
  "  const status = url === '/get-only' ? (method === 'HEAD' ? 405 : 200) : Number(url.slice(1, 4));",
  "  response.writeHead(status, { location: '/204' }).end();",
  '});',
  "server.listen(0, '127.0.0.1', () => {",
  '  const port = server.address().port;',
  "  console.log('serving');",
  '});',
].join('\n');

test('health tells a live process from a ready endpoint', async () => {
  const server = await startServer();
  const launch = { command: 'node web.js', cwd: project({ 'web.js': WEB }), breakpoints: ['web.js:8'] };
  const { locals } = (await server.call('launch', launch)).data;
  const base = `http://127.0.0.1:${locals!.find(({ name }) => name === 'port')!.value}`;
  const health = (args = {}) => server.call<Health>('health', { timeout_ms: 60_000, ...args });

  const paused = await health({ url: `${base}/204`, timeout_ms: 200 });
  expect(paused.data).toMatchObject({
    process: { state: 'paused', alive: true },
    endpoint: { health: 'unknown' },
  });
  expect(paused.text).toMatch(/is paused/);

  await server.call('control', { timeout_ms: 1 });
  const unprobed = await health();
  expect(unprobed.data).toEqual({
    process: { state: 'running', alive: true, pid: expect.any(Number) },
    endpoint: { state: 'not_checked' },
  });
  expect(unprobed.text).toContain('not checked');

  for (const [route, verdict, httpStatus] of [
    ['/204', 'healthy', 204],
    ['/get-only', 'healthy', 200],
    ['/302', 'unknown', 302],
    ['/500', 'unhealthy', 500],
  ]) {
    const target = base + route;
    expect((await health({ url: target })).data.endpoint).toMatchObject({
      health: verdict,
      httpStatus,
      target,
    });
  }
  expect((await health({ url: `${base}/stall`, timeout_ms: 200 })).data.endpoint).toMatchObject({
    health: 'unknown',
    error: expect.stringContaining('timed out'),
  });

  const secret = await health({
    url: `${base.replace('//', '//ann:hunter2@')}/204?token=hunter2`,
    include_logs: true,
  });
  expect(secret.data).toMatchObject({
    endpoint: { health: 'healthy' },
    logs: expect.stringContaining('serving'),
  });
  expect(JSON.stringify(secret) + server.log()).not.toContain('hunter2');

  await server.call('close');
  expect((await health({ url: `${base}/204` })).data).toMatchObject({
    process: { state: 'closed', alive: false },
    endpoint: { health: 'unknown', error: expect.stringContaining('refused') },
  });
});

test('privacy mode refuses a probe, and still tells of the process', async () => {
  const server = await startServer({ env: { BREAKWATER_PRIVACY: '1' } });
  const launch = { command: 'node web.js', cwd: project({ 'web.js': WEB }), breakpoints: ['web.js:8'] };
  const { locals } = (await server.call('launch', launch)).data;
  const url = `http://127.0.0.1:${locals!.find(({ name }) => name === 'port')!.value}/204`;
  expect(await server.attempt('health', { url })).toMatchObject({
    isError: true,
    text: expect.stringContaining('BREAKWATER_PRIVACY'),
  });
  expect((await server.call<Health>('health')).data.process.alive).toBe(true);
});
