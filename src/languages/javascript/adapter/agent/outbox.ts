import type { Cause, Notice, RawProbeEvent } from './contract.js';

const BATCH_MS = 20;

/**
 * Sends notices to the adapter, in order with the inspector's own events and with no round trip. A burst of hits
 * goes in batches, the last of them as soon as the running code gives way.
 */
export class Outbox {
  /** Set while a caller's expression runs, when V8 cannot pause: the probes that would have stopped. */
  skipped: Set<number> | undefined;
  #events: RawProbeEvent[] = [];
  readonly #counts = new Map<number, RawProbeEvent>();
  #sentAt = 0;
  #scheduled = false;

  constructor(private readonly binding: (text: string) => void) {}

  event(event: RawProbeEvent): void {
    this.#counts.delete(event.id);
    this.#events.push(event);
    // A log line has its place in the output, and a first pass may be the program's last act.
    if (event.log !== undefined || event.passes === 1) this.flush();
    else this.#flushSoon();
  }

  /** Totals alone, which a later event makes redundant. */
  counts(event: RawProbeEvent): void {
    this.#counts.set(event.id, event);
    this.#flushSoon();
  }

  /** Says why a pause is wanted. Returns whether there can be one, as a breakpoint's condition does. */
  pauseFor(cause: Cause): boolean {
    if (!this.skipped) this.notify(cause);
    else if (cause.kind === 'site') for (const id of cause.probes) this.skipped.add(id);
    return !this.skipped;
  }

  notify(notice: Notice): void {
    this.flush();
    this.#send(notice);
  }

  flush(): void {
    const events = [...this.#events, ...this.#counts.values()];
    if (events.length === 0) return;
    this.#events = [];
    this.#counts.clear();
    this.#sentAt = Date.now();
    this.#send({ kind: 'probes', events });
  }

  #flushSoon(): void {
    if (Date.now() - this.#sentAt >= BATCH_MS) return this.flush();
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.flush();
    });
  }

  #send(notice: Notice): void {
    this.binding(JSON.stringify(notice));
  }
}
