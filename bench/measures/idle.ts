// The CPU time of a server with no debug session, with every process that it keeps.
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMs } from '../family.js';
import { startBreakwater } from '../sides/breakwater.js';
import { startPeer } from '../sides/peer.js';
import { using, type Run } from './run.js';

export const IDLE_SECONDS = 10;
/** V8 tidies its heap 8 and 16 s after a start. That belongs to starting. */
const LEAD_IN_MS = 20_000;

export async function measureIdle({ bench, samples }: Run): Promise<void> {
  const sides = [await startBreakwater(bench), await startPeer(bench)];
  await Promise.all(
    sides.map((side) =>
      using(side, async () => {
        await sleep(LEAD_IN_MS);
        const members = side.family.members();
        const before = cpuMs(members);
        await sleep(IDLE_SECONDS * 1000);
        samples.add(`idle/${side.name}`, cpuMs(members) - before);
      }),
    ),
  );
}
