import { linux } from './linux.js';
import { macos } from './macos.js';
import type { Platform } from './platform.js';
import { systemTools } from './tools.js';
import { windows } from './windows.js';

function choose(): Platform {
  if (process.platform === 'darwin') return macos(systemTools);
  return process.platform === 'win32' ? windows(systemTools) : linux;
}

export const platform: Platform = choose();
