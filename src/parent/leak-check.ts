import { startTimeOf } from '../containment/identity.js';
import type { Logger } from '../support/logger.js';

const CHECK_AFTER_MS = 1500;

/**
 * A check on the teardown that shares none of its state: it asks the OS. The start time is taken now, so that
 * a pid which is recycled later is not taken for the worker.
 */
export function leakCheck(pid: number, log: Logger, identify = startTimeOf): () => void {
  const start = identify(pid);
  return () => {
    setTimeout(() => {
      if (start !== undefined && identify(pid) === start)
        log.error(`leaked worker: pid ${pid} is alive after its close`);
    }, CHECK_AFTER_MS).unref();
  };
}
