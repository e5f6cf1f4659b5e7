import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Run } from '../measures/run.js';
import { PEER_VERSION, ROOT, type Workbench } from '../workbench.js';
import { renderChart } from './chart.js';
import { comparisons } from './comparisons.js';
import { renderOverhead } from './overhead.js';
import { renderTables } from './tables.js';

const PAGE = path.join(ROOT, 'docs/performance.md');

function versionOf({ env }: Workbench, file: string, ...args: string[]): string | undefined {
  return /\d+\.\d+(\.\d+)?/.exec(execFileSync(file, args, { env, encoding: 'utf8' }))?.[0];
}

function describeSetup({ bench, repeats }: Run, more: string[] = []): string {
  const versions = [
    `Peer ${PEER_VERSION}`,
    `Node ${versionOf(bench, bench.node, '-v')}`,
    `Python ${versionOf(bench, 'python3', '-V')}`,
    `debugpy ${versionOf(bench, 'python3', '-c', 'import debugpy; print(debugpy.__version__)')}`,
    `Go ${versionOf(bench, 'go', 'version')}`,
    `Delve ${versionOf(bench, 'dlv', 'version')}`,
    ...more,
  ];
  const machine = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${Math.round(os.totalmem() / 2 ** 30)} GB, Linux`;
  return `${machine}. ${versions.join(', ')}. Rounds: ${repeats}.`;
}

/** Replaces the text between a part's two marks, and nothing else. */
function writePart(name: string, text: string): void {
  const part = RegExp(`(?<=<!-- generated: ${name} -->\n)[^]*?(?=<!-- end generated -->)`);
  const page = readFileSync(PAGE, 'utf8');
  if (!part.test(page)) throw new Error(`${PAGE} has no part "generated: ${name}".`);
  writeFileSync(
    PAGE,
    page.replace(part, () => `\n${text}\n\n`),
  );
}

export function reportComparisons(run: Run, write: boolean): void {
  const results = `${describeSetup(run)}\n\n${renderTables(run.samples)}`;
  console.log(results);
  if (!write) return;
  writePart('npm run bench -- --measures start session memory bugs --write', results);
  writeFileSync(path.join(ROOT, 'docs/performance.svg'), renderChart(comparisons(run.samples)));
}

export function reportOverhead(run: Run, write: boolean): void {
  const { rows, samples } = run.overhead;
  const runtimes = Object.entries({ java: 'Java', ruby: 'Ruby' }).flatMap(([language, name]) => {
    const runtime = rows.find(({ of, times }) => of.language === language && times.plain)?.of.argv[0];
    return runtime ? `${name} ${versionOf(run.bench, runtime, '--version')}` : [];
  });
  const results = `${describeSetup(run, runtimes)}\n\n${renderOverhead(rows, samples.failures)}`;
  console.log(results);
  if (write) writePart('npm run bench -- --measures overhead --write', results);
}
