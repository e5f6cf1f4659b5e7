import type { Cost, Probe, ProbeEvent } from '../../protocol/breakpoints.js';
import { maskFilled } from '../../support/mask.js';
import type { DebuggerConnection } from '../connections.js';
import type { Outbox } from '../outbox.js';

export interface Counts extends Cost {
  passes: number;
  hits: number;
  errors: number;
  error?: string;
}

type Totals = Counts & { processes?: number; mostHits?: number };

interface Entry {
  probe: Probe;
  total: Totals;
  /** What each process has reported so far. */
  byConnection: WeakMap<DebuggerConnection, Counts>;
}

/** A traced call that has not ended. `ownHit` is its number in its process, and `hit` over all of them. */
interface OpenCall {
  id: number;
  ownHit: number;
  hit: number;
  depth: number;
}

/** Calls that never end, such as abandoned generators, must not pile up. */
const MAX_OPEN_CALLS = 50_000;

/** Roughly what Delve, GDB or LLDB takes to stop the program and resume it. */
const STOP_MS = 1;

const none = (): Counts => ({ passes: 0, hits: 0, errors: 0 });

/** Adds up what probes report, over all the program's processes, and passes on their rows and messages. */
export class Tally {
  #entries = new Map<number, Entry>();
  /** Oldest first. */
  readonly #openCalls = new WeakMap<DebuggerConnection, OpenCall[]>();

  constructor(
    private readonly outbox: Pick<Outbox, 'row' | 'output'>,
    private readonly changed: () => void,
    private readonly masking = false,
  ) {}

  expect(probes: Probe[]): void {
    const fresh = (probe: Probe): Entry => ({ probe, total: none(), byConnection: new WeakMap() });
    this.#entries = new Map(probes.map((probe) => [probe.id, this.#entries.get(probe.id) ?? fresh(probe)]));
  }

  totalOf(id: number): Totals {
    return this.#entries.get(id)?.total ?? none();
  }

  countsAt(connection: DebuggerConnection, id: number): Counts {
    return this.#entries.get(id)?.byConnection.get(connection) ?? none();
  }

  add(connection: DebuggerConnection, event: ProbeEvent): void {
    const entry = this.#entries.get(event.id);
    if (!entry) return;
    const { probe, total } = entry;
    const own = entry.byConnection.get(connection) ?? none();
    entry.byConnection.set(connection, own);
    if (own.hits === 0 && event.hits > 0) total.processes = (total.processes ?? 0) + 1;
    total.mostHits = Math.max(total.mostHits ?? 0, event.hits);
    for (const name of ['passes', 'hits', 'errors'] as const) {
      const growth = Math.max((event[name] ?? 0) - own[name], 0);
      own[name] += growth;
      total[name] += growth;
    }
    total.error ??= event.error;
    // Processes run side by side, so the slowest one's time stands for all.
    own.timedMs = Math.max(own.timedMs ?? 0, event.timedMs ?? 0);
    total.timedMs = Math.max(total.timedMs ?? 0, own.timedMs);
    const untimedMs = connection.can('recordsWithoutStop') ? event.untimedMs : own.passes * STOP_MS;
    total.untimedMs = Math.max(total.untimedMs ?? 0, untimedMs ?? 0);

    this.#addRows(connection, probe, event, total.hits - (own.hits - event.hits));
    if (event.log !== undefined)
      this.outbox.output(`${this.masking ? maskFilled(probe.log ?? [], event.log) : event.log}\n`);
    this.changed();
  }

  #addRows(connection: DebuggerConnection, probe: Probe, event: ProbeEvent, hit: number): void {
    const { id, call, result, values } = event;
    const open = this.#openCalls.get(connection) ?? [];
    this.#openCalls.set(connection, open);
    const recorded = Object.fromEntries((values ?? []).map((value, at) => [probe.record?.[at] ?? '', value]));
    if (call) {
      const { args, ...rest } = call;
      this.outbox.row({ breakpoint: id, hit, ...rest, values: { ...args, ...recorded } });
      if (open.length >= MAX_OPEN_CALLS) open.splice(0, MAX_OPEN_CALLS / 2);
      open.push({ id, ownHit: event.hits, hit, depth: call.depth });
    } else if (values) {
      // Without results, nothing tells whether a traced call is still under way.
      const around = connection.can('traceResults') ? open.at(-1) : undefined;
      this.outbox.row({ breakpoint: id, hit, values: recorded, within: around && around.depth + 1 });
    }
    const index = result ? open.findLastIndex((each) => each.id === id && each.ownHit === result.hit) : -1;
    const [ended] = index < 0 ? [] : open.splice(index, 1);
    if (ended) this.outbox.row({ ...result, breakpoint: id, hit: ended.hit });
  }
}
