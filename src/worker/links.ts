import type { Driver } from '../languages/driver.js';
import { badInput } from '../protocol/errors.js';
import { deferred, Sequence } from '../support/async.js';

/** One connection to a debugger: the program, or one of its processes or threads. */
export class Link {
  /** Code that was edited after this is not what the process runs. */
  readonly startedAt = Date.now();
  readonly closed = deferred();
  /** Changes to its breakpoints go one at a time, since each replaces the last. */
  readonly configuring = new Sequence();
  /** `configuring` from the moment it takes breakpoints, `open` once the handshake is done. */
  phase: 'new' | 'configuring' | 'open' | 'closed' = 'new';
  readonly driver: Driver;

  constructor(create: (link: Link) => Driver) {
    this.driver = create(this);
  }
}

export interface ThreadRef {
  link: Link;
  /** The debugger's own id. */
  thread: number;
}

/** The live connections, and one series of small thread numbers over all of them. */
export class Links {
  everOpened = false;
  readonly #live = new Set<Link>();
  readonly #numbers = new Map<Link, Map<number, number>>();
  #lastNumber = 0;

  get size(): number {
    return this.#live.size;
  }

  /** Those that can be configured or asked, oldest first. */
  get ready(): Link[] {
    return [...this.#live].filter((link) => link.phase !== 'new');
  }

  add(link: Link): void {
    if (link.phase !== 'closed') this.#live.add(link);
  }

  remove(link: Link): void {
    link.phase = 'closed';
    this.#live.delete(link);
    this.#numbers.delete(link);
    link.closed.resolve();
  }

  async allClosed(): Promise<void> {
    await Promise.all([...this.#live].map((link) => link.closed.promise));
  }

  numberOf({ link, thread }: ThreadRef): number {
    const numbers = this.#numbers.get(link) ?? new Map<number, number>();
    this.#numbers.set(link, numbers);
    if (!numbers.has(thread)) numbers.set(thread, ++this.#lastNumber);
    return numbers.get(thread) as number;
  }

  find(number: number): ThreadRef {
    for (const [link, numbers] of this.#numbers) {
      for (const [thread, candidate] of numbers) if (candidate === number) return { link, thread };
    }
    throw badInput(`There is no thread ${number}. inspect {what: "threads"} lists them.`);
  }
}
