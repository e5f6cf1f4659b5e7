import { once } from 'node:events';
import net from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { listeningPorts } from '../../../src/containment/ports.js';
import { startChild } from '../../support/children.js';

it("lists a pid's own listeners, and neither its connections nor another's listeners", async () => {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as net.AddressInfo;
  const client = net.connect(port, '127.0.0.1');
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  await once(client, 'connect');

  expect(await listeningPorts(process.pid)).toEqual([{ host: '127.0.0.1', port }]);
  expect(await listeningPorts(startChild('sleep', ['600']).pid)).toEqual([]);
});
