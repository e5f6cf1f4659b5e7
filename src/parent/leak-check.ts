import { startTimeOf } from '../containment/identity.js';
import type { Logger } from '../support/logger.js';

const CHECK_AFTER_MS = 1500;

/** A process's start time, if it lives. */
export type Identify = (pid: number) => string | undefined | Promise<string | undefined>;

/**
 * A check on the teardown that shares none of its state: it asks the OS. The start time is taken now, so that
 * a pid which is recycled later is not taken for the worker.
 */
export function leakCheck(pid: number, log: Logger, identify: Identify = startTimeOf): () => void {
  const start = identify(pid);
  async function check(): Promise<void> {
    const before = await start;
    if (before !== undefined && (await identify(pid)) === before)
      log.error(`leaked worker: pid ${pid} is alive after its close`);
  }
  return () => void setTimeout(() => void check(), CHECK_AFTER_MS).unref();
}
