import type { ProcessInfo } from '../../src/containment/platforms/process-table.js';
import type { Family } from '../family.js';
import type { Loop, Work } from '../programs.js';

export type SideName = 'breakwater' | 'no spare' | 'peer' | 'floor';

/** What a stop showed. */
export interface View {
  line: number;
  stack: string[];
  locals: Record<string, string>;
}

/** A way to read `value` at every turn of a loop. It starts at the line before the loop, and ends after it. */
export type Way = (loop: Loop) => Promise<number[]>;

export interface Session {
  firstStop: View;
  step(): Promise<View>;
  /** Goes to the line before the loop. It is not timed. */
  approach(loop: Loop): Promise<void>;
  ways: Record<string, Way>;
  close(): Promise<void>;
}

export interface Side {
  name: SideName;
  family: Family;
  /** Runs to the program's `firstLine`. */
  launch(work: Work): Promise<Session>;
  /** The processes that a close has to end, while there is one debug session. */
  sessionProcesses(program: number): ProcessInfo[];
  stop(): Promise<void>;
}

export function byName(variables: { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}

/** The values in the output of a logpoint whose message is `LOG_MESSAGE`. */
export const LOG_MESSAGE = 'v={value}';
export function loggedValues(output: string): number[] {
  return [...output.matchAll(/v=(\d+)/g)].map((match) => Number(match[1]));
}
