import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { ignore } from '../../../support/async.js';

const SLOTS = 16;
const CHECKSUM_BYTES = 32;

const checksum = (data: Buffer | string): Buffer => createHash('sha256').update(data).digest();

/**
 * Linking takes most of a small build, and Go skips it if the output is up to date. So the last binary is kept
 * in one of a few slots, and put where the next build will look. Go judges it by its build id alone, so a
 * checksum guards the rest.
 */
export async function withLastBinary(
  output: string,
  key: unknown,
  cacheDir: string,
  build: () => Promise<void>,
): Promise<void> {
  const index = checksum(JSON.stringify(key)).readUInt8() % SLOTS;
  const slot = path.join(cacheDir, 'go-checked-binaries', index.toString(16));
  const offered = await restore(slot, output).catch(ignore);
  await build();
  const built = await readFile(output);
  if (!offered?.equals(built)) await keep(built, slot).catch(ignore);
}

async function restore(slot: string, output: string): Promise<Buffer | undefined> {
  const kept = await readFile(slot);
  const binary = kept.subarray(CHECKSUM_BYTES);
  if (!checksum(binary).equals(kept.subarray(0, CHECKSUM_BYTES))) return undefined;
  await writeFile(output, binary, { mode: 0o700 });
  return binary;
}

async function keep(binary: Buffer, slot: string): Promise<void> {
  const staged = `${slot}.${process.pid}`;
  await mkdir(path.dirname(slot), { recursive: true, mode: 0o700 });
  await writeFile(staged, [checksum(binary), binary]);
  await rename(staged, slot);
}
