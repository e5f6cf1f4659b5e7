import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { platform } from '../platform/index.js';
import type { Logger } from '../support/logger.js';
import { orUndefined } from './platforms/procfs.js';
import type { SessionRecord } from './record.js';

/** A Unix socket's whole path must fit in about 100 bytes. */
const LONGEST_BASE = 40;

function nameFor(recordId: string): string {
  return `bw-${recordId.slice(-12)}`;
}

export function scratchPathFor(recordId: string): string {
  const usual = orUndefined(() => realpathSync.native(os.tmpdir()));
  const fits = usual !== undefined && Buffer.byteLength(usual) <= LONGEST_BASE;
  const base = fits || !platform.hasUnixSockets ? (usual ?? os.tmpdir()) : '/tmp';
  return path.join(base, nameFor(recordId));
}

/** Fails if the folder exists: it would be somebody else's. */
export function makeScratch(folder: string): void {
  mkdirSync(folder, { mode: 0o700 });
}

/** Removes only a folder that bears the record's own name, whatever an edited record says. */
export function removeScratch({ id, scratch }: SessionRecord, log: Logger): void {
  if (scratch === undefined || path.basename(scratch) !== nameFor(id)) return;
  try {
    rmSync(scratch, { recursive: true, force: true });
  } catch (error) {
    log.warn(`Cannot remove the scratch folder ${scratch}: ${String(error)}`);
  }
}
