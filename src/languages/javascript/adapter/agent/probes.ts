import { hitMatches, type ProbeEvent } from '../../../../protocol/breakpoints.js';
import type { LiveProbe, LiveSite, RawProbeEvent } from './contract.js';
import type { Outbox } from './outbox.js';
import type { Previews } from './previews.js';
import type { Tests } from './tests.js';
import type { Tracer } from './tracer.js';

/** Kept from before a test can fake it. Its whole milliseconds average out over many passes. */
const now = Date.now;
/** Roughly what V8 takes to compile and run a breakpoint's condition, as it does at every pass (Node 20 to 24). */
const CONDITION_MS = 0.15;

/** Each closes over the frame. */
type Expressions = (() => unknown)[];

/** Runs the probes of a breakpoint from inside its condition, so that only a stop costs a pause. */
export class Probes {
  readonly #totals = new Map<number, ProbeEvent>();
  readonly #sites = new Map<string, LiveSite>();

  constructor(
    private readonly outbox: Outbox,
    private readonly previews: Previews,
    private readonly tracer: Tracer,
    private readonly tests: Tests,
  ) {}

  /** Whether the program is to stop. `json` is a `LiveSite`. */
  reach(json: string, ...expressions: Expressions): boolean {
    const known = this.#sites.get(json) ?? (JSON.parse(json) as LiveSite);
    this.#sites.set(json, known);
    const { site, probes } = known;
    const stopping = probes
      .filter((probe) => this.#pass(probe, expressions) && probe.stops)
      .map(({ id }) => id);
    return stopping.length > 0 && this.outbox.pauseFor({ kind: 'site', site, probes: stopping });
  }

  #pass(probe: LiveProbe, expressions: Expressions): boolean {
    const totals = this.#totals.get(probe.id) ?? { id: probe.id, passes: 0, hits: 0 };
    this.#totals.set(probe.id, totals);
    const began = now();
    totals.untimedMs = ++totals.passes * CONDITION_MS;
    const counted =
      this.tests.admits(probe) &&
      this.#holds(probe, expressions, totals) &&
      hitMatches(probe.hit, ++totals.hits);
    const notes =
      counted && (probe.record ?? probe.log ?? probe.trace) && this.#notes(probe, expressions, totals);
    totals.timedMs = (totals.timedMs ?? 0) + now() - began;
    if (notes || totals.passes === 1) this.outbox.event({ ...totals, ...notes });
    else this.outbox.counts(totals);
    return counted;
  }

  #holds({ condition }: LiveProbe, expressions: Expressions, totals: ProbeEvent): boolean {
    try {
      return condition === undefined || Boolean(expressions[condition]?.());
    } catch (error) {
      totals.errors = (totals.errors ?? 0) + 1;
      totals.error ??= this.previews.thrown(error);
      if (totals.errors === 1) this.outbox.event({ ...totals });
      return false;
    }
  }

  #notes(
    { record, log, trace }: LiveProbe,
    expressions: Expressions,
    totals: ProbeEvent,
  ): Partial<RawProbeEvent> {
    const show = (index: number, style: 'line' | 'plain' = 'line'): string => {
      try {
        return this.previews[style](expressions[index]?.());
      } catch (error) {
        return `<error: ${this.previews.thrown(error)}>`;
      }
    };
    const args = trace?.args.map((each, index) => [trace.names[index] ?? '', show(each)] as const) ?? [];
    const { depth = 0, calledFrom } = trace ? this.tracer.enter(totals, trace.ends) : {};
    return {
      values: record?.map((each) => show(each)),
      log: log?.map((part) => (typeof part === 'string' ? part : show(part, 'plain'))).join(''),
      call: trace && { args: Object.fromEntries(args), depth, function: trace.function },
      calledFrom,
    };
  }
}
