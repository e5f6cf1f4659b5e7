import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { bundleAlone } from '../../../scripts/bundling.js';
import { project } from '../../support/server.js';

const WORK = `exports.step = () => [${Array.from({ length: 500 }, (_, index) => `Math.abs(${index})`).join()}].length;`;
const START = `const bundles = new (require('./loader.cjs').CachedBundles)(__dirname, 'test');
console.log(bundles.require('./work.cjs').step());
bundles.save();`;

/** Each run is a process of its own, since V8 compiles a script once in each. */
async function installation() {
  const folder = project({ 'work.cjs': WORK, 'start.cjs': START });
  await bundleAlone('src/support/code-cache.ts', path.join(folder, 'loader.cjs'));
  const cache = path.join(folder, 'home/cache/code', process.version, 'test/work.cjs.cache');
  const run = (home = 'home') =>
    execFileSync(process.execPath, [path.join(folder, 'start.cjs')], {
      encoding: 'utf8',
      env: { BREAKWATER_HOME: path.join(folder, home) },
    }).trim();
  return { folder, cache, run };
}

test('a sound cache is used, and a damaged one is replaced', async () => {
  const { cache, run } = await installation();
  run();
  const { ino } = statSync(cache);
  expect([run(), statSync(cache).ino]).toEqual(['500', ino]);

  const sound = readFileSync(cache);
  for (const damaged of [Buffer.from(sound).fill(0xff, 200), sound.subarray(0, 300), Buffer.alloc(0)]) {
    writeFileSync(cache, damaged);
    expect(run()).toBe('500');
    expect(readFileSync(cache).equals(damaged)).toBe(false);
  }
});

test('a bundle that changed, but not its length, does not run from the old cache', async () => {
  const { folder, run } = await installation();
  expect(run()).toBe('500');
  writeFileSync(path.join(folder, 'work.cjs'), WORK.replace('.length;', '.at(-1);'));
  expect(run()).toBe('499');
});

test('a cache folder that cannot be made costs nothing but the cache', async () => {
  const { run } = await installation();
  expect(run('work.cjs/home')).toBe('500');
});
