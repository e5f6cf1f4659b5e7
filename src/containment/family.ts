import type { Identity } from './platforms/process-table.js';
import { lookup, numbersIn, readPage, statFields } from './platforms/procfs.js';

/**
 * A process's descendants, but for those that have left its OS session, as a daemon does. Undefined once it has
 * ended, and off Linux.
 */
export function familyOf({ pid, start }: Identity): number[] | undefined {
  if (lookup(pid)?.start !== start) return undefined;
  const session = sessionOf(pid);
  const family = new Set([pid]);
  for (const member of family)
    for (const child of childrenOf(member)) if (sessionOf(child) === session) family.add(child);
  return [...family].slice(1);
}

function sessionOf(pid: number): string | undefined {
  return statFields(readPage(`/proc/${pid}/stat`) ?? '')[3];
}

/** Cheaper than a search of all processes, which would slow every close. */
function childrenOf(pid: number): number[] {
  return numbersIn(`/proc/${pid}/task`).flatMap(
    (thread) => readPage(`/proc/${pid}/task/${thread}/children`)?.match(/\d+/g)?.map(Number) ?? [],
  );
}
