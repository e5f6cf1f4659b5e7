// Breakwater's processes with none of its work: the MCP SDK, with one tool that passes its argument to a worker.
import { fork, type ChildProcess } from 'node:child_process';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Order, Outcome } from './messages.js';

const workers = new Map<number, ChildProcess>();

function ask(number: number, order: Order): Promise<Outcome> {
  const worker = workers.get(number) ?? fork(process.argv[1] ?? '', ['--relay-worker']);
  workers.set(number, worker);
  worker.send(order);
  return new Promise((resolve) => worker.once('message', resolve));
}

serveStdio(() => {
  const server = new Server({ name: 'relay', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({
    tools: [{ name: 'relay', inputSchema: { type: 'object' as const } }],
  }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const { worker, order } = params.arguments as { worker: number; order: Order };
    const { result, error } = await ask(worker, order);
    return { content: [{ type: 'text', text: error ?? JSON.stringify(result ?? null) }], isError: !!error };
  });
  return server;
});
process.on('SIGTERM', () => process.exit(0));
