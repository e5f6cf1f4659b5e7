import type { Family } from '../family.js';
import type { Workbench } from '../workbench.js';
import { launchDebugpy } from './debugpy.js';
import { launchDelve } from './delve.js';
import { launchInspector } from './inspector.js';

export type Place = Pick<Workbench, 'node' | 'root' | 'folder'>;
export type Spawner = Pick<Family, 'spawn'>;

export const LAUNCHERS = { python: launchDebugpy, javascript: launchInspector, go: launchDelve };
