import { allUnder, ourFolder } from './folders.js';
import type { Platform } from './platform.js';

export const windows: Platform = {
  name: 'win32',
  hasProcfs: false,
  hasOldSystemTools: false,
  hasSignals: false,
  hasPosixShell: false,
  hasUnixSockets: false,
  executableSuffixes: ['.exe', '.cmd', '.bat', ''],
  executableName: (name) => `${name}.exe`,
  // Named pipes lie in no folder, so the name is unguessable.
  socketPath: () => `\\\\.\\pipe\\breakwater-${crypto.randomUUID()}`,
  folders: (env) => allUnder(ourFolder(env.LOCALAPPDATA, 'AppData/Local')),
  installCommand: ({ winget, apt }) =>
    winget ? `winget install ${winget}` : `wsl sudo apt-get install ${apt}`,
};
