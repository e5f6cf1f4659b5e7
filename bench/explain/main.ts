// Puts bugs into real packages, and scores what `explain` says of them. See README.md here.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { program } from 'commander';
import { Samples } from '../samples.js';
import { OPEN_LISTS, selectBugs, type Bug } from './bugs.js';
import { measure, runPlainly, type Result } from './measure.js';
import { prepare } from './prepare.js';
import { STORE } from './releases.js';
import { describeResult, summarise } from './report.js';
import { measureScaling } from './scaling.js';
import { Server } from './server.js';

const SCALING = 'scaling';
const REPLIES = path.join(STORE, 'replies');

const options = program
  .name('npm run bench:explain --')
  .argument(
    '[what...]',
    `lists, ids such as real-7, or "${SCALING}" (default: ${[...OPEN_LISTS, SCALING].join(' ')})`,
  )
  .option('--prepare', 'only make each project, and print its folder and command')
  .option('--check', 'with --prepare, also see that its command fails')
  .option('--filter <name>', 'only the bugs of this package or language')
  .option('--no-times', 'leave out the plain runs and the history calls')
  .option('--show', 'print each reply')
  .parse()
  .opts<{ prepare?: boolean; check?: boolean; filter?: string; times: boolean; show?: boolean }>();

const wanted = program.args.length > 0 ? program.args : [...OPEN_LISTS, SCALING];
const bugs = selectBugs(
  wanted.filter((each) => each !== SCALING),
  options.filter,
);
const samples = new Samples();

async function prepareOnly(bug: Bug): Promise<void> {
  const project = prepare(bug);
  if (options.check) runPlainly(project);
  console.log(`${bug.id} ${JSON.stringify(project)}`);
}

async function measureAll(server: Server): Promise<void> {
  const results: Result[] = [];
  mkdirSync(REPLIES, { recursive: true });
  for (const bug of bugs) {
    await samples.attempt(bug.id, async () => {
      const result = await measure(bug, prepare(bug), server, options.times);
      results.push(result);
      console.log(describeResult(result) + (options.show ? `\n${result.text}\n` : ''));
      writeFileSync(path.join(REPLIES, `${bug.id}.txt`), result.text);
    });
  }
  for (const list of new Set(results.map(({ bug }) => bug.list))) {
    const own = results.filter(({ bug }) => bug.list === list);
    console.log(`\n${list}`);
    console.table(summarise(own, bugs.filter((bug) => bug.list === list).length));
  }
  if (wanted.includes(SCALING))
    await samples.attempt(SCALING, async () => console.table(await measureScaling(server)));
}

if (options.prepare) {
  for (const bug of bugs) await samples.attempt(bug.id, () => prepareOnly(bug));
} else {
  const server = new Server();
  try {
    await server.start();
    await measureAll(server);
  } finally {
    await server.stop();
  }
}
process.exitCode = samples.failures.length > 0 ? 1 : 0;
