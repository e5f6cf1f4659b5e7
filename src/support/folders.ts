import path from 'node:path';
import { allUnder } from '../platform/folders.js';
import { platform } from '../platform/index.js';
import type { Folders } from '../platform/platform.js';

/** Where Breakwater keeps its files. */
export function foldersOf(env: NodeJS.ProcessEnv): Folders {
  return env.BREAKWATER_HOME ? allUnder(path.resolve(env.BREAKWATER_HOME)) : platform.folders(env);
}
