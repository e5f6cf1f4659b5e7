// Breakwater alone: steps in one debug session while the program of another prints as fast as it can.
import assert from 'node:assert/strict';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText } from '../../src/containment/platforms/procfs.js';
import type { OutputPage, Report, Sessions } from '../../src/protocol/results.js';
import { poll } from '../../src/support/deadline.js';
import { PATIENCE_MS } from '../json-lines.js';
import { writeFlood, writeWork, type Program } from '../programs.js';
import { timed } from '../samples.js';
import { startBreakwater } from '../sides/breakwater.js';
import type { McpServer } from '../sides/mcp-server.js';
import { Checked, using, type Run } from './run.js';

const STEPS = 20;
/** Spreads the steps, so that they meet a second of the flood rather than an instant of it. */
const GAP_MS = 25;

export async function measureFlood({ bench, languages, samples }: Run): Promise<void> {
  for (const language of languages) {
    await using(await startBreakwater(bench), (side) =>
      samples.attempt(`flood/${language}`, async () => {
        const stepper = await Checked.launch(side, writeWork(bench.folder, language, { steps: STEPS * 4 }));
        const steps = async (key: string, count: number): Promise<void> => {
          for (let step = 0; step < count; step++)
            samples.add(key, await sleep(GAP_MS).then(() => stepper.step()));
        };
        await side.family.settle();
        await steps(`quiet/${language}`, STEPS);

        const { session, written } = await startFlood(side.server, writeFlood(bench.folder, language));
        const before = written();
        const [ms] = await timed(() => steps(`flooded/${language}`, STEPS * 2));
        const rate = (written() - before) / 1000 / ms;
        assert.ok(rate > 0, 'the flood had stopped');
        samples.add(`flood-rate/${language}`, rate);

        await side.server.call('close', { session });
        await side.family.settle();
        await steps(`quiet/${language}`, STEPS);
      }),
    );
  }
}

async function startFlood(
  server: McpServer,
  { command, file }: Program,
): Promise<{ session: string; written: () => number }> {
  const call = async <Result>(tool: string, args: object): Promise<Result> =>
    (await server.call(tool, args)).structured as Result;
  const { session } = await call<Report>('launch', { command, cwd: path.dirname(file), timeout_ms: 500 });
  await poll(async () => (await call<OutputPage>('output', { session, tail: 1 })).output || undefined, {
    timeoutMs: PATIENCE_MS,
    intervalMs: 100,
  });
  const { sessions } = await call<Sessions>('sessions', {});
  const pid = sessions.find((each) => each.session === session)?.pids.program;
  return { session, written: () => Number(/^wchar: (\d+)/m.exec(readText(`/proc/${pid}/io`) ?? '')?.[1]) };
}
