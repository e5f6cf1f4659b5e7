// Breakwater, its best peer and the bare debuggers, through the same tasks. See docs/performance.md.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError, Option, program } from 'commander';
import { Family } from './family.js';
import { measureBugs } from './measures/bugs.js';
import { measureFlood } from './measures/flood.js';
import { measureIdle } from './measures/idle.js';
import { measureMemory } from './measures/memory.js';
import { measureOverhead } from './measures/overhead.js';
import type { Run } from './measures/run.js';
import { measureScale } from './measures/scale.js';
import { measureSession } from './measures/session.js';
import { measureStart } from './measures/start.js';
import { LANGUAGES, type Language } from './programs.js';
import { describeSetup, writePage } from './report/page.js';
import { renderTables } from './report/tables.js';
import { Samples, timed } from './samples.js';
import { prepareWorkbench } from './workbench.js';

const MEASURES = {
  start: measureStart,
  session: measureSession,
  overhead: measureOverhead,
  memory: measureMemory,
  bugs: measureBugs,
  scale: measureScale,
  flood: measureFlood,
  idle: measureIdle,
};

function someOf(flags: string, description: string, all: object): Option {
  return new Option(flags, description).choices(Object.keys(all)).default(Object.keys(all), 'all');
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a positive whole number.');
  return Number(text);
}

const { measures, languages, repeats, write } = program
  .name('npm run bench --')
  .addOption(someOf('--measures <names...>', 'session is launch, step, 1,000 values and close', MEASURES))
  .addOption(someOf('--languages <names...>', 'the languages to debug', LANGUAGES))
  .option('--repeats <n>', 'rounds of the timed comparisons', count, 3)
  .option('--write', 'put the results into docs/performance.md, and draw its chart')
  .parse()
  .opts<{ measures: (keyof typeof MEASURES)[]; languages: Language[]; repeats: number; write?: true }>();

const run: Run = { bench: prepareWorkbench(), languages, repeats, samples: new Samples() };

async function cleanUp(): Promise<void> {
  await Family.endAll();
  rmSync(run.bench.folder, { recursive: true, force: true });
}

for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void cleanUp().then(() => process.exit(1)));

try {
  for (const name of measures) {
    const [ms] = await timed(() => run.samples.attempt(name, () => MEASURES[name](run)));
    console.error(`${name} took ${Math.round(ms / 1000)} s`);
  }
} finally {
  await cleanUp();
}
const results = `${describeSetup(run)}\n\n${renderTables(run.samples)}`;
console.log(results);
writeFileSync(path.join(run.bench.home, 'samples.json'), JSON.stringify(run.samples));
if (write) writePage(run, results);
process.exit(run.samples.failures.length > 0 ? 1 : 0);
