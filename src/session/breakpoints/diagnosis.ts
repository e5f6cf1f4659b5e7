// Turns what was observed about a breakpoint into words, claiming no more than that.
import { hitMatches, type Observation, type Probe } from '../../protocol/breakpoints.js';
import { clip, plural } from '../../support/text.js';
import type { Placement } from './placement.js';

/**
 * - `stop`: the program is paused, or the list was asked for; only faults are worth saying.
 * - `waiting`: a wait ran out; `over`: the program has ended. Both call for why a breakpoint stayed silent.
 * - `cut`: it was killed, so its last counts may not have come.
 */
export type Moment = 'stop' | 'waiting' | 'over' | 'cut';

export interface BreakpointDiagnosis {
  verified: boolean;
  message?: string;
  /** A report repeats the message only when this changes. Absent for what no report needs to say. */
  dedupeKey?: string;
}

export interface Evidence {
  probe: Probe;
  placement: Placement;
  seen: Observation | undefined;
  /** When the program started; undefined when none is running that could take the breakpoint. */
  startedAt: number | undefined;
}

const fault = (message: string): BreakpointDiagnosis => ({ verified: false, message, dedupeKey: message });

export function diagnose(
  { probe, placement, seen, startedAt }: Evidence,
  moment: Moment,
): BreakpointDiagnosis {
  const { place, problem, modified } = placement;
  const binding = seen?.binding;
  const reached = (seen?.passes ?? 0) > 0 || (seen?.hits ?? 0) > 0;
  const appeared =
    reached || seen?.loaded === true || (binding?.verified === true && seen?.loaded === undefined);
  if (problem !== undefined && !appeared) return fault(`not set, ${problem}`);
  if (!seen)
    return {
      verified: false,
      message: startedAt === undefined ? 'to be set at the next restart' : 'not set yet',
    };
  if (binding && !binding.verified && !binding.pending && !reached) {
    return fault(`not set, ${binding.message ?? 'the debugger found no code there'}`);
  }

  const faults: string[] = [];
  if (place?.kind === 'line' && binding?.verified && (binding.line ?? place.line) !== place.line) {
    faults.push(`moved here from line ${place.line}, which has no code`);
  }
  if (
    modified !== undefined &&
    startedAt !== undefined &&
    modified > startedAt + 1 &&
    modified <= Date.now() + 1
  ) {
    faults.push('the file has changed since launch, so its lines may not be those that run; restart');
  }
  if (binding?.verified && binding.message) faults.push(binding.message);
  const dedupeKey = [...faults, seen.errors > 0 ? 'condition' : ''].join('') || undefined;
  const verified = reached || binding?.verified === true;
  if (seen.errors > 0)
    return { verified, dedupeKey, message: [...faults, conditionFailure(seen)].join('; ') };

  const silence = moment === 'stop' ? undefined : whySilent(probe, seen, moment);
  const waiting = verified ? undefined : (binding?.message ?? 'not bound yet: its code has not loaded');
  const message = [...faults, silence ?? waiting].filter(Boolean).join('; ') || undefined;
  return { verified, message, dedupeKey: silence === undefined ? dedupeKey : message };
}

function conditionFailure({ errors, passes, error }: Observation): string {
  const extent = errors >= (passes ?? errors) ? 'every hit' : `${errors} of ${passes ?? 0} hits`;
  return `the condition failed at ${extent}: ${clip(error ?? 'no cause was given', 200)}`;
}

function whySilent(
  probe: Probe,
  { binding, loaded, passes, hits }: Observation,
  moment: Moment,
): string | undefined {
  const ongoing = moment === 'waiting';
  const times = (count: number): string => `${moment === 'over' ? '' : 'at least '}${plural(count, 'time')}`;
  if (hits > 0) {
    const { hit } = probe;
    const matched = !hit || hit.op === '<=' || hits >= hit.n || hitMatches(hit, hits);
    return matched ? undefined : `hit ${times(hits)}, short of hit ${hit.n}`;
  }
  if (passes) return `reached ${times(passes)}, but the condition was never true`;
  if (loaded === false) return ongoing ? 'this file is not loaded yet' : 'this file was never loaded';
  if (!binding) return `${ongoing ? 'not set yet' : 'never set'}: no debugger has taken it`;
  if (!binding.verified)
    return `${ongoing ? 'not bound yet' : 'never bound'}: ${binding.message ?? 'no such code was loaded'}`;
  const never = ongoing ? 'not reached yet' : 'never reached';
  return passes === undefined && probe.condition !== undefined ? `${never} with its condition true` : never;
}
