// Keeps steps in the caller's own code. By default, both debuggers step into libc and standard containers.
import type { Motion } from '../../protocol/messages.js';
import type { NativeFrame } from './frames.js';

export type StepMotion = 'next' | 'step_in' | 'step_out';

/** One command to the debugger. `step_out` leaves the frame at `level`; `back_out` goes back to its call. */
export interface Move {
  motion: Motion | 'back_out';
  level: number;
}

export interface StepPlan {
  step: StepMotion;
  /** The innermost user frame when the step began. */
  origin: NativeFrame;
}

export function firstMove(step: StepMotion, origin: NativeFrame): Move {
  if (step === 'step_out') return { motion: step, level: origin.id };
  return origin.id > 0 ? { motion: 'step_out', level: origin.id - 1 } : { motion: step, level: 0 };
}

/** What remains of a step after the debugger has stopped; nothing if it has arrived. */
export function nextMove(
  { step, origin }: StepPlan,
  frames: readonly NativeFrame[],
  interrupted: boolean,
): Move | undefined {
  const lowest = !interrupted || step === 'step_in' ? 0 : origin.base + (step === 'step_out' ? 1 : 0);
  const goal = frames.find((frame) => !frame.library && frame.base >= lowest);
  if (!goal) return { motion: 'continue', level: 0 };
  if (goal.id > 0) return { motion: 'step_out', level: goal.id - 1 };
  if (step === 'step_out') return undefined;
  const unfinished = goal.base === origin.base && goal.line === origin.line;
  return unfinished || goal.line === undefined ? { motion: step, level: 0 } : undefined;
}
