import type { WireError } from '../protocol/errors.js';
import type { Snapshot } from '../protocol/messages.js';
import type { Exit } from '../protocol/results.js';

/** `told`: a reply has reported it. Until then, no call may run past it. */
export type Outcome =
  | { state: 'exited'; exit: Exit; elapsedMs: number; told?: boolean }
  | { state: 'failed'; error: WireError; exit?: Exit; told?: boolean }
  | { state: 'closed'; why?: string };

/** A debug session's one state. `closing` lasts until its processes are gone, and then gives way to `outcome`. */
export type Phase =
  | { state: 'starting'; progress?: string; recovering?: boolean }
  | { state: 'running' }
  | { state: 'paused'; snapshot: Snapshot; told?: boolean }
  | { state: 'closing'; outcome: Outcome; stuck?: boolean }
  | Outcome;

export function isLive({ state }: Phase): boolean {
  return state === 'starting' || state === 'running' || state === 'paused';
}

/** Whether it takes up one of the server's slots. */
export function holdsProcesses(phase: Phase): boolean {
  return isLive(phase) || phase.state === 'closing';
}

/** Whether a wait is over: nothing more will happen by itself, or not soon. */
export function isSettled(phase: Phase): boolean {
  return phase.state === 'closing'
    ? phase.stuck === true
    : phase.state !== 'starting' && phase.state !== 'running';
}

/** How it ended or is ending. */
export function outcomeOf(phase: Phase): Outcome | undefined {
  if (phase.state === 'closing') return phase.outcome;
  return phase.state === 'exited' || phase.state === 'failed' || phase.state === 'closed' ? phase : undefined;
}
