import { isWithinReach, type Claim } from './claim.js';
import { signalIfSame } from './identity.js';
import { areDistinctive } from './marks.js';
import type { Identity } from './platforms/process-table.js';

/**
 * Sends every signal of the reaper, and trusts no caller: it refuses a claim with an empty or default mark, an
 * attached program, whatever is older than the worker, and all that `signalIfSame` refuses.
 */
export async function signalOwnedProcess(
  claim: Claim,
  victim: Identity,
  signal: NodeJS.Signals,
): Promise<boolean> {
  if (!areDistinctive(claim.marks) || !isWithinReach(claim, victim)) return false;
  return signalIfSame(victim.pid, victim.start, signal);
}
