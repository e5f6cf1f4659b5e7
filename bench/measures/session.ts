// The life of one debug session: launch, steps, 1,000 values and close, by each side in turn.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { allDead } from '../family.js';
import { checkValues, STEPS, writeWork, type Work } from '../programs.js';
import { Samples, timed } from '../samples.js';
import { startBreakwater } from '../sides/breakwater.js';
import { startFloor } from '../sides/floor.js';
import { PEER_TIMER_MS, startPeer } from '../sides/peer.js';
import type { Side } from '../sides/side.js';
import { Checked, rotated, type Run } from './run.js';

/** How far a debug session is played. */
type Extent = 'launch' | 'steps' | 'all';

export async function measureSession({ bench, languages, repeats, samples }: Run): Promise<void> {
  const sides = [
    await startBreakwater(bench),
    await startPeer(bench),
    startFloor(bench),
    await startBreakwater(bench, false),
  ];
  const rivals = sides.filter(({ name }) => name !== 'peer' && name !== 'no spare');
  const discarded = new Samples();
  try {
    // Round -1 warms the caches, and is not kept.
    for (let round = -1; round < repeats; round++) {
      for (const language of languages) {
        const work = writeWork(bench.folder, language);
        const play = async (side: Side, extent: Extent): Promise<void> => {
          const label = `${language}/${side.name}`;
          await samples.attempt(label, () =>
            live(side, work, label, round < 0 ? discarded : samples, extent),
          );
        };
        const playEdited = async (side: Side): Promise<void> => {
          if (language !== 'go' || side.name === 'no spare') return;
          const edited = writeWork(bench.folder, language, { edit: randomUUID().slice(0, 8) });
          const label = `edited/${side.name}`;
          await samples.attempt(label, () => live(side, edited, label, samples, 'launch'));
        };
        for (const side of rotated(sides, round))
          await play(side, round < 0 || side.name === 'no spare' ? 'launch' : 'all');
        if (round < 0) continue;
        for (const side of rotated(sides, round)) await playEdited(side);
        // Breakwater and the floor differ by less than the machine drifts, so each takes another turn, back to back.
        for (const side of rotated(rivals, round)) await play(side, 'steps');
      }
    }
    const fast = 'launch/javascript/peer';
    if (samples.get(fast).length === 0)
      for (const ms of samples.get('timer-runs')) samples.add(`${fast}/less its timer`, ms);
  } finally {
    await Promise.all(sides.map((side) => side.stop()));
  }
}

async function live(side: Side, work: Work, label: string, samples: Samples, extent: Extent): Promise<void> {
  await side.family.settle();
  const checked = await Checked.launch(side, work);
  if (label === 'javascript/peer' && checked.launchMs >= PEER_TIMER_MS)
    samples.add('timer-runs', checked.launchMs - PEER_TIMER_MS);
  else samples.add(`launch/${label}`, checked.launchMs);
  try {
    await side.family.settle();
    if (extent === 'launch') return;
    for (let step = 0; step < STEPS; step++) samples.add(`step/${label}`, await checked.step());
    if (extent === 'steps') return;
    await collect(side, checked, work, label, samples);
    await side.family.settle();
  } finally {
    const ms = await close(side, checked);
    if (extent === 'all') samples.add(`close/${label}`, ms);
    await side.family.settle();
  }
}

async function collect(
  side: Side,
  { session }: Checked,
  work: Work,
  label: string,
  samples: Samples,
): Promise<void> {
  for (const [index, [name, way]] of Object.entries(session.ways).entries()) {
    const loop = work.loops[index];
    assert.ok(loop);
    await session.approach(loop);
    const [ms, values] = await timed(() => way(loop));
    checkValues(values);
    samples.add(`values/${label}/${name}`, ms);
  }
}

/** Until the last process is dead, whether the reply comes before that or after. */
async function close(side: Side, { session, program }: Checked): Promise<number> {
  const processes = side.sessionProcesses(program);
  assert.ok(processes.some(({ pid }) => pid === program));
  const [[ms]] = await Promise.all([timed(() => allDead(processes)), session.close()]);
  return ms;
}
