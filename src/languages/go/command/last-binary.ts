import { constants, linkSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import { ignore } from '../../../support/async.js';

const SLOTS = 16;

/**
 * Linking takes most of a small build, and Go skips it if the output is up to date. So the last binary is kept
 * in one of a few slots, and put where the next build will look. Go judges it, so a wrong one does no harm.
 */
export async function withLastBinary(
  output: string,
  key: unknown,
  cacheDir: string,
  build: () => Promise<void>,
): Promise<void> {
  const hash = Buffer.from(JSON.stringify(key)).reduce((sum, byte) => (sum * 31 + byte) % 65_521, 0);
  const slot = path.join(cacheDir, 'go-binaries', (hash % SLOTS).toString(16));
  await share(slot, output).catch(ignore);
  const offered = identityOf(output);
  await build();
  if (identityOf(output) !== offered) await keep(output, slot).catch(ignore);
}

async function keep(output: string, slot: string): Promise<void> {
  const staged = `${slot}.${process.pid}`;
  mkdirSync(path.dirname(slot), { recursive: true, mode: 0o700 });
  rmSync(staged, { force: true });
  await share(output, staged);
  renameSync(staged, slot);
}

/** Go replaces a binary, and never writes into one, so two names can share the file. */
async function share(file: string, name: string): Promise<void> {
  try {
    linkSync(file, name);
  } catch {
    await copyFile(file, name, constants.COPYFILE_FICLONE);
  }
}

function identityOf(file: string): string {
  const found = statSync(file, { throwIfNoEntry: false });
  return `${found?.ino} ${found?.birthtimeMs}`;
}
