// What a recording changes in the commands that it runs: children are recorded too, and no coverage is written.
import path from 'node:path';
import workerThreads from 'node:worker_threads';
import { RECORDING_VARIABLE } from '../../../protocol/recording.js';
import { followChildren } from '../preload/children.js';
import { isPackageManager } from '../preload/front-ends.js';
import { joiningVariables } from '../preload/variables.js';

export const PRELOAD = 'node-recorder-preload.cjs';

export function recordChildren(script: string, requestFile: string): void {
  const preload = path.join(import.meta.dirname, PRELOAD);
  followChildren(preload, requestFile, isPackageManager(script), RECORDING_VARIABLE);
  // A thread with an environment of its own reads NODE_OPTIONS from that.
  workerThreads.Worker = new Proxy(workerThreads.Worker, {
    construct(
      target,
      [file, options]: [unknown, { env?: Record<string, string> | symbol } | undefined],
      newTarget,
    ) {
      const env = typeof options?.env === 'object' ? options.env : undefined;
      const joining = env && {
        env: { ...env, ...joiningVariables(env, preload, requestFile, RECORDING_VARIABLE) },
      };
      return Reflect.construct(target, [file, { ...options, ...joining }], newTarget) as object;
    },
  });
}

/** Probes would falsify coverage figures, and the reports would replace true ones. Says whether any was asked for. */
export function withoutCoverage(script: string, scratch: string): boolean {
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
