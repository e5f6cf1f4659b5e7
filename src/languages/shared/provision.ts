import { readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { explainWriteFailure } from '../../protocol/write-failure.js';
import { ignore } from '../../support/async.js';

const STAGING = '.staging-';
const ABANDONED_MS = 3_600_000;
/** Lists a folder's files with their sizes, since cleaners of caches delete files and leave the folders. */
const MANIFEST = '.files.json';

type Sizes = Record<string, number>;

/**
 * The cache folder `name`, filled by `fill` on first use, and again if it has lost a file. It appears whole or not
 * at all, so any number of workers may race, or be killed half way. Put whatever decides the content (a version, a
 * hash) in the name.
 */
export async function provision(
  cacheDir: string,
  name: string,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const target = path.join(cacheDir, name);
  if (isWhole(target)) return target;
  try {
    await mkdir(cacheDir, { recursive: true, mode: 0o700 });
    await removeAbandoned(cacheDir);
    await replace(target, fill);
  } catch (error) {
    if (!isWhole(target)) throw explainWriteFailure(error, cacheDir, 'BREAKWATER_HOME');
  }
  return target;
}

async function replace(target: string, fill: (folder: string) => Promise<void>): Promise<void> {
  const staging = await mkdtemp(path.join(path.dirname(target), STAGING));
  const damaged = `${staging}-damaged`;
  try {
    await fill(staging);
    await writeFile(path.join(staging, MANIFEST), JSON.stringify(sizesIn(staging)));
    if (isWhole(target)) return;
    await rename(target, damaged).catch(ignore);
    await rename(staging, target);
  } finally {
    for (const folder of [staging, damaged]) await rm(folder, { recursive: true, force: true });
  }
}

function isWhole(folder: string): boolean {
  const manifest = path.join(folder, MANIFEST);
  try {
    // Release 0.1 wrote no manifest.
    if (sizeOf(manifest) === undefined) return Object.keys(sizesIn(folder)).length > 0;
    const sizes = JSON.parse(readFileSync(manifest, 'utf8')) as Sizes;
    return Object.entries(sizes).every(([file, size]) => sizeOf(path.join(folder, file)) === size);
  } catch {
    return false;
  }
}

function sizeOf(file: string): number | undefined {
  const info = statSync(file, { throwIfNoEntry: false });
  return info?.isFile() ? info.size : undefined;
}

/** Without Python's compiled files, which it writes and replaces by itself. */
function sizesIn(folder: string): Sizes {
  const sizes: Sizes = {};
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    const size = file.includes('__pycache__') ? undefined : sizeOf(path.join(folder, file));
    if (size !== undefined) sizes[file] = size;
  }
  return sizes;
}

async function removeAbandoned(cacheDir: string): Promise<void> {
  for (const entry of await readdir(cacheDir)) {
    if (!entry.startsWith(STAGING)) continue;
    const folder = path.join(cacheDir, entry);
    const info = await stat(folder).catch(ignore);
    if (info && Date.now() - info.mtimeMs > ABANDONED_MS) await rm(folder, { recursive: true, force: true });
  }
}
