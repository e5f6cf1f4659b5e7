import { platform } from '../../platform/index.js';
import { linux } from './linux.js';
import { macos } from './macos.js';
import type { ProcessTable } from './platform.js';
import { systemTools } from './tools.js';
import { windows } from './windows.js';

function choose(): ProcessTable {
  if (platform.name === 'darwin') return macos(systemTools);
  return platform.name === 'win32' ? windows(systemTools) : linux;
}

export const processTable: ProcessTable = choose();
