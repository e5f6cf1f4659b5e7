import { clearTimeout, setTimeout } from 'node:timers';
import type { ProbeEvent } from '../../../protocol/breakpoints.js';
import type { Cause, Notice } from './contract.js';

const COUNTS_MS = 20;
// Taken now, before a test replaces them with fakes.
const clock = { now: Date.now, setTimeout, clearTimeout, stringify: JSON.stringify };

/** Sends notices to the adapter, in order with the inspector's own events and with no round trip. */
export class Outbox {
  readonly #counts = new Map<number, ProbeEvent>();
  #sentAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly binding: (text: string) => void) {}

  event(event: ProbeEvent): void {
    this.#counts.delete(event.id);
    this.#send({ kind: 'probes', events: [event] });
  }

  /** Totals alone, which a later event makes redundant. */
  counts(event: ProbeEvent): void {
    this.#counts.set(event.id, event);
    if (clock.now() - this.#sentAt >= COUNTS_MS) this.flush();
    else this.#timer ??= clock.setTimeout(() => this.flush(), COUNTS_MS).unref();
  }

  /** Says why a pause is wanted. Returns true, which makes a breakpoint's condition pause. */
  pauseFor(cause: Cause): true {
    this.flush();
    this.#send(cause);
    return true;
  }

  flush(): void {
    clock.clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sentAt = clock.now();
    if (this.#counts.size > 0) this.#send({ kind: 'probes', events: [...this.#counts.values()] });
    this.#counts.clear();
  }

  #send(notice: Notice): void {
    this.binding(clock.stringify(notice));
  }
}
