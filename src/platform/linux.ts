import { existsSync } from 'node:fs';
import { ourFolder } from './folders.js';
import type { Platform } from './platform.js';
import { unix } from './unix.js';

export const linux: Platform = {
  ...unix,
  name: 'linux',
  hasProcfs: true,
  hasOldSystemTools: false,
  folders: (env) => ({
    stateDir: ourFolder(env.XDG_STATE_HOME, '.local/state'),
    cacheDir: ourFolder(env.XDG_CACHE_HOME, '.cache'),
    configDir: ourFolder(env.XDG_CONFIG_HOME, '.config'),
  }),
  installCommand: ({ apt, dnf }) =>
    existsSync('/usr/bin/dnf') ? `sudo dnf install ${dnf}` : `sudo apt-get install ${apt}`,
};
