import type { DriverStop } from '../../languages/driver.js';
import { deferred, type Deferred } from '../../support/async.js';
import { within } from '../../support/deadline.js';
import type { DebuggerConnection } from '../connections.js';
import { StoppedThread } from './stopped-thread.js';

const FREEZE_MS = 2000;

/** Stops that have come and are not yet reported or resumed. Several threads or processes may stop at once. */
export class StopQueue {
  #waiting: StoppedThread[] = [];
  /** Connections that were asked to pause and have not stopped since. */
  readonly #asked = new Map<DebuggerConnection, Deferred<void>>();
  /** A pause that another stop overtook may still come after it. */
  readonly #pausePending = new WeakSet<DebuggerConnection>();

  get all(): readonly StoppedThread[] {
    return this.#waiting;
  }

  arrive(connection: DebuggerConnection, stop: DriverStop): void {
    const asked = stop.reason === 'pause' && this.#pausePending.delete(connection);
    this.#waiting.push(new StoppedThread(connection, stop, asked));
    this.#settle(connection);
  }

  putBack(stopped: StoppedThread): void {
    this.#waiting.push(new StoppedThread(stopped.connection, { ...stopped.stop, reason: 'pause' }, true));
  }

  take(wanted: (stopped: StoppedThread) => boolean): StoppedThread | undefined {
    const index = this.#waiting.findIndex(wanted);
    return index < 0 ? undefined : this.#waiting.splice(index, 1)[0];
  }

  /** Returns how many were dropped. */
  drop(unwanted: (stopped: StoppedThread) => boolean): number {
    const before = this.#waiting.length;
    this.#waiting = this.#waiting.filter((stopped) => !unwanted(stopped));
    return before - this.#waiting.length;
  }

  forget(connection: DebuggerConnection): void {
    this.drop((stopped) => stopped.connection === connection);
    this.#settle(connection);
  }

  /** Asks each connection to pause unless it is stopped, and waits briefly. Rejects only if all refuse. */
  async freeze(connections: DebuggerConnection[], thread?: number): Promise<void> {
    const running = connections.filter(
      (connection) => !this.#waiting.some((stopped) => stopped.connection === connection),
    );
    const outcomes = await Promise.allSettled(
      running.map((connection) => within(this.#pause(connection, thread), FREEZE_MS)),
    );
    const refusals = outcomes.filter((outcome) => outcome.status === 'rejected');
    if (refusals[0] && refusals.length === connections.length) throw refusals[0].reason;
  }

  async #pause(connection: DebuggerConnection, thread: number | undefined): Promise<void> {
    const paused = this.#asked.get(connection) ?? deferred();
    this.#asked.set(connection, paused);
    this.#pausePending.add(connection);
    await Promise.race([paused.promise, connection.driver.pause(thread).then(() => paused.promise)]);
  }

  #settle(connection: DebuggerConnection): void {
    this.#asked.get(connection)?.resolve();
    this.#asked.delete(connection);
  }
}
