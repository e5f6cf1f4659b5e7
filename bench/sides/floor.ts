// The same tasks with no server between: the benchmark's own process speaks to the debugger.
import { Family } from '../family.js';
import { launchDebugpy } from '../floors/debugpy.js';
import { launchDelve } from '../floors/delve.js';
import { launchInspector } from '../floors/inspector.js';
import type { Workbench } from '../workbench.js';
import type { Side } from './side.js';

const LAUNCHERS = { python: launchDebugpy, javascript: launchInspector, go: launchDelve };

export function startFloor(bench: Workbench): Side {
  const family = new Family(bench.env);
  return {
    name: 'floor',
    family,
    launch: (work) => LAUNCHERS[work.language](work, bench, family),
    sessionProcesses: () => family.members(),
    stop: () => family.end(),
  };
}
