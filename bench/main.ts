// Breakwater, its best peer and the bare debuggers, through the same tasks. See docs/performance.md.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError, Option, program } from 'commander';
import { Family } from './family.js';
import { measureBugs } from './measures/bugs.js';
import { measureMemory } from './measures/memory.js';
import { measureOverhead, OVERHEAD_CASES } from './measures/overhead.js';
import type { Run } from './measures/run.js';
import { measureSession } from './measures/session.js';
import { measureStart } from './measures/start.js';
import type { OverheadLanguage } from './overhead/case.js';
import { LANGUAGES, type Language } from './programs.js';
import { reportComparisons, reportOverhead } from './report/page.js';
import { Samples, timed } from './samples.js';
import { prepareWorkbench } from './workbench.js';

const MEASURES = {
  start: measureStart,
  session: measureSession,
  overhead: measureOverhead,
  memory: measureMemory,
  bugs: measureBugs,
};

function someOf(flags: string, description: string, all: object): Option {
  return new Option(flags, description).choices(Object.keys(all)).default(Object.keys(all), 'all');
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a positive whole number.');
  return Number(text);
}

const { measures, languages, rows, repeats, write } = program
  .name('npm run bench --')
  .addOption(someOf('--measures <names...>', 'session is launch, step, 1,000 values and close', MEASURES))
  .addOption(someOf('--languages <names...>', 'only overhead has java and ruby', OVERHEAD_CASES))
  .option('--rows <text>', 'of overhead, only the rows whose title holds this', '')
  .option('--repeats <n>', 'rounds of the timed comparisons', count, 3)
  .option('--write', 'replace the tables of these measures in docs/performance.md')
  .parse()
  .opts<{
    measures: (keyof typeof MEASURES)[];
    languages: OverheadLanguage[];
    rows: string;
    repeats: number;
    write?: true;
  }>();

// A table is rewritten whole, so a part of it would lose the other rows.
const COMPARISONS = Object.keys(MEASURES).filter((name) => name !== 'overhead');
const compared = COMPARISONS.filter((name) => measures.some((each) => each === name));
const isSubset = rows !== '' || program.getOptionValueSource('languages') !== 'default';
if (write && (isSubset || (compared.length > 0 && compared.length < COMPARISONS.length)))
  program.error(
    `--write needs every row of a table: --measures overhead, or --measures ${COMPARISONS.join(' ')}.`,
  );

const run: Run = {
  bench: prepareWorkbench(),
  languages: languages.filter((name): name is Language => name in LANGUAGES),
  repeats,
  samples: new Samples(),
  overhead: { languages, titlePart: rows, rows: [], samples: new Samples() },
};

async function cleanUp(): Promise<void> {
  await Family.endAll();
  rmSync(run.bench.folder, { recursive: true, force: true });
}

for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void cleanUp().then(() => process.exit(1)));

try {
  for (const name of measures) {
    const { samples } = name === 'overhead' ? run.overhead : run;
    const [ms] = await timed(() => samples.attempt(name, () => MEASURES[name](run)));
    console.error(`${name} took ${Math.round(ms / 1000)} s`);
  }
  writeFileSync(path.join(run.bench.home, 'samples.json'), JSON.stringify([run.samples, run.overhead]));
  if (compared.length > 0) reportComparisons(run, write === true);
  if (measures.includes('overhead')) reportOverhead(run, write === true);
} finally {
  await cleanUp();
}
process.exit(run.samples.failures.length + run.overhead.samples.failures.length > 0 ? 1 : 0);
