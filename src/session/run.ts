// What is known of one run of a debug session's program.
import { familyOf } from '../containment/family.js';
import { isAlive, livenessOf, startTimeOf, type Liveness } from '../containment/identity.js';
import type { Capability } from '../protocol/capabilities.js';
import type { Crash, ProcessRole } from '../protocol/messages.js';
import type { Pids } from '../protocol/results.js';

export interface Run {
  startedAt: number;
  pids: Pids;
  /** Tells the program from a later process with its pid. */
  programStart?: string;
  /** Settles once `programStart` has been looked up. */
  identified?: Promise<unknown>;
  capabilities?: readonly Capability[];
  stops: number;
  crash?: Crash;
  /** We cut it short, or it repeats an earlier run, so the processes that outlive it are no news. */
  expectsLeftovers?: boolean;
}

export function newRun(): Run {
  return { startedAt: Date.now(), pids: {}, stops: 0 };
}

/** Replies name the first debugger, and the first program until it has ended and another starts, as in a loop. */
export function noteProcess(run: Run, { role, pid }: { role: ProcessRole; pid: number }): void {
  if (role === 'adapter') run.pids.adapter ??= pid;
  if (role === 'adapter' || role === 'helper') return;
  if (run.pids.program !== undefined && isAlive(run.pids.program)) return;
  run.pids.program = pid;
  run.identified = startTimeOf(pid).then((start) => (run.programStart = start));
}

/** Undefined once the program has ended. */
export function livingFamilyOf({ pids: { program }, programStart }: Run): number[] | undefined {
  if (program === undefined || programStart === undefined) return undefined;
  return familyOf({ pid: program, start: programStart });
}

export async function programLiveness(run: Run): Promise<Liveness> {
  await run.identified;
  const { program } = run.pids;
  return program === undefined ? 'unknown' : livenessOf(program, run.programStart);
}
