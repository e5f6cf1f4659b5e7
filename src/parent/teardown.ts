import type { Enclosure } from '../containment/enclosure.js';
import type { Reaped } from '../protocol/results.js';
import { deferred } from '../support/async.js';
import { delay, TIMED_OUT, within } from '../support/deadline.js';
import type { Logger } from '../support/logger.js';
import { forceKill, hasExited, type WorkerProcess } from './worker-process.js';

/** How long SIGKILL gets before the worker counts as a survivor. */
const KILL_WAIT_MS = 500;
const RETRY_MS = 1000;
const WARN_EVERY = 30;

export interface TeardownSubject {
  id: string;
  worker: WorkerProcess;
  /** Resolves once the worker's exit was seen, and its channels have closed. */
  gone: Promise<void>;
  enclosure: Enclosure;
  log: Logger;
  graceMs: number;
}

/** Ends a worker and all that it started: asks, waits, forces, reaps, and keeps at it while anything survives. */
export class Teardown {
  readonly since = new Date();
  readonly reaped: Reaped[] = [];
  /** Resolves only when everything was seen to be gone. */
  readonly done: Promise<void>;
  /** Why processes may be left although the teardown is done. */
  unverified: string | undefined;
  /** What the program had not left running: its descendants, if they were listed before it was ended. */
  family: number[] | undefined;
  readonly #firstRound = deferred();
  #survivors: number[];

  constructor(
    private readonly subject: TeardownSubject,
    private readonly endAttached: boolean,
  ) {
    const { worker } = subject;
    this.#survivors = hasExited(worker) ? [] : [worker.pid as number];
    this.done = this.#run();
  }

  /** Resolves when all is gone, or when one round of asking, forcing and reaping has left survivors. */
  get tried(): Promise<void> {
    return Promise.race([this.done, this.#firstRound.promise]);
  }

  get survivors(): number[] {
    return this.#survivors;
  }

  async #run(): Promise<void> {
    const { id, worker, enclosure, log, graceMs } = this.subject;
    const survey = enclosure.survey?.()?.catch(() => 'unlisted' as const);
    const family = survey && (await within(survey, graceMs));
    if (Array.isArray(family) && family.length > 0) this.family = family;
    await this.#endWorker(family === 'unlisted');
    for (let round = 0; ; round++) {
      const sweeps = [await enclosure.reap(), ...(this.endAttached ? [await enclosure.endAttached()] : [])];
      this.reaped.push(...sweeps.flatMap((sweep) => sweep.reaped));
      const stuck = hasExited(worker) ? [] : [worker.pid as number];
      this.#survivors = [...new Set([...stuck, ...sweeps.flatMap((sweep) => sweep.survivors)])];
      this.unverified = sweeps.find((sweep) => sweep.unverified)?.unverified;
      if (this.#survivors.length === 0) break;
      this.#firstRound.resolve();
      if (round % WARN_EVERY === 0) {
        log.warn(
          `${id}: teardown pending since ${this.since.toISOString()}; survivors: ${this.#survivors.join(', ')}`,
        );
      }
      await delay(RETRY_MS);
    }
    if (this.unverified) log.warn(`${id}: ${this.unverified}`);
    enclosure.release();
  }

  async #endWorker(endGroups: boolean): Promise<void> {
    const { id, worker, gone, log, graceMs } = this.subject;
    if (!hasExited(worker) && worker.connected) {
      worker.send({ kind: 'terminate', endAttached: this.endAttached, endGroups }, () => undefined);
    }
    if ((await within(gone, graceMs)) !== TIMED_OUT || hasExited(worker)) return;
    log.warn(`${id}: Force killing worker ${worker.pid ?? ''}, which did not exit within ${graceMs} ms`);
    await forceKill(worker);
    await within(gone, KILL_WAIT_MS);
  }
}
