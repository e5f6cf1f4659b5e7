import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Run } from '../measures/run.js';
import { PEER_VERSION, ROOT } from '../workbench.js';
import { renderChart } from './chart.js';
import { comparisons } from './comparisons.js';

const GENERATED = /(?<=<!-- generated: npm run bench -- --write -->\n)[^]*(?=<!-- end generated -->)/;

export function describeSetup({ bench, repeats }: Run): string {
  const version = (file: string, ...args: string[]): string | undefined =>
    /\d+\.\d+(\.\d+)?/.exec(execFileSync(file, args, { env: bench.env, encoding: 'utf8' }))?.[0];
  return [
    `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${Math.round(os.totalmem() / 2 ** 30)} GB, Linux.`,
    `Peer ${PEER_VERSION}, Node ${version(bench.node, '-v')}, Python ${version('python3', '-V')},`,
    `debugpy ${version('python3', '-c', 'import debugpy; print(debugpy.__version__)')}, Go ${version('go', 'version')},`,
    `Delve ${version('dlv', 'version')}. Rounds: ${repeats}.`,
  ].join(' ');
}

export function writePage({ samples }: Run, results: string): void {
  const page = path.join(ROOT, 'docs/performance.md');
  writeFileSync(
    page,
    readFileSync(page, 'utf8').replace(GENERATED, () => `\n${results}\n\n`),
  );
  writeFileSync(path.join(ROOT, 'docs/performance.svg'), renderChart(comparisons(samples)));
}
