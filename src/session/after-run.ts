// Decides what follows the end of a run: another run, or the debug session's outcome.
import type { WireError } from '../protocol/errors.js';
import { renderMessage, say } from '../protocol/message.js';
import type { Ending } from '../protocol/messages.js';
import { plural } from '../support/text.js';
import type { Outcome, Phase } from './phase.js';
import type { Plan } from './plan.js';

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5000;

export interface EndedRun {
  ending: Ending;
  /** The state that the run was in. */
  phase: Phase;
  plan: Plan;
  elapsedMs: number;
  /** Recoveries so far. */
  restarts: number;
}

export type AfterRun =
  { next: 'finish'; outcome: Outcome } | { next: 'recover'; backoffMs: number; note: string };

export function afterRun(run: EndedRun): AfterRun {
  const { ending, plan, elapsedMs, restarts } = run;
  if (ending.cause === 'exited')
    return { next: 'finish', outcome: { state: 'exited', exit: ending.exit, elapsedMs } };

  const unasked: WireError = { kind: 'died', message: 'The worker ended unasked.' };
  const { error, exit } = ending.cause === 'failed' ? ending : { error: unasked, exit: undefined };
  const limit = plan.restartOnFailure;
  if (limit === 0 || !isRecoverable(run, error, exit !== undefined))
    return { next: 'finish', outcome: { state: 'failed', error, exit } };
  if (restarts >= limit) {
    const parts = say`Recovery is exhausted after ${plural(limit, 'restart')}. ${error.parts ?? error.message}`;
    const exhausted = { kind: error.kind, message: renderMessage(parts), parts };
    return { next: 'finish', outcome: { state: 'failed', error: exhausted, exit } };
  }
  return {
    next: 'recover',
    backoffMs: Math.min(FIRST_BACKOFF_MS * 2 ** restarts, MAX_BACKOFF_MS),
    note: `${causeOf(error)} It was started again (restart ${restarts + 1} of ${limit}).`,
  };
}

/** The sentences before its first next step, which the recovery has just taken. */
function causeOf({ message, parts = message }: WireError): string {
  const all = [parts].flat();
  const nextStep = all.findIndex((part) => typeof part !== 'string');
  if (nextStep < 0) return message;
  const before = renderMessage(all.slice(0, nextStep));
  return before.slice(0, before.lastIndexOf('. ') + 1) || message;
}

function isRecoverable({ phase, plan }: EndedRun, error: WireError, programExited: boolean): boolean {
  if (phase.state !== 'starting') return error.kind === 'died';
  // A target that is coming back up can refuse in any number of ways.
  if (phase.recovering) return error.kind !== 'input' && !programExited;
  // A first attach that failed would only fail again.
  return error.kind === 'died' && plan.target.kind !== 'attach';
}
