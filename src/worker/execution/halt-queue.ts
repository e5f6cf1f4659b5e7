import type { DriverStop } from '../../languages/driver.js';
import { deferred, type Deferred } from '../../support/async.js';
import { within } from '../../support/deadline.js';
import type { Link } from '../links.js';
import { Halt } from './halt.js';

const FREEZE_MS = 2000;

/** Stops that have come and are not yet reported or resumed. Several threads or processes may stop at once. */
export class HaltQueue {
  #waiting: Halt[] = [];
  /** Connections that were asked to pause and have not stopped since. */
  readonly #asked = new Map<Link, Deferred<void>>();
  /** A pause that another stop overtook may still come after it. */
  readonly #owed = new WeakSet<Link>();

  get all(): readonly Halt[] {
    return this.#waiting;
  }

  arrive(link: Link, stop: DriverStop): void {
    const asked = stop.reason === 'pause' && this.#owed.delete(link);
    this.#waiting.push(new Halt(link, stop, asked));
    this.#settle(link);
  }

  putBack(halt: Halt): void {
    this.#waiting.push(new Halt(halt.link, { ...halt.stop, reason: 'pause' }, true));
  }

  take(wanted: (halt: Halt) => boolean): Halt | undefined {
    const index = this.#waiting.findIndex(wanted);
    return index < 0 ? undefined : this.#waiting.splice(index, 1)[0];
  }

  /** Returns how many were dropped. */
  drop(unwanted: (halt: Halt) => boolean): number {
    const before = this.#waiting.length;
    this.#waiting = this.#waiting.filter((halt) => !unwanted(halt));
    return before - this.#waiting.length;
  }

  forget(link: Link): void {
    this.drop((halt) => halt.link === link);
    this.#settle(link);
  }

  /** Asks each connection to pause unless it is stopped, and waits briefly. Rejects only if all refuse. */
  async freeze(links: Link[], thread?: number): Promise<void> {
    const running = links.filter((link) => !this.#waiting.some((halt) => halt.link === link));
    const outcomes = await Promise.allSettled(
      running.map((link) => within(this.#pause(link, thread), FREEZE_MS)),
    );
    const refusals = outcomes.filter((outcome) => outcome.status === 'rejected');
    if (refusals[0] && refusals.length === links.length) throw refusals[0].reason;
  }

  async #pause(link: Link, thread: number | undefined): Promise<void> {
    const stopped = this.#asked.get(link) ?? deferred();
    this.#asked.set(link, stopped);
    this.#owed.add(link);
    await Promise.race([stopped.promise, link.driver.pause(thread).then(() => stopped.promise)]);
  }

  #settle(link: Link): void {
    this.#asked.get(link)?.resolve();
    this.#asked.delete(link);
  }
}
