import type { Probe, ProbeEvent } from '../../protocol/breakpoints.js';
import { maskFilled } from '../../support/mask.js';
import type { DebuggerConnection } from '../connections.js';
import type { Outbox } from '../outbox.js';

export interface Counts {
  passes: number;
  hits: number;
  errors: number;
  error?: string;
}

interface Entry {
  probe: Probe;
  total: Counts;
  /** What each process has reported so far, and the overall hit numbers of its traced calls that are under way. */
  byConnection: WeakMap<DebuggerConnection, Counts & { calls: Map<number, number> }>;
}

const none = (): Counts => ({ passes: 0, hits: 0, errors: 0 });

/** Adds up what probes report, over all the program's processes, and passes on their rows and messages. */
export class Tally {
  #entries = new Map<number, Entry>();

  constructor(
    private readonly outbox: Pick<Outbox, 'row' | 'output'>,
    private readonly changed: () => void,
    private readonly masking = false,
  ) {}

  expect(probes: Probe[]): void {
    const fresh = (probe: Probe): Entry => ({ probe, total: none(), byConnection: new WeakMap() });
    this.#entries = new Map(probes.map((probe) => [probe.id, this.#entries.get(probe.id) ?? fresh(probe)]));
  }

  totalOf(id: number): Counts {
    return this.#entries.get(id)?.total ?? none();
  }

  countsAt(connection: DebuggerConnection, id: number): Counts {
    return this.#entries.get(id)?.byConnection.get(connection) ?? none();
  }

  add(connection: DebuggerConnection, event: ProbeEvent): void {
    const entry = this.#entries.get(event.id);
    if (!entry) return;
    const { probe, total } = entry;
    const own = entry.byConnection.get(connection) ?? { ...none(), calls: new Map<number, number>() };
    entry.byConnection.set(connection, own);
    for (const name of ['passes', 'hits', 'errors'] as const) {
      const growth = Math.max((event[name] ?? 0) - own[name], 0);
      own[name] += growth;
      total[name] += growth;
    }
    total.error ??= event.error;

    const row = { breakpoint: probe.id, hit: total.hits - (own.hits - event.hits) };
    const recorded = Object.fromEntries(
      (event.values ?? []).map((value, at) => [probe.record?.[at] ?? '', value]),
    );
    if (event.call) {
      own.calls.set(event.hits, row.hit);
      this.outbox.row({ ...row, values: { ...event.call.args, ...recorded }, depth: event.call.depth });
    } else if (event.values) {
      this.outbox.row({ ...row, values: recorded });
    }
    if (event.result) {
      const hit = own.calls.get(event.result.hit);
      own.calls.delete(event.result.hit);
      if (hit !== undefined) this.outbox.row({ ...event.result, breakpoint: probe.id, hit });
    }
    if (event.log !== undefined)
      this.outbox.output(`${this.masking ? maskFilled(probe.log ?? [], event.log) : event.log}\n`);
    this.changed();
  }
}
