import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { ignore } from '../../support/async.js';

const STAGING = '.staging-';
const ABANDONED_MS = 3_600_000;

/**
 * The cache folder `name`, filled by `fill` on first use. It appears whole or not at all, so any number of
 * workers may race, or be killed half way. Put whatever decides the content (a version, a hash) in the name.
 */
export async function provision(
  cacheDir: string,
  name: string,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const target = path.join(cacheDir, name);
  if (existsSync(target)) return target;
  await mkdir(cacheDir, { recursive: true, mode: 0o700 });
  await removeAbandoned(cacheDir);
  const staging = await mkdtemp(path.join(cacheDir, STAGING));
  try {
    await fill(staging);
    await rename(staging, target);
  } catch (error) {
    if (!existsSync(target)) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return target;
}

async function removeAbandoned(cacheDir: string): Promise<void> {
  for (const entry of await readdir(cacheDir)) {
    if (!entry.startsWith(STAGING)) continue;
    const folder = path.join(cacheDir, entry);
    const info = await stat(folder).catch(ignore);
    if (info && Date.now() - info.mtimeMs > ABANDONED_MS) await rm(folder, { recursive: true, force: true });
  }
}
