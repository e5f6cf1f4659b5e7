import type { Driver } from '../languages/driver.js';
import type { Capability } from '../protocol/capabilities.js';
import { badInput } from '../protocol/errors.js';
import { say, toolCall } from '../protocol/message.js';
import { deferred, Sequence } from '../support/async.js';

/** One connection to a debugger: the program, or one of its processes or threads. */
export class DebuggerConnection {
  /** Code that was edited after this is not what the process runs. */
  readonly startedAt = Date.now();
  readonly closed = deferred();
  /** Changes to its breakpoints go one at a time, since each replaces the last. */
  readonly configuring = new Sequence();
  /** `configuring` from the moment it takes breakpoints, `open` once the handshake is done. */
  phase: 'new' | 'configuring' | 'open' | 'closed' = 'new';
  /** False in a command that runs beside the program, as before its `&&`. */
  stopsAtExceptions = true;
  readonly driver: Driver;

  constructor(create: (connection: DebuggerConnection) => Driver) {
    this.driver = create(this);
  }

  can(capability: Capability): boolean {
    return this.driver.capabilities.includes(capability);
  }
}

export interface ThreadRef {
  connection: DebuggerConnection;
  /** The debugger's own id. */
  thread: number;
}

/** The live connections, and one series of small thread numbers over all of them. */
export class Connections {
  everOpened = false;
  readonly #live = new Set<DebuggerConnection>();
  readonly #numbers = new Map<DebuggerConnection, Map<number, number>>();
  #lastNumber = 0;

  get size(): number {
    return this.#live.size;
  }

  /** Those that can be configured or asked, oldest first. */
  get ready(): DebuggerConnection[] {
    return [...this.#live].filter((connection) => connection.phase !== 'new');
  }

  add(connection: DebuggerConnection): void {
    if (connection.phase !== 'closed') this.#live.add(connection);
  }

  remove(connection: DebuggerConnection): void {
    connection.phase = 'closed';
    this.#live.delete(connection);
    this.#numbers.delete(connection);
    connection.closed.resolve();
  }

  async allClosed(): Promise<void> {
    await Promise.all([...this.#live].map((connection) => connection.closed.promise));
  }

  numberOf({ connection, thread }: ThreadRef): number {
    const numbers = this.#numbers.get(connection) ?? new Map<number, number>();
    this.#numbers.set(connection, numbers);
    if (!numbers.has(thread)) numbers.set(thread, ++this.#lastNumber);
    return numbers.get(thread) as number;
  }

  find(number: number): ThreadRef {
    for (const [connection, numbers] of this.#numbers) {
      for (const [thread, candidate] of numbers) if (candidate === number) return { connection, thread };
    }
    throw badInput(
      say`There is no thread ${number}. ${toolCall('inspect', { what: 'threads' })} lists them.`,
    );
  }
}
