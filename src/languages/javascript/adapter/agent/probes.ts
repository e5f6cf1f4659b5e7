import { hitMatches, type ProbeEvent } from '../../../../protocol/breakpoints.js';
import type { LiveProbe, RawProbeEvent } from './contract.js';
import type { Outbox } from './outbox.js';
import type { Previews } from './previews.js';
import type { Tests } from './tests.js';
import type { Tracer } from './tracer.js';

/** Kept from before a test can fake it. Its whole milliseconds average out over many passes. */
const now = Date.now;
/** Roughly what V8 takes to compile and run a breakpoint's condition, as it does at every pass (Node 20 to 24). */
const CONDITION_MS = 0.3;

/** Runs the probes of a breakpoint from inside its condition, so that only a stop costs a pause. */
export class Probes {
  readonly #totals = new Map<number, ProbeEvent>();

  constructor(
    private readonly outbox: Outbox,
    private readonly previews: Previews,
    private readonly tracer: Tracer,
    private readonly tests: Tests,
  ) {}

  /** Whether the program is to stop. */
  reach(site: number, ...probes: LiveProbe[]): boolean {
    const stopping = probes.filter((probe) => this.#pass(probe) && probe.stops).map(({ id }) => id);
    return stopping.length > 0 && this.outbox.pauseFor({ kind: 'site', site, probes: stopping });
  }

  #pass(probe: LiveProbe): boolean {
    const totals = this.#totals.get(probe.id) ?? { id: probe.id, passes: 0, hits: 0 };
    this.#totals.set(probe.id, totals);
    const began = now();
    totals.untimedMs = ++totals.passes * CONDITION_MS;
    const counted =
      this.tests.admits(probe) && this.#holds(probe, totals) && hitMatches(probe.hit, ++totals.hits);
    const notes = counted && (probe.record ?? probe.log ?? probe.trace) && this.#notes(probe, totals);
    totals.timedMs = (totals.timedMs ?? 0) + now() - began;
    if (notes || totals.passes === 1) this.outbox.event({ ...totals, ...notes });
    else this.outbox.counts(totals);
    return counted;
  }

  #holds({ condition }: LiveProbe, totals: ProbeEvent): boolean {
    try {
      return !condition || Boolean(condition());
    } catch (error) {
      totals.errors = (totals.errors ?? 0) + 1;
      totals.error ??= this.previews.thrown(error);
      if (totals.errors === 1) this.outbox.event({ ...totals });
      return false;
    }
  }

  #notes({ record, log, trace }: LiveProbe, totals: ProbeEvent): Partial<RawProbeEvent> {
    const args =
      trace?.args.map((read, index) => [trace.names[index] ?? '', this.#show(read, 'line')] as const) ?? [];
    const { depth = 0, calledFrom } = trace ? this.tracer.enter(totals, trace.ends) : {};
    return {
      values: record?.map((read) => this.#show(read, 'line')),
      log: log?.map((part) => (typeof part === 'string' ? part : this.#show(part, 'plain'))).join(''),
      call: trace && { args: Object.fromEntries(args), depth, function: trace.function },
      calledFrom,
    };
  }

  #show(read: () => unknown, style: 'line' | 'plain'): string {
    try {
      return this.previews[style](read());
    } catch (error) {
      return `<error: ${this.previews.thrown(error)}>`;
    }
  }
}
