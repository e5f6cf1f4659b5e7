// The messages themselves, over stdio.
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { BIN, serverEnv } from '../../support/environment.js';
import { PATIENT_MS, project } from '../../support/server.js';
import { HELLO, openWire } from '../../support/wire.js';

const PROGRAM = { 'a.js': 'const n = 6 * 7;\nconsole.log(n);\nsetInterval(() => {}, 1000);\n' };
const LAUNCH = { command: 'node a.js', breakpoints: ['a.js:2'], timeout_ms: PATIENT_MS };

const call = (id: unknown, name: unknown, given?: unknown, more?: object) => ({
  id,
  method: 'tools/call',
  params: { name, arguments: given, ...more },
});

const ping = (id: unknown, more?: object) => ({ jsonrpc: '2.0', id, method: 'ping', ...more });
const pong = (id: unknown) => ({ jsonrpc: '2.0', id, result: {} });
const refusal = (id: unknown, code: number) => ({
  jsonrpc: '2.0',
  id,
  error: { code, message: expect.any(String) },
});

async function connect(hello: object = {}, cwd?: string) {
  const wire = openWire(['--structured'], cwd);
  const greeting = await wire.ask({ id: 0, method: 'initialize', params: { ...HELLO, ...hello } });
  wire.tell({ method: 'notifications/initialized' });
  const send = (line: unknown) => wire.write(`${typeof line === 'string' ? line : JSON.stringify(line)}\n`);
  return { ...wire, greeting, send };
}

test.for([...SUPPORTED_PROTOCOL_VERSIONS, '1999-01-01'])(
  'a client of %s is greeted',
  async (protocolVersion) => {
    const { result } = (await connect({ protocolVersion })).greeting;
    expect(result.serverInfo.name).toBe('breakwater');
    expect(result.protocolVersion).toBe(
      protocolVersion === '1999-01-01' ? SUPPORTED_PROTOCOL_VERSIONS[0] : protocolVersion,
    );
  },
);

test('good and bad requests get their answers', async () => {
  const { ask } = await connect({}, project(PROGRAM));
  const requests: [object, string][] = [
    [{ id: 1, method: 'tools/list' }, 'outputSchema'],
    [{ id: 2, method: 'tools/list', params: { cursor: 5 } }, '"error"'],
    [call('three', 'launch', LAUNCH, { _meta: { 'host/toolUse': 'x' } }), 'n=42'],
    [call(0, 'inspect'), 'n = 42'],
    [call(5, 'evaluate', { expressions: ['"é\\u2028".length'] }), '= 2'],
    [call(6, 'lunch', {}), 'There is no tool'],
    [call(7, 'control', { action: 'leap' }), '"isError":true'],
    [call(8, 5), '"error"'],
    [call(9, 'inspect', []), '"error"'],
    [call(10, 'inspect', null), '"error"'],
    [{ id: 11, method: 'resources/list' }, 'sessions/s1/output'],
    [{ id: 12, method: 'no/such' }, 'Method not found'],
    [call(13, 'close'), 's1 closed'],
  ];
  for (const [request, words] of requests) expect(JSON.stringify(await ask(request))).toContain(words);
});

test('a waiting call shows progress, and once cancelled gets no answer', async () => {
  const { ask, tell } = await connect({}, project(PROGRAM));
  await ask(call(1, 'launch', LAUNCH));
  expect(
    await ask(call(2, 'control', { timeout_ms: 2 * PATIENT_MS }, { _meta: { progressToken: 0 } })),
  ).toEqual({
    jsonrpc: '2.0',
    method: 'notifications/progress',
    params: { progressToken: 0, progress: 1, message: 's1 running' },
  });
  tell({ method: 'notifications/cancelled', params: { requestId: 2 } });
  // It queues behind the cancelled call, whose answer would come first.
  expect(await ask(call(3, 'control', { action: 'wait', timeout_ms: 0 }))).toMatchObject({ id: 3 });
});

