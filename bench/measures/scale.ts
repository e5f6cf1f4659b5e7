// Breakwater alone: how a step's time and the memory grow with the number of debug sessions.
import { availableParallelism } from 'node:os';
import { STEPS, writeWork } from '../programs.js';
import { startBreakwater } from '../sides/breakwater.js';
import { memoryOf } from './memory.js';
import { launchMany, using, type Checked, type Run } from './run.js';

export const SESSION_COUNTS = [1, 8, 32];

export async function measureScale({ bench, languages, samples }: Run): Promise<void> {
  for (const language of languages) {
    const work = writeWork(bench.folder, language, { steps: STEPS * SESSION_COUNTS.length });
    await using(await startBreakwater(bench), (side) =>
      samples.attempt(`scale/${language}`, async () => {
        const open: Checked[] = [];
        for (const count of SESSION_COUNTS) {
          open.push(...(await launchMany(side, work, count - open.length, availableParallelism() + 1)));
          samples.add(`scale-memory/${language}/${count}`, (await memoryOf(side, open)).tools);
          for (let step = 0; step < STEPS; step++)
            for (const each of open) samples.add(`scale-step/${language}/${count}`, await each.step());
        }
      }),
    );
  }
}
