// What the native agent has beyond the agent protocol. It makes single moves, of which `RunController` makes steps.
import type { AgentStop } from '../agent/protocol.js';

/** Why one thread has stopped. Most such stops are none for the caller. */
export interface StoppedThread extends Omit<AgentStop, 'reason'> {
  reason: 'breakpoint' | 'step' | 'watch' | 'signal' | 'pause' | 'suspended' | 'exec' | 'history' | 'other';
  entry?: boolean;
  /** A step over an `.await` has ended here. */
  awaited?: boolean;
  /** The line of the instruction that wrote the data. */
  writtenAt?: number;
}

export type NativeEvent =
  | { event: 'entered'; body: { index: number } }
  | { event: 'started'; body: { pid: number } }
  | { event: 'threadsStopped'; body: StoppedThread[] };
