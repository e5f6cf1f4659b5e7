import { expect, test, vi } from 'vitest';
import type { McpOptions } from '../../../src/mcp/handlers.js';
import { Shortcut } from '../../../src/mcp/stdio/shortcut.js';
import { silentLogger } from '../../../src/support/logger.js';
import { HELLO } from '../../support/wire.js';

const INITIALIZE = { id: 0, method: 'initialize', params: HELLO };
const ENVELOPE = { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' };
const call = (more: object = {}) => ({ id: 1, method: 'tools/call', params: { name: 'none', ...more } });

function open(...earlier: object[]) {
  const sent: object[] = [];
  const options = { log: silentLogger } as McpOptions;
  const shortcut = new Shortcut(options, (message) => void sent.push(message), vi.fn());
  const take = (message: object) => shortcut.take({ jsonrpc: '2.0', ...message });
  earlier.forEach(take);
  return { take, sent, shortcut };
}

test.for([
  { method: 'notifications/initialized' },
  { id: 1, method: 'tools/list' },
  call(),
  call({ arguments: {}, _meta: { progressToken: 'p', 'host/toolUse': 1 } }),
])('takes %j', (message) => {
  expect(open(INITIALIZE).take(message)).toBe(true);
});

test.for([
  INITIALIZE,
  { id: 1, method: 'ping' },
  { id: 1, result: {} },
  { method: 'notifications/cancelled', params: { requestId: 7 } },
  { id: 1, method: 'tools/list', params: { cursor: 'next' } },
  { ...call(), id: null },
  { ...call(), id: undefined },
  { ...call(), jsonrpc: '1.0' },
  call({ task: {} }),
  call({ _meta: ENVELOPE }),
  call({ _meta: { progressToken: {} } }),
])('leaves %j to the SDK', (message) => {
  const { take, sent } = open(INITIALIZE);
  expect([take(message), sent.length]).toEqual([false, 1]);
});

test.for([
  { id: 0, method: 'server/discover', params: { _meta: ENVELOPE } },
  { ...INITIALIZE, params: { ...HELLO, _meta: ENVELOPE } },
  { ...INITIALIZE, params: { ...HELLO, clientInfo: {} } },
])('takes nothing of a connection that opens with %j', (first) => {
  const { take } = open();
  expect([first, INITIALIZE, call()].map(take)).toEqual([false, false, false]);
});

test('a call that the end of the connection overtakes gets no answer', async () => {
  const { take, sent, shortcut } = open(INITIALIZE, call());
  shortcut.close();
  take({ ...call(), id: 2 });
  await expect.poll(() => sent).toMatchObject([{ id: 0 }, { id: 2 }]);
});
