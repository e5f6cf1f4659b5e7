import type { Loop, Work } from '../programs.js';
import type { Place } from '../floors/launchers.js';

/** What the relay's server passes to a worker, unread. */
export type Order =
  | { task: 'ping' }
  | { task: 'launch'; work: Work; place: Place }
  | { task: 'approach' | 'values'; loop: Loop }
  | { task: 'step' | 'close' };

export interface Outcome {
  result?: unknown;
  error?: string;
}
