// PSS with 8 paused debug sessions. One side runs at a time, so that the two share no pages.
import { pssMb } from '../family.js';
import { writeWork } from '../programs.js';
import { startBreakwater } from '../sides/breakwater.js';
import { startPeer } from '../sides/peer.js';
import type { Side } from '../sides/side.js';
import { launchMany, using, type Checked, type Run } from './run.js';

const SESSIONS = 8;

/** All that the side started, the server and any spare worker included. */
async function memoryOf(side: Side, open: Checked[]): Promise<{ tools: number; all: number }> {
  await side.family.settle();
  const members = side.family.members();
  const programs = new Set(open.map(({ program }) => program));
  return { tools: pssMb(members.filter(({ pid }) => !programs.has(pid))), all: pssMb(members) };
}

export async function measureMemory({ bench, languages, samples }: Run): Promise<void> {
  for (const language of languages) {
    const work = writeWork(bench.folder, language);
    for (const start of [startBreakwater, startPeer]) {
      await using(await start(bench), (side) =>
        samples.attempt(`memory/${language}/${side.name}`, async () => {
          const open = await launchMany(side, work, SESSIONS, SESSIONS / 2);
          await Promise.all(open.map((each) => each.step()));
          const { tools, all } = await memoryOf(side, open);
          samples.add(`memory/${language}/${side.name}`, tools);
          samples.add(`whole-memory/${language}/${side.name}`, all);
        }),
      );
    }
  }
}
