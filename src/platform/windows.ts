import { allUnder, ourFolder } from './folders.js';
import { pipeIn } from './pipe-names.js';
import type { Platform } from './platform.js';

export const windows: Platform = {
  name: 'win32',
  hasProcfs: false,
  hasOldSystemTools: false,
  hasSignals: false,
  hasPosixShell: false,
  hasUnixSockets: false,
  // Every file counts as executable there, so the ending alone tells a program from a script.
  executableSuffixes: (name) =>
    /\.(exe|com|cmd|bat)$/i.test(name) ? [''] : ['.com', '.exe', '.bat', '.cmd'],
  executableName: (name) => `${name}.exe`,
  socketPath: pipeIn,
  ignoresCase: true,
  pythonFolders: ['Scripts', '.', 'Library/bin'],
  folders: (env) => allUnder(ourFolder(env.LOCALAPPDATA, 'AppData/Local')),
  installCommand: ({ winget, apt }) =>
    winget ? `winget install ${winget}` : `wsl sudo apt-get install ${apt}`,
};
