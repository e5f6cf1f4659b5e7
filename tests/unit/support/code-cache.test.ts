import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { bundleAlone } from '../../../scripts/bundling.js';
import { project } from '../../support/server.js';

const WORK = `exports.step = () => [${Array.from({ length: 500 }, (_, index) => `Math.abs(${index})`).join()}].length;`;
const START = `const bundles = new (require('./loader.cjs').CachedBundles)(__dirname);
const { step } = bundles.require('./work.cjs');
const requests = Number(process.argv[2]);
if (requests > 1) console.log(step());
for (let round = 0; round < process.argv[3]; round++) gc();
bundles.save(requests);`;

/** Each run is a process of its own, since V8 compiles a script once in each. */
async function installation() {
  const folder = project({ 'work.cjs': WORK, 'start.cjs': START });
  await bundleAlone('src/support/code-cache.ts', path.join(folder, 'loader.cjs'));
  const cache = path.join(folder, `work.cjs.${process.version}.cache`);
  const run = (requests: number, collections = 0) => {
    const args = [
      '--expose-gc',
      '--stress-flush-code',
      path.join(folder, 'start.cjs'),
      String(requests),
      String(collections),
    ];
    const printed = execFileSync(process.execPath, args, { encoding: 'utf8' });
    const { ino, ctimeMs, size } = statSync(cache);
    return { printed, size, written: `${ino} ${ctimeMs}` };
  };
  return { folder, run };
}

test('a cache learns from a process that did twice as much, up to a limit', async () => {
  const { run } = await installation();
  const [idle, busy, alike, busiest, beyond] = [1, 10, 20, 100, 1000].map((requests) => run(requests));
  expect(busy!.size).toBeGreaterThan(2 * idle!.size);
  expect(alike).toEqual(busy);
  expect(busiest!.written).not.toBe(busy!.written);
  expect(beyond).toEqual(busiest);
});

test('a cache is not replaced by one that has lost code', async () => {
  const { run } = await installation();
  const full = run(10);
  expect(run(64, 20)).toEqual(full);
});

test('a bundle that changed, but not its length, does not run from the old cache', async () => {
  const { folder, run } = await installation();
  expect(run(10).printed).toBe('500\n');
  writeFileSync(path.join(folder, 'work.cjs'), WORK.replace('.length;', '.at(-1);'));
  expect(run(2).printed).toBe('499\n');
});
