// What is known of one run of a debug session's program.
import { familyOf } from '../containment/family.js';
import { startTimeOf } from '../containment/identity.js';
import type { Capability } from '../protocol/capabilities.js';
import type { Crash, ProcessRole } from '../protocol/messages.js';
import type { Pids } from '../protocol/results.js';

export interface Run {
  startedAt: number;
  pids: Pids;
  /** Tells the program from a later process with its pid. */
  programStart?: string;
  capabilities?: readonly Capability[];
  stops: number;
  crash?: Crash;
}

export function newRun(): Run {
  return { startedAt: Date.now(), pids: {}, stops: 0 };
}

/** The first debugger and the first program are the ones that replies name. */
export function noteProcess(run: Run, { role, pid }: { role: ProcessRole; pid: number }): void {
  if (role === 'adapter') run.pids.adapter ??= pid;
  if (role === 'adapter' || role === 'helper' || run.pids.program !== undefined) return;
  run.pids.program = pid;
  run.programStart = startTimeOf(pid);
}

/** Undefined once the program has ended. */
export function livingFamilyOf({ pids: { program }, programStart }: Run): number[] | undefined {
  const lives = program !== undefined && programStart !== undefined && startTimeOf(program) === programStart;
  return lives ? familyOf(program) : undefined;
}
