// Many debug sessions, each ended by a random fault at a random moment: `npm run soak -- [--sessions N] [--seed N]`.
import { parseArgs } from 'node:util';
import { buildFixture } from '../tests/support/lifecycle/family.js';
import { Rig } from '../tests/support/lifecycle/rig.js';
import { rowOf } from '../tests/support/lifecycle/rows.js';
import { drawPlans } from './soak/plans.js';
import { play, SOAK_ENV } from './soak/play.js';
import { growthIn, vitalsOf, type Vitals } from './soak/vitals.js';

/** The server is measured this many times, each time with no debug session open. */
const ROUNDS = 10;

const { values } = parseArgs({
  options: {
    sessions: { type: 'string', default: '1000' },
    'at-once': { type: 'string', default: '8' },
    seed: { type: 'string', default: '1' },
  },
});
const [total, atOnce, seed] = (['sessions', 'at-once', 'seed'] as const).map((name) => {
  if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number above 0`);
  return Number(values[name]);
}) as [number, number, number];

const rig = new Rig();
const misses: string[] = [];
const met = new Map<string, number>();
const began = Date.now();
process.once('SIGINT', () => void rig.dispose().finally(() => process.exit(130)));

try {
  const rows = [rowOf('python'), rowOf('javascript')];
  const plans = drawPlans(rows, total, seed);
  const host = await rig.startServer({ env: SOAK_ENV });
  // Provisions the debuggers, which no fault should interrupt.
  for (const row of rows)
    await host.call('launch', { command: `${row.command} sum`, cwd: buildFixture(row, rig.folder) });

  const history: Vitals[] = [];
  const perRound = Math.max(atOnce, Math.ceil(total / ROUNDS));
  console.log('sessions  left  slots  bystanders hit  server MB  descriptors');
  while (plans.length > 0) {
    const round = plans.splice(0, perRound);
    const lane = async (): Promise<void> => {
      for (let plan = round.shift(); plan; plan = round.shift()) {
        const { number, row, fault, moment } = plan;
        await play(rig, host, plan).then(
          (state) => met.set(state, (met.get(state) ?? 0) + 1),
          (error) => misses.push(`#${number}, ${row.title}, ${fault} at ${JSON.stringify(moment)}: ${error}`),
        );
      }
    };
    await Promise.all(Array.from({ length: atOnce }, lane));
    await rig.expectNothingBeside(host.server).catch((error) => misses.push(String(error)));

    const { used } = (await host.sessions()).capacity;
    if (used > 0) misses.push(`${used} slots are held`);
    const vitals = vitalsOf(host.server.pid);
    history.push(vitals);
    const left = rig.leftBeside(host.server).length;
    const figures = [
      total - plans.length,
      left,
      used,
      rig.disturbedBystanders().length,
      vitals.megabytes,
      vitals.descriptors,
    ];
    console.log(
      figures.map((figure, index) => String(figure).padStart([8, 4, 5, 14, 9, 11][index]!)).join('  '),
    );
    await rig.addBystander();
  }

  misses.push(...growthIn(history));
  if (host.timesLogged('leaked worker') > 0) misses.push('The log has "leaked worker"');
  host.closeStdin();
  await rig.expectNothingBeside().catch((error) => misses.push(`After the server's exit: ${error}`));
} finally {
  await rig.dispose();
}

const states = [...met].map(([state, count]) => `${count} ${state}`).join(', ');
console.log(`Seed ${seed}, ${Math.round((Date.now() - began) / 1000)} s. The faults met: ${states}.`);
console.log(misses.length === 0 ? 'No misses.' : `${misses.length} misses:\n${misses.join('\n')}`);
process.exitCode = misses.length === 0 ? 0 : 1;
