// Turns what was observed about a breakpoint into words, claiming no more than that.
import type { Observation, Probe } from '../../protocol/breakpoints.js';
import { clip, plural } from '../../support/text.js';
import type { Placement } from './placement.js';

/**
 * - `stop`: the program is paused, or the list was asked for; only faults are worth saying.
 * - `waiting`: a wait ran out, or an exception stopped the program; `over`: the program has ended. Both call
 *   for why a breakpoint stayed silent.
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
  /** It was set after the program had started. */
  late?: boolean;
  /** When the program started; undefined when none is running that could take the breakpoint. */
  startedAt: number | undefined;
}

type Observed = Evidence & { seen: Observation };

const fault = (message: string): BreakpointDiagnosis => ({ verified: false, message, dedupeKey: message });

export function diagnose(evidence: Evidence, moment: Moment): BreakpointDiagnosis {
  const { placement, seen, startedAt } = evidence;
  const binding = seen?.binding;
  const reached = (seen?.passes ?? 0) > 0 || (seen?.hits ?? 0) > 0;
  const appeared =
    reached || seen?.loaded === true || (binding?.verified === true && seen?.loaded === undefined);
  if (placement.problem !== undefined && !appeared) return fault(`not set, ${placement.problem}`);
  if (!seen) {
    return {
      verified: false,
      message: startedAt === undefined ? 'to be set at the next restart' : 'not set yet',
    };
  }
  if (binding && !binding.verified && !binding.pending && !reached) {
    return fault(`not set, ${binding.message ?? seen.lost ?? 'the debugger found no code there'}`);
  }

  const faults = faultsOf({ ...evidence, seen });
  const dedupeKey = [...faults, seen.errors > 0 ? 'condition' : ''].join('') || undefined;
  const verified = reached || binding?.verified === true;
  if (seen.errors > 0)
    return { verified, dedupeKey, message: [...faults, conditionFailure(seen)].join('; ') };

  const silence = moment === 'stop' ? undefined : whySilent({ ...evidence, seen }, moment);
  const waiting = verified ? undefined : (binding?.message ?? 'not bound yet: its code has not loaded');
  const message = [...faults, silence ?? waiting].filter(Boolean).join('; ') || undefined;
  return { verified, message, dedupeKey: silence === undefined ? dedupeKey : message };
}

function faultsOf({ probe, placement: { place, modified }, seen, startedAt }: Observed): string[] {
  const { binding, lost, processes = 1 } = seen;
  const faults: string[] = [];
  const line = seen.line ?? (place?.kind === 'line' ? place.line : undefined);
  if (line !== undefined && binding?.verified && (binding.line ?? line) !== line) {
    faults.push(`moved here from line ${line}${lost === undefined ? ', which has no code' : ''}`);
  }
  if (modified !== undefined && modified > (startedAt ?? Infinity) + 1 && modified <= Date.now() + 1) {
    faults.push('the file has changed since launch, so its lines may not be those that run; restart');
  }
  if (binding?.verified && binding.message) faults.push(binding.message);
  if (probe.hit && processes > 1) faults.push('hits count per process, and several processes have hit it');
  return faults;
}

function conditionFailure({ errors, passes, error }: Observation): string {
  const extent = errors >= (passes ?? errors) ? 'every hit' : `${errors} of ${passes ?? 0} hits`;
  return `the condition failed at ${extent}: ${clip(error ?? 'no cause was given', 200)}`;
}

function whySilent(evidence: Observed, moment: Moment): string | undefined {
  const { probe, seen, late } = evidence;
  const { hits, passes, lost, mostHits = hits } = seen;
  const exact = moment === 'over' && lost === undefined;
  const times = (count: number): string => `${exact ? '' : 'at least '}${plural(count, 'time')}`;
  const caveat = lost === undefined ? '' : `; but ${lost}`;
  if (hits > 0) {
    if (probe.hit && probe.hit.op !== '<=' && mostHits < probe.hit.n) {
      const each = mostHits < hits ? ` in all, at most ${mostHits} in one process` : '';
      return `hit ${times(hits)}${each}, short of hit ${probe.hit.n}${caveat}`;
    }
    return lost === undefined || probe.stops ? undefined : `some hits may be missing: ${lost}`;
  }
  if (passes) return `reached ${times(passes)}, but ${unmet(probe, lost === undefined)}${caveat}`;
  if (lost !== undefined) return `no hit was seen, but it may have run: ${lost}`;
  const absence = whyUnreached(evidence, moment === 'waiting');
  const missedStart = late && moment !== 'waiting' && seen.binding?.verified && seen.loaded !== false;
  return missedStart ? `${absence} after it was set` : absence;
}

/** What kept the passes from being hits. */
function unmet({ test, condition }: Probe, certain: boolean): string {
  if (test === undefined) return `the condition was ${certain ? 'never' : 'not seen to be'} true`;
  return `not inside a test named like "${test}"${condition === undefined ? '' : ' with its condition true'}`;
}

function whyUnreached({ probe, seen: { binding, loaded, passes } }: Observed, ongoing: boolean): string {
  if (loaded === false) return ongoing ? 'this file is not loaded yet' : 'this file was never loaded';
  if (!binding) return `${ongoing ? 'not set yet' : 'never set'}: no debugger has taken it`;
  if (!binding.verified) {
    return `${ongoing ? 'not bound yet' : 'never bound'}: ${binding.message ?? 'no such code was loaded'}`;
  }
  const never = `${probe.trace ? '0 calls, ' : ''}${ongoing ? 'not reached yet' : 'never reached'}`;
  return passes === undefined && probe.condition !== undefined ? `${never} with its condition true` : never;
}
