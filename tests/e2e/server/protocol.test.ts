import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Client as ModernClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { BIN, serverEnv } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { PATIENT_MS, project, startServer, toolsOf } from '../../support/server.js';
import { HELLO, openWire } from '../../support/wire.js';

const server = { command: process.execPath, args: [BIN], env: serverEnv() };
const PROGRAM = { 'a.js': 'const n = 6 * 7;\nconsole.log(n);\n' };
const LAUNCH = { command: 'node a.js', breakpoints: ['a.js:2'], timeout_ms: PATIENT_MS };

test('replies are text alone unless --structured is given, and the text is the same', async () => {
  const cwd = project(PROGRAM);
  const [plain, structured] = [await startServer({ flags: [] }), await startServer()];
  expect((await plain.client.listTools()).tools.filter((tool) => tool.outputSchema)).toEqual([]);
  expect((await structured.client.listTools()).tools.filter((tool) => !tool.outputSchema)).toEqual([]);
  const [bare, full] = [
    await plain.call('launch', { ...LAUNCH, cwd }),
    await structured.call('launch', { ...LAUNCH, cwd }),
  ];
  expect([bare.data, full.data.state]).toEqual([undefined, 'paused']);
  expect(bare.text).toBe(full.text);
});

test('a client on the newest revision debugs a program', async () => {
  const client = new ModernClient(
    { name: 'tests', version: '0' },
    { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  );
  onTestFinished(() => client.close());
  await client.connect(new ModernTransport(server));
  const stop = await client.callTool(
    { name: 'launch', arguments: { ...LAUNCH, cwd: project(PROGRAM) } },
    { timeout: PATIENT_MS },
  );
  expect(stop.content).toMatchObject([{ text: expect.stringContaining('n=42') }]);
  const end = await client.callTool({ name: 'control', arguments: { timeout_ms: PATIENT_MS } });
  expect(end.content).toMatchObject([{ text: expect.stringContaining('s1 exited 0') }]);
});

test('server/discover and then initialize are both answered on one connection', async () => {
  const wire = openWire();
  const request = async (id: number, method: string, params: object) =>
    (await wire.ask({ id, method, params })).result;
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  expect((await request(1, 'server/discover', { _meta })).supportedVersions).toContain('2026-07-28');
  expect(await request(2, 'initialize', { ...HELLO, protocolVersion: '2024-11-05' })).toMatchObject({
    protocolVersion: '2024-11-05',
    instructions: expect.any(String),
  });
  expect((await request(3, 'tools/list', {})).tools).toHaveLength(12);
});

test("cwd defaults to the client's first root", async () => {
  const client = new Client({ name: 'tests', version: '0' }, { capabilities: { roots: {} } });
  const roots = [{ uri: pathToFileURL(project(PROGRAM)).href }];
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport(server));
  expect((await toolsOf(client).call('launch', LAUNCH)).text).toContain('n=42');
});

test('a root of WSL is read, a foreign one is refused with the way out, and an absolute cwd asks for none', async () => {
  needs('linux');
  const client = new Client({ name: 'tests', version: '0' }, { capabilities: { roots: {} } });
  const cwd = project(PROGRAM);
  const uris = [`file://wsl.localhost/Debian${cwd}`, 'file://elsewhere/share', 'file:///unasked'];
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: uris.shift()! }] }));
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport(server));
  const { call, attempt } = toolsOf(client);
  expect((await call('launch', LAUNCH)).text).toContain('n=42');
  expect((await attempt('launch', LAUNCH)).text).toMatch(/elsewhere.*Give cwd/);
  expect((await call('launch', { ...LAUNCH, cwd })).text).toContain('n=42');
  expect(uris).toEqual(['file:///unasked']);
});

test('ps explains a worker, which leads its own OS session and runs none of NODE_OPTIONS', async () => {
  needs('linux');
  const { call, pid } = await startServer({ env: { NODE_OPTIONS: '--stack-trace-limit=33' } });
  const stop = await call('launch', { ...LAUNCH, cwd: project(PROGRAM), show: ['Error.stackTraceLimit'] });
  expect(stop.data.show![0]!.value).toBe('33');
  const { worker } = (await call<Sessions>('sessions')).data.sessions[0]!.pids;
  const read = (name: string) => readFileSync(`/proc/${worker}/${name}`, 'utf8');
  expect(read('cmdline')).toContain(`--breakwater-worker=w1\0--breakwater-server=${pid}\0`);
  expect(read('stat').split(') ')[1]!.split(' ')[3]).toBe(String(worker));
  expect(read('environ')).not.toContain('NODE_OPTIONS');
});
