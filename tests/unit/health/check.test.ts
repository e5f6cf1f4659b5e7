import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkEndpoint } from '../../../src/health/check.js';

const patient = { timeoutMs: 50_000 };

async function serve(handler: RequestListener) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const expectHangUp = () =>
    expect.poll(() => requests.every(({ socket }) => socket.destroyed), { timeout: 50_000 }).toBe(true);
  return { server, host, url: `http://${host}/up`, requests, expectHangUp };
}

test.each([
  [204, 'healthy'],
  [404, 'unhealthy'],
  [503, 'unhealthy'],
  [302, 'unknown'],
])('one HEAD answered with %i is %s', async (httpStatus, health) => {
  const { url, requests } = await serve((_, response) =>
    response.writeHead(httpStatus, { location: '/' }).end(),
  );
  expect(await checkEndpoint(url, patient)).toMatchObject({
    state: 'checked',
    health,
    httpStatus,
    target: url,
  });
  expect(requests.map(({ method }) => method)).toEqual(['HEAD']);
});

test.each([405, 501])('after %i, one GET decides, and its endless body is dropped', async (status) => {
  const { url, requests, expectHangUp } = await serve(({ method }, response) =>
    method === 'HEAD' ? response.writeHead(status).end() : response.write('more to come'),
  );
  expect(await checkEndpoint(url, patient)).toMatchObject({ health: 'healthy', httpStatus: 200 });
  expect(requests.map(({ method }) => method)).toEqual(['HEAD', 'GET']);
  await expectHangUp();
});

test('a refused or dropped connection is unknown', async () => {
  const { url, server } = await serve(({ socket }) => socket.destroy());
  expect(await checkEndpoint(url, patient)).toMatchObject({
    health: 'unknown',
    error: expect.stringContaining('closed'),
  });
  await once(server.close(), 'close');
  const endpoint = await checkEndpoint(url, patient);
  expect(endpoint).toMatchObject({ health: 'unknown', error: expect.stringContaining('refused') });
  expect(endpoint).not.toHaveProperty('httpStatus');
});

test('one deadline covers both requests', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const { url, requests, expectHangUp } = await serve(({ method }, response) => {
    vi.advanceTimersByTime(600);
    if (method === 'HEAD') response.writeHead(405).end();
  });
  expect(await checkEndpoint(url, { timeoutMs: 1000 })).toMatchObject({
    health: 'unknown',
    error: 'timed out: no answer in 1000 ms',
  });
  vi.useRealTimers();
  expect(requests).toHaveLength(2);
  await expectHangUp();
});

test('cancellation aborts a stalled request', async () => {
  const call = new AbortController();
  const { url, expectHangUp } = await serve(() => call.abort());
  expect(await checkEndpoint(url, { ...patient, signal: call.signal })).toMatchObject({ error: 'cancelled' });
  await expectHangUp();
});

test('credentials are neither sent nor shown, and no proxy is used', async () => {
  const proxy = await serve((_, response) => response.end());
  vi.stubEnv('HTTP_PROXY', `http://${proxy.host}`).stubEnv('http_proxy', `http://${proxy.host}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { host, requests } = await serve((_, response) => response.end());
  const endpoint = await checkEndpoint(`http://ann:hunter2@${host}/up?deep=1&token=abc#x`, patient);
  expect(endpoint).toMatchObject({ health: 'healthy', target: `http://${host}/up?deep=1&token=<masked>` });
  expect(requests[0]!.url).toBe('/up?deep=1&token=abc');
  expect(requests[0]!.headers).not.toHaveProperty('authorization');
  expect(proxy.requests).toEqual([]);
});

test('takes host:port as http, and refuses other schemes and privacy mode before connecting', async () => {
  const { host, url, requests } = await serve((_, response) => response.end());
  for (const wrong of [`ftp://${host}/`, '/up', 'http://']) {
    await expect(checkEndpoint(wrong, patient)).rejects.toThrow('http or https');
  }
  await expect(checkEndpoint(url, { ...patient, privacy: true })).rejects.toThrow('BREAKWATER_PRIVACY');
  expect(requests).toEqual([]);
  expect(await checkEndpoint(`${host}/up`, patient)).toMatchObject({ health: 'healthy', target: url });
});

test("a secret in a failure's message is masked, also where the message is cut", async () => {
  const errorOf = async (message: string) => {
    const connector = () => Promise.reject(new Error(message));
    return JSON.stringify(await checkEndpoint('http://127.0.0.1:1/', { ...patient, connector }));
  };
  expect(await errorOf('refused /up?token=hunter2')).toContain('"error":"refused /up?token=<masked>"');
  expect(await errorOf(`${'x'.repeat(280)} http://ann:hunter2hunter2@proxy/`)).not.toContain('hunter2');
});
