import type { ProcessRole } from '../protocol/messages.js';
import type { Identity, Marks } from './platforms/process-table.js';

export type Role = ProcessRole | 'worker';

/** A process that was seen to be ours. Without a role it is a stray: one that the program started. */
export interface Known extends Identity {
  role?: Role;
  session?: number;
}

/** The grounds on which processes are called one debug session's own. */
export interface Claim {
  marks: Marks;
  /** The worker's start time, or the server's until the worker is known. Nothing older can be ours. */
  since: string;
  known: Known[];
  keepChildren: boolean;
}

export function keyOf({ pid, start }: Identity): string {
  return `${pid}@${start}`;
}

/** Whether the process could be ours at all. Written so that a missing or garbled value says no. */
export function isWithinReach(claim: Claim, candidate: Identity): boolean {
  const since = Number(claim.since);
  return (
    Number.isInteger(candidate.pid) &&
    candidate.pid >= 2 &&
    since > 0 &&
    Number(candidate.start) >= since &&
    !claim.known.some((known) => known.role === 'attached' && keyOf(known) === keyOf(candidate))
  );
}
