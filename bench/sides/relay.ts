// The floor's own code, run where Breakwater's design puts it: in a forked worker, behind an MCP server.
import path from 'node:path';
import { bundleAlone } from '../../scripts/bundling.js';
import type { Order } from '../relay/messages.js';
import type { Workbench } from '../workbench.js';
import { McpServer } from './mcp-server.js';
import type { Side, View } from './side.js';

const folderOf = ({ folder }: Workbench): string => path.join(folder, 'relay');

export async function buildRelay(bench: Workbench): Promise<void> {
  for (const name of ['start', 'server', 'worker'])
    await bundleAlone(`bench/relay/${name}.ts`, path.join(folderOf(bench), `${name}.cjs`));
}

export function spawnRelay(bench: Workbench): McpServer {
  return new McpServer(bench, [path.join(folderOf(bench), 'start.cjs'), 'stdio']);
}

export async function startRelay(bench: Workbench): Promise<Side> {
  const server = spawnRelay(bench);
  const place = { node: bench.node, root: bench.root, folder: bench.folder };
  const ask = async <Result>(worker: number, order: Order): Promise<Result> =>
    JSON.parse((await server.call('relay', { worker, order })).text) as Result;
  let next = 0;
  await server.listTools();
  return {
    name: 'relay',
    family: server.family,
    async launch(work) {
      const worker = next++;
      return {
        firstStop: await ask<View>(worker, { task: 'launch', work, place }),
        step: () => ask(worker, { task: 'step' }),
        approach: (loop) => ask(worker, { task: 'approach', loop }),
        ways: { floor: (loop) => ask(worker, { task: 'values', loop }) },
        close: () => ask(worker, { task: 'close' }),
      };
    },
    forkAhead: () => ask(next, { task: 'ping' }),
    sessionProcesses: () => server.family.members().filter(({ pid }) => pid !== server.pid),
    stop: () => server.stop(),
  };
}
