// A debug session's one state, and the one function that gives the next.
import type { WireError } from '../protocol/errors.js';
import type { Snapshot } from '../protocol/messages.js';
import type { Exit } from '../protocol/results.js';

export type Outcome = Readonly<
  | { state: 'exited'; exit: Exit; elapsedMs: number }
  | { state: 'failed'; error: WireError; exit?: Exit }
  | { state: 'closed'; why?: string }
>;

/** `closing` lasts until the processes are gone, and then gives way to `outcome`. */
export type Phase =
  | Readonly<
      | { state: 'starting'; progress?: string; recovering?: boolean }
      | { state: 'running' }
      | { state: 'paused'; snapshot: Snapshot }
      | { state: 'closing'; outcome: Outcome; stuck?: boolean }
    >
  | Outcome;

/** All that can change the state. */
export type Transition =
  | { on: 'start'; recovering?: boolean }
  | { on: 'progress'; message: string }
  | { on: 'resume' }
  /** The debugger refused the resume that led from `paused` to `running`. */
  | { on: 'resumeRefused'; paused: Phase; running: Phase }
  | { on: 'stop'; snapshot: Snapshot }
  | { on: 'end'; outcome: Outcome }
  | { on: 'teardownStuck' | 'teardownDone'; outcome: Outcome };

/** Returns `phase` itself for a transition that comes too late to apply. */
export function nextPhase(phase: Phase, transition: Transition): Phase {
  switch (transition.on) {
    case 'start':
      return isClosed(phase) ? phase : { state: 'starting', recovering: transition.recovering };
    case 'progress':
      return phase.state === 'starting' ? { ...phase, progress: transition.message } : phase;
    case 'resume':
      return isLive(phase) ? { state: 'running' } : phase;
    case 'resumeRefused':
      return phase === transition.running ? transition.paused : phase;
    case 'stop':
      return isLive(phase) ? { state: 'paused', snapshot: transition.snapshot } : phase;
    case 'end':
      return isClosed(phase) ? phase : { state: 'closing', outcome: transition.outcome };
    case 'teardownStuck':
    case 'teardownDone':
      // A restart or a close may have overtaken this teardown.
      if (phase.state !== 'closing' || phase.outcome !== transition.outcome) return phase;
      return transition.on === 'teardownDone' ? phase.outcome : { ...phase, stuck: true };
  }
}

export function isLive({ state }: Phase): boolean {
  return state === 'starting' || state === 'running' || state === 'paused';
}

/** Whether it is closed or being closed. There is no way back from that. */
export function isClosed(phase: Phase): boolean {
  return outcomeOf(phase)?.state === 'closed';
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
