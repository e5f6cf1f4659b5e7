// How much a debugger slows a program that never stops, by the time that the program reports for its own work.
import { TIMED_OUT } from '../../src/support/deadline.js';
import type { OverheadCase, OverheadLanguage } from '../overhead/case.js';
import { javascriptCases } from '../overhead/javascript.js';
import { goCases, javaCases, rubyCases } from '../overhead/loops.js';
import { pythonCases } from '../overhead/python.js';
import { runAlone, runUnderBreakwater, runUnderPeer, type Timing } from '../overhead/runs.js';
import { overheadCells, type OverheadRow, type OverheadSide } from '../report/overhead.js';
import { startBreakwater } from '../sides/breakwater.js';
import { startPeer } from '../sides/peer.js';
import type { Workbench } from '../workbench.js';
import { rotated, using, type Run } from './run.js';

export const OVERHEAD_CASES: Record<OverheadLanguage, (bench: Workbench) => OverheadCase[]> = {
  python: pythonCases,
  javascript: javascriptCases,
  go: goCases,
  java: javaCases,
  ruby: rubyCases,
};

/** Short runs vary most, so a row goes on to more rounds until it has had this long for each that was asked for. */
const LEAST_MS_A_ROUND = 2000;

type Sides = [OverheadSide, () => Promise<Timing>][];

export async function measureOverhead(run: Run): Promise<void> {
  const { bench, overhead } = run;
  const cases: OverheadCase[] = [];
  for (const language of overhead.languages)
    await overhead.samples.attempt(language, async () => void cases.push(...OVERHEAD_CASES[language](bench)));

  await using(await startBreakwater(bench), async (ours) => {
    for (const each of cases.filter(({ title }) => title.includes(overhead.titlePart))) {
      const row: OverheadRow = { of: each, times: {}, gaveUp: {} };
      overhead.rows.push(row);
      const sides: Sides = [
        ['plain', () => runAlone(bench, each, each.argv)],
        ['breakwater', () => ours.family.settle().then(() => runUnderBreakwater(ours.server, each))],
      ];
      const { floor } = each;
      if (floor) sides.push(['floor', () => runAlone(bench, each, floor)]);

      // Fills the runtime's caches of compiled code.
      await play(run, { ...row, times: {} }, sides.slice(0, 1));
      const end = Date.now() + run.repeats * LEAST_MS_A_ROUND;
      const wantsMore = (): boolean => Date.now() < end && Object.keys(row.gaveUp).length === 0;
      for (let round = 0; round < run.repeats || wantsMore(); round++)
        await play(run, row, rotated(sides, round));
      // Once, since its runs are long. It starts anew, so that one run that goes wrong costs no other.
      if (!each.noPeer) await play(run, row, [['peer', () => runUnderNewPeer(bench, each)]]);
      console.error(overheadCells(row).join(' | '));
    }
  });
}

/** A side that has failed, or has run into the cap, gets no other turn in that row. */
async function play({ overhead }: Run, { of, times, gaveUp }: OverheadRow, sides: Sides): Promise<void> {
  for (const [side, run] of sides) {
    if (gaveUp[side]) continue;
    const worked = await overhead.samples.attempt(`${of.title}, ${side}`, async () => {
      const timing = await run();
      if (timing === TIMED_OUT) gaveUp[side] = 'cap';
      else (times[side] ??= []).push(timing);
    });
    if (!worked) gaveUp[side] = 'failure';
  }
}

async function runUnderNewPeer(bench: Workbench, each: OverheadCase): Promise<Timing> {
  return using(await startPeer(bench), ({ server }) => runUnderPeer(server, each));
}
