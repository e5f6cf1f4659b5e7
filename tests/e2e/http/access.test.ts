import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startHttpServer, TOKEN } from '../../support/http.js';
import { project, tempDir } from '../../support/server.js';

test('refuses what is not a local client with the token, and serves on', async () => {
  const server = await startHttpServer();
  expect(server.url.hostname).toBe('127.0.0.1');
  const refusals: [Parameters<typeof server.send>[0], number, string][] = [
    [{ headers: { authorization: '' } }, 401, 'Authorization: Bearer'],
    [{ headers: { authorization: `Bearer ${TOKEN}x` } }, 401, 'Authorization: Bearer'],
    [{ headers: { host: 'other.test' } }, 403, '--allow-host'],
    [{ headers: { origin: 'http://other.test' } }, 403, 'Origin'],
    [{ headers: { origin: 'null' } }, 403, 'Origin'],
    [{ body: '{' }, 400, 'not valid JSON'],
    [{ body: ' '.repeat(5_000_000) }, 413, 'The body is over'],
    [{ body: ' '.repeat(5_000_000), headers: { 'transfer-encoding': 'chunked' } }, 413, 'The body is over'],
    [{}, 400, 'initialize first'],
    [{ path: '/sse' }, 404, '/mcp'],
  ];
  for (const [request, status, words] of refusals) {
    expect(await server.send(request)).toEqual({ status, body: expect.stringContaining(words) });
  }
  await expect(server.connectSessionless('wrong')).rejects.toThrow();
  expect((await fetch(new URL('/health', server.url))).status).toBe(200);

  const client = await server.connect();
  const cwd = project({ 'a.js': "console.log('BREAKWATER_TOKEN' in process.env);" });
  expect((await client.call('launch', { command: 'node a.js', cwd })).data.output).toBe('false\n');
  expect(server.log() + server.stderr()).not.toContain(TOKEN);
});

test('makes a private token on first use, and keeps it', async () => {
  const env = { BREAKWATER_HOME: tempDir(), BREAKWATER_TOKEN: undefined };
  const file = path.join(env.BREAKWATER_HOME, 'token');
  const servers = await Promise.all([startHttpServer({ env }), startHttpServer({ env })]);
  const token = readFileSync(file, 'utf8').trim();
  expect(token.length).toBeGreaterThan(40);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  for (const server of servers) {
    expect(server.stderr()).toContain(file);
    expect(server.stderr()).not.toContain(token);
    expect((await (await server.connect(token)).client.listTools()).tools).toHaveLength(12);
    await expect(server.connect()).rejects.toThrow();
  }
});

test('--no-auth works on loopback alone, and a bad port is explained', async () => {
  const server = await startHttpServer({ flags: ['--no-auth', '--allow-host', 'box.test'] });
  expect((await (await server.connect('none')).client.listTools()).tools).toHaveLength(12);
  expect((await server.send({ path: '/health', headers: { host: 'box.test' } })).status).toBe(200);
  expect((await server.send({ headers: { origin: 'http://other.test' } })).status).toBe(403);

  // The port is taken, so even a server that forgot to refuse would open nothing.
  const taken = ['--port', server.url.port];
  await expect(startHttpServer({ flags: [...taken, '--no-auth', '--host', '0.0.0.0'] })).rejects.toThrow(
    '--no-auth is refused',
  );
  await expect(startHttpServer({ flags: taken })).rejects.toThrow(/EADDRINUSE.*another --port/);
  await expect(startHttpServer({ flags: ['--port', 'http'] })).rejects.toThrow('is not a port');
});
