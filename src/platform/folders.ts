import os from 'node:os';
import path from 'node:path';
import type { Folders } from './platform.js';

/** Our folder in `base`, if that is an absolute path, or else in `fallback` under the user's home. */
export function ourFolder(base: string | undefined, fallback: string): string {
  return path.join(base && path.isAbsolute(base) ? base : path.join(os.homedir(), fallback), 'breakwater');
}

export function allUnder(folder: string): Folders {
  return { stateDir: folder, cacheDir: path.join(folder, 'cache'), configDir: folder };
}
