import { allUnder, ourFolder } from './folders.js';
import type { Platform } from './platform.js';
import { unix } from './unix.js';

export const macos: Platform = {
  ...unix,
  name: 'darwin',
  hasProcfs: false,
  hasOldSystemTools: true,
  folders: () => ({
    ...allUnder(ourFolder(undefined, 'Library/Application Support')),
    cacheDir: ourFolder(undefined, 'Library/Caches'),
  }),
  installCommand: ({ brew }) => `brew install ${brew}`,
};
