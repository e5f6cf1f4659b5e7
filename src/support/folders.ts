import os from 'node:os';
import path from 'node:path';

export interface Folders {
  /** Records and the token. */
  stateDir: string;
  cacheDir: string;
  configDir: string;
}

/** Where Breakwater keeps its files, by each system's custom. */
export function foldersOf(env: NodeJS.ProcessEnv): Folders {
  const ours = (base: string | undefined, fallback: string): string =>
    path.join(base && path.isAbsolute(base) ? base : path.join(os.homedir(), fallback), 'breakwater');
  if (env.BREAKWATER_HOME) return allUnder(path.resolve(env.BREAKWATER_HOME));
  if (process.platform === 'win32') return allUnder(ours(env.LOCALAPPDATA, 'AppData/Local'));
  if (process.platform === 'darwin') {
    const support = ours(undefined, 'Library/Application Support');
    return { ...allUnder(support), cacheDir: ours(undefined, 'Library/Caches') };
  }
  return {
    stateDir: ours(env.XDG_STATE_HOME, '.local/state'),
    cacheDir: ours(env.XDG_CACHE_HOME, '.cache'),
    configDir: ours(env.XDG_CONFIG_HOME, '.config'),
  };
}

function allUnder(folder: string): Folders {
  return { stateDir: folder, cacheDir: path.join(folder, 'cache'), configDir: folder };
}
