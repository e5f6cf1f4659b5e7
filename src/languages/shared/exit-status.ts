import os from 'node:os';
import type { Exit } from '../../protocol/results.js';

/** For debuggers that give death by a signal as its negated number. */
export function exitFromStatus(status: number): Exit {
  const signal = Object.entries(os.constants.signals).find(([, number]) => number === -status)?.[0];
  return signal ? { signal } : { code: status };
}
