import { platformName } from '../../platform/name.js';
import { linux } from './linux.js';
import { macos } from './macos.js';
import type { ProcessTable } from './process-table.js';
import { windows } from './windows.js';

export const processTable: ProcessTable = { linux: () => linux, darwin: macos, win32: windows }[
  platformName
]();
