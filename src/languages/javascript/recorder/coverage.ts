// Probes would falsify coverage figures, and the reports would replace true ones.
import fs from 'node:fs';
import { devNull } from 'node:os';
import { parseArgs } from 'node:util';

/** Says whether the command asked for any. */
export function withoutCoverage(script: string, scratch: string): boolean {
  if (process.execArgv.includes('--experimental-test-coverage')) {
    discardLcov();
    return true;
  }
  const tool =
    /[\\/]node_modules[\\/](vitest(?=.vitest\.mjs)|jest(?=(-cli)?.bin)|c8(?=.bin)|nyc(?=.bin))/.exec(
      script,
    )?.[1];
  if (!tool) return false;
  const given = process.argv.slice(2);
  const kept = given.filter((word) => !/^--(no-)?(coverage(\.enabled)?|collect-?coverage)(=|$)/i.test(word));
  const elsewhere = ['--check-coverage=false', `--report-dir=${scratch}`, `--temp-directory=${scratch}`];
  const args = {
    vitest: ['--coverage.enabled=false', ...kept],
    jest: ['--coverage=false', ...kept],
    c8: [...elsewhere, ...given],
    nyc: [...elsewhere, '--instrument=false', '--silent=true', ...given],
  }[tool];
  process.argv.splice(2, given.length, ...(args ?? given));
  return kept.length < given.length || tool === 'c8' || tool === 'nyc';
}

/** Node has read its own options by now, but has not yet opened the files of its test reporters. */
function discardLcov(): void {
  const list = { type: 'string', multiple: true } as const;
  const options = { 'test-reporter': list, 'test-reporter-destination': list };
  const { values } = parseArgs({ args: process.execArgv, options, strict: false });
  const lcov = values['test-reporter-destination']?.[values['test-reporter']?.indexOf('lcov') ?? -1];
  if (lcov === undefined) return;
  fs.open = new Proxy(fs.open, {
    apply: (open, self, [file, ...rest]: unknown[]): unknown =>
      Reflect.apply(open, self, [file === lcov ? devNull : file, ...rest]),
  });
}
