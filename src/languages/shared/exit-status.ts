import os from 'node:os';
import { readPage, statFields } from '../../containment/platforms/procfs.js';
import type { Exit } from '../../protocol/results.js';

/** In /proc/PID/stat, counted from the state. */
const WAIT_STATUS_FIELD = 49;

/** For debuggers that give death by a signal as its negated number. */
export function exitFromStatus(status: number): Exit {
  const signal = Object.entries(os.constants.signals).find(([, number]) => number === -status)?.[0];
  return signal ? { signal } : { code: status };
}

/** How a process ended that its debugger has not yet collected. Only Linux tells. */
export function exitOfZombie(pid: number): Exit | undefined {
  const fields = statFields(readPage(`/proc/${pid}/stat`) ?? '');
  if (fields[0] !== 'Z' || fields[WAIT_STATUS_FIELD] === undefined) return undefined;
  const status = Number(fields[WAIT_STATUS_FIELD]);
  return exitFromStatus(status & 0x7f ? -(status & 0x7f) : status >> 8);
}
