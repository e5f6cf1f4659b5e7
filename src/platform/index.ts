import { linux } from './linux.js';
import { macos } from './macos.js';
import { platformName } from './name.js';
import type { Platform } from './platform.js';
import { windows } from './windows.js';

/** The operating system that this process runs on. */
export const platform: Platform = { linux, darwin: macos, win32: windows }[platformName];
