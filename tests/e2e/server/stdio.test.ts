// Over stdio, the shortcut and the SDK serve the same messages. No client may be able to tell which did.
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { revisions } from '../../../src/mcp/listing.data.js';
import { PATIENT_MS, project } from '../../support/server.js';
import { HELLO, openWire } from '../../support/wire.js';

const PROGRAM = { 'a.js': 'const n = 6 * 7;\nconsole.log(n);\nsetInterval(() => {}, 1000);\n' };
const LAUNCH = { command: 'node a.js', breakpoints: ['a.js:2'], timeout_ms: PATIENT_MS };
const WAYS = ['shortcut', 'SDK'] as const;

const call = (id: unknown, name: unknown, given?: unknown, more?: object) => ({
  id,
  method: 'tools/call',
  params: { name, arguments: given, ...more },
});

async function connect(way: (typeof WAYS)[number], hello: object = {}, cwd?: string) {
  const wire = openWire(['--structured'], cwd);
  // A connection that opens with anything but `initialize` is all the SDK's.
  if (way === 'SDK') await wire.ask({ id: 'first', method: 'ping' });
  const greeting = await wire.ask({ id: 0, method: 'initialize', params: { ...HELLO, ...hello } });
  wire.tell({ method: 'notifications/initialized' });
  return { ...wire, greeting };
}

test.for([...revisions, '1999-01-01'])('both greet a client of %s alike', async (protocolVersion) => {
  const [ours, sdk] = await Promise.all(WAYS.map((way) => connect(way, { protocolVersion })));
  expect(ours!.greeting.result.serverInfo.name).toBe('breakwater');
  expect(ours!.greeting).toEqual(sdk!.greeting);
});

test('both give the same answers to good and bad requests', async () => {
  const cwd = project(PROGRAM);
  const [ours, sdk] = await Promise.all(WAYS.map((way) => connect(way, {}, cwd)));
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
  for (const [request, words] of requests) {
    const [answer, expected] = await Promise.all([ours!.ask(request), sdk!.ask(request)]);
    expect(JSON.stringify(answer)).toContain(words);
    expect(answer).toEqual(expected);
  }
});

describe.for(WAYS)('through the %s', (way) => {
  test('a waiting call shows progress, and once cancelled gets no answer', async () => {
    const { ask, tell } = await connect(way, {}, project(PROGRAM));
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
    const { ask } = await connect(way, { capabilities: { roots: {} } });
    const { id, method } = await ask(call(1, 'launch', LAUNCH));
    expect(method).toBe('roots/list');
    const roots = [{ uri: pathToFileURL(project(PROGRAM)).href }];
    expect(JSON.stringify(await ask({ id, result: { roots } }))).toContain('n=42');
  });
});

test('a line that is no message is logged, and those around it are answered', async () => {
  const { write, next, warnings } = await connect('shortcut');
  const long = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping', params: { a: 'x'.repeat(11e6) } });
  write(`{"jsonrpc":\n\n[]\n${long}\r\n`);
  expect(await next()).toEqual({ jsonrpc: '2.0', id: 1, result: {} });
  await expect.poll(warnings).toMatch(/no JSON.*\n.*no JSON-RPC message/);
});

test('capabilities that the SDK cannot read are logged, and cost the client only its roots', async () => {
  const { ask, warnings } = await connect('shortcut', { capabilities: { roots: 5 } }, project(PROGRAM));
  expect(JSON.stringify(await ask(call(1, 'launch', LAUNCH)))).toContain('n=42');
  await expect.poll(warnings).toContain("the client's capabilities are ignored");
});
