// Finds processes that a signal has stopped: to a debugger they look like programs that run and never answer.
import { descendantsOf, readPage, statFields } from './platforms/procfs.js';

/** The stopped ones among this process and its descendants. A debugger's own stop is state `t`. Empty off Linux. */
export function suspendedUnder(pid: number): number[] {
  return [pid, ...descendantsOf(pid)].filter(
    (each) => statFields(readPage(`/proc/${each}/stat`) ?? '')[0] === 'T',
  );
}