test("a launch that is the first call asks for the client's roots", async () => {
  const { ask } = await connect({ capabilities: { roots: {} } });
  const { id, method } = await ask(call(1, 'launch', LAUNCH));
  expect(method).toBe('roots/list');
  const roots = [{ uri: pathToFileURL(project(PROGRAM)).href }];
  expect(JSON.stringify(await ask({ id, result: { roots } }))).toContain('n=42');
});

test('a line that is no request gets the error of JSON-RPC, and the connection goes on', async () => {
  const { send, next } = await connect();
  const lines: [unknown, object][] = [
    ['{"jsonrpc":', refusal(null, -32700)],
    [ping(1, { params: null }), refusal(1, -32600)],
    [ping('b', { jsonrpc: '1.0' }), refusal('b', -32600)],
    [ping(null), refusal(null, -32600)],
    ['7', refusal(null, -32600)],
    [[ping(2)], refusal(null, -32600)],
    // Neither an empty line nor a malformed response is answered.
    [
      `\n{"id": 9, "result": null}\n${JSON.stringify(ping(3, { params: { a: 'x'.repeat(11e6) } }))}\r`,
      pong(3),
    ],
  ];
  for (const [line, answer] of lines) {
    send(line);
    expect(await next()).toEqual(answer);
  }
});

test('a line past the limit is refused before it has ended, and the next one is read', async () => {
  const { write, send, next } = await connect();
  write('é'.repeat(9e6));
  expect(await next()).toMatchObject({
    id: null,
    error: { code: -32600, message: expect.stringContaining('16 MB') },
  });
  send(`the rest\n${JSON.stringify(ping(1))}`);
  expect(await next()).toEqual(pong(1));
});

test('under 2025-03-26, a batch is answered by one list', async () => {
  const { send, next } = await connect({ protocolVersion: '2025-03-26' }, project(PROGRAM));
  const notice = (method: string, params?: object) => ({
    jsonrpc: '2.0',
    method: `notifications/${method}`,
    params,
  });
  send([notice('initialized')]);
  send([ping(1), notice('initialized'), 5, ping(2)]);
  expect(await next()).toEqual([refusal(null, -32600), pong(1), pong(2)]);
  send([]);
  expect(await next()).toEqual(refusal(null, -32600));
  send([{ jsonrpc: '2.0', ...call(3, 'launch', { ...LAUNCH, breakpoints: [] }) }, ping(4)]);
  send(notice('cancelled', { requestId: 3 }));
  expect(await next()).toEqual([pong(4)]);
});

test('requests that are piped in, with the end of input right behind them, are answered', () => {
  const requests = [
    { ...ping(1), method: 'initialize', params: HELLO },
    { ...ping(2), method: 'tools/list' },
  ];
  const input = requests.map((request) => `${JSON.stringify(request)}\n`).join('');
  const lines = execFileSync(process.execPath, [BIN], { input, env: serverEnv(), encoding: 'utf8' })
    .trim()
    .split('\n');
  expect(lines.map((line) => JSON.parse(line).id)).toEqual([1, 2]);
});

test('calls that are sent together take effect in their order', async () => {
  const echo = {
    'a.js':
      'const n = 1;\nconsole.log(n);\nprocess.stdin.once("data", (text) => {\n  process.exit(Number(text));\n});',
  };
  const { ask, tell, next } = await connect({}, project(echo));
  const together = async (...calls: [string, object][]) => {
    calls.forEach(([name, given], id) => tell(call(id, name, given)));
    const texts: string[] = [];
    for (let left = calls.length; left > 0; left--) {
      const { id, result } = await next();
      texts[id] = result.content[0].text;
    }
    return texts;
  };
  await ask(call(1, 'launch', LAUNCH));
  const restart = { action: 'restart', breakpoints: ['a.js:2'], timeout_ms: PATIENT_MS };
  expect(
    await together(['control', restart], ['output', { input: '7' }], ['control', { timeout_ms: PATIENT_MS }]),
  ).toEqual(['s1 paused', 'Sent to stdin', 's1 exited 7'].map((words) => expect.stringContaining(words)));
  expect((await together(['launch', LAUNCH], ['close', { session: 'all' }]))[1]).toContain('s2 closed');
});
