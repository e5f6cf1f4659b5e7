// The same tasks with no server between: the benchmark's own process speaks to the debugger.
import { Family } from '../family.js';
import { LAUNCHERS } from '../floors/launchers.js';
import type { Workbench } from '../workbench.js';
import type { Side } from './side.js';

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
