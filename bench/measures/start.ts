// From spawning a server to its answer to `tools/list`, and that answer's size.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { timed } from '../samples.js';
import { spawnBreakwater } from '../sides/breakwater.js';
import { refuseStrangers, spawnPeer } from '../sides/peer.js';
import { rotated, type Run } from './run.js';

/** Of each server in a round. With fewer, a few busy seconds on the machine decide the median. */
const STARTS = 4;
const SERVERS = [
  { name: 'breakwater', spawn: spawnBreakwater, tool: 'launch' },
  { name: 'peer', spawn: spawnPeer, tool: 'start_debugging' },
];

export async function measureStart({ bench, repeats, samples }: Run): Promise<void> {
  const empty = path.join(bench.folder, 'empty.cjs');
  writeFileSync(empty, '');
  // Round -1 warms the caches, and is not kept.
  for (let round = -1; round < repeats * STARTS; round++) {
    for (const { name, spawn, tool } of rotated(SERVERS, round)) {
      refuseStrangers();
      const [ms, { server, listing }] = await timed(async () => {
        const server = spawn(bench);
        return { server, listing: await server.listTools() };
      });
      await server.family.settle();
      await server.stop();
      assert.ok(listing.tools.some((each) => each.name === tool));
      if (round < 0) samples.add(`listing/${name}`, Buffer.byteLength(JSON.stringify(listing)));
      else samples.add(`start/${name}`, ms);
    }
    const [bare] = await timed(async () => execFileSync(bench.node, [empty], { env: bench.env }));
    if (round >= 0) samples.add('start/floor', bare);
  }
}
