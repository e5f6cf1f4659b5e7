import path from 'node:path';
import type { Platform } from './platform.js';

/** What Linux and macOS share. */
export const unix = {
  hasSignals: true,
  hasPosixShell: true,
  hasUnixSockets: true,
  ignoresCase: false,
  pythonFolders: ['bin'],
  executableSuffixes: () => [''],
  executableName: (name) => name,
  socketPath: (folder, name) => path.join(folder, name),
} satisfies Partial<Platform>;
