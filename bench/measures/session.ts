// The life of one debug session: launch, steps, 1,000 values and close, by each side in turn.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { allDead } from '../family.js';
import { checkValues, STEPS, writeWork, type Work } from '../programs.js';
import { Samples, timed } from '../samples.js';
import { startBreakwater } from '../sides/breakwater.js';
import { startFloor } from '../sides/floor.js';
import { startPeer } from '../sides/peer.js';
import { startRelay } from '../sides/relay.js';
import type { Side } from '../sides/side.js';
import { CpuProfile } from './profile.js';
import { Checked, rotated, type Run } from './run.js';

/** The peer's JavaScript launch sometimes waits out a timer of this length. Only its fast runs are compared. */
const PEER_TIMER_MS = 12_000;
/** A round's further launches by Breakwater and the floor, which differ by little more than a launch varies. */
const MORE_LAUNCHES = 2;

export async function measureSession({ bench, languages, repeats, samples }: Run): Promise<void> {
  const sides = [
    await startBreakwater(bench),
    await startPeer(bench),
    startFloor(bench),
    await startRelay(bench),
    await startBreakwater(bench, false),
  ];
  const discarded = new Samples();
  try {
    // Round -1 warms the caches, and is not kept.
    for (let round = -1; round < repeats; round++) {
      for (const language of languages) {
        const work = writeWork(bench.folder, language);
        for (const side of rotated(sides, round)) {
          const whole = round >= 0 && side.name !== 'no spare';
          const label = `${language}/${side.name}`;
          await samples.attempt(label, () => live(side, work, label, round < 0 ? discarded : samples, whole));
          for (
            let more = 0;
            more < MORE_LAUNCHES && whole && side.name !== 'peer' && side.name !== 'relay';
            more++
          )
            await samples.attempt(label, () => live(side, work, label, samples, false));
          if (language !== 'go' || round < 0 || side.name === 'no spare') continue;
          const edited = writeWork(bench.folder, language, { edit: randomUUID().slice(0, 8) });
          await samples.attempt(label, () => live(side, edited, `edited/${side.name}`, samples, false));
        }
      }
    }
    const fast = 'launch/javascript/peer';
    if (samples.get(fast).length === 0)
      for (const ms of samples.get('timer-runs')) samples.add(`${fast}/less its timer`, ms);
  } finally {
    await Promise.all(sides.map((side) => side.stop()));
  }
}

async function live(side: Side, work: Work, label: string, samples: Samples, whole: boolean): Promise<void> {
  await side.forkAhead?.();
  await side.family.settle();
  const launching = new CpuProfile(side.family);
  const checked = await Checked.launch(side, work);
  launching.note(samples, `launch/${label}`, checked.program);
  if (label === 'javascript/peer' && checked.launchMs >= PEER_TIMER_MS)
    samples.add('timer-runs', checked.launchMs - PEER_TIMER_MS);
  else samples.add(`launch/${label}`, checked.launchMs);
  try {
    await side.family.settle();
    if (!whole) return;
    const stepping = new CpuProfile(side.family);
    for (let step = 0; step < STEPS; step++) samples.add(`step/${label}`, await checked.step());
    stepping.note(samples, `step/${label}`, checked.program, STEPS);
    await collect(side, checked, work, label, samples);
    await side.family.settle();
  } finally {
    const ms = await close(side, checked);
    if (whole) samples.add(`close/${label}`, ms);
    await side.family.settle();
  }
}

async function collect(
  side: Side,
  { session, program }: Checked,
  work: Work,
  label: string,
  samples: Samples,
): Promise<void> {
  for (const [index, [name, way]] of Object.entries(session.ways).entries()) {
    const loop = work.loops[index];
    assert.ok(loop);
    await session.approach(loop);
    const profile = new CpuProfile(side.family);
    const [ms, values] = await timed(() => way(loop));
    profile.note(samples, `values/${label}`, program);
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
