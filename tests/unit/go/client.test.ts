import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { expect, test } from 'vitest';
import { CURRENT_SCOPE, ONE_LINE } from '../../../src/languages/go/delve/api.js';
import { DelveClient } from '../../../src/languages/go/delve/client.js';

const LOCALS = { Scope: CURRENT_SCOPE, Cfg: ONE_LINE };

/** A Delve whose one local is the number of the request that read it. */
function connect() {
  const asked: string[] = [];
  const socket = new Duplex({
    read() {},
    write(line, _, done) {
      const { id, method } = JSON.parse(String(line));
      asked.push(method.replace('RPCServer.', ''));
      this.push(`${JSON.stringify({ id, result: { Variables: [{ value: String(id) }] } })}\n`);
      done();
    },
  });
  const client = new DelveClient(socket as Socket);
  const read = async () => (await client.request('ListLocalVars', LOCALS)).Variables?.[0]?.value;
  return { asked, client, read };
}

test('what was read ahead answers one request', async () => {
  const { client, read } = connect();
  client.readAhead('ListLocalVars', LOCALS);
  expect([await read(), await read()]).toEqual(['1', '2']);
});

test('what was read ahead is stale after an assignment or a move', async () => {
  const { asked, client, read } = connect();
  client.readAhead('ListLocalVars', LOCALS);
  await client.request('Set', { Scope: CURRENT_SCOPE, Symbol: 'n', Value: '1' });
  expect(await read()).toBe('3');
  client.readAhead('ListLocalVars', LOCALS);
  await client.command({ name: 'next' });
  expect(await read()).toBe('6');
  expect(asked).toHaveLength(6);
});
