// Conditions, hit counts, records, logs and traces. Their values come with the stop: one round trip a pass.
import { hitMatches, type Probe, type ProbeEvent } from '../../../protocol/breakpoints.js';
import { debuggerError, messageOf } from '../../../protocol/errors.js';
import { hasRoomForMore, truthOf } from '../values/evaluator.js';
import { bytesOf, format, formatResults } from '../values/format.js';
import { needsCall } from '../values/syntax.js';
import { Flag, Kind, type Value } from './api.js';
import type { Pass } from './shared-breakpoints.js';

interface OpenCall {
  hit: number;
  frameOffset: number;
}

interface ProbeCounts {
  passes: number;
  hits: number;
  errors: number;
  error?: string;
  /** Traced calls that have not returned, by goroutine, outermost first. */
  calls: Map<number, OpenCall[]>;
}

export function expressionsOf({ condition, record = [], log = [] }: Probe): string[] {
  const logged = log.flatMap((part) => ('expression' in part ? [part.expression] : []));
  return [...(condition === undefined ? [] : [condition]), ...record, ...logged];
}

/** At a breakpoint Delve loads only the start of a value, nothing that takes a call, and not every interface. */
function isComplete(value: Value): boolean {
  if (value.unreadable) return !needsCall(value.unreadable) && !value.unreadable.includes('module data');
  return value.kind === Kind.string ? bytesOf(value).length >= value.len : !hasRoomForMore(value);
}

export class Probes {
  readonly #counts = new Map<number, ProbeCounts>();

  constructor(
    private readonly evaluate: (expression: string, pass: Pass) => Promise<Value[]>,
    private readonly report: (events: ProbeEvent[]) => void,
  ) {}

  /** Returns the ids of the probes that stop the program. */
  async pass(probes: Probe[], pass: Pass): Promise<number[]> {
    const stopping: number[] = [];
    for (const probe of probes) {
      const totals = this.#countsOf(probe);
      totals.passes++;
      const isHit = await this.#holds(probe, totals, pass);
      if (isHit) totals.hits++;
      const counts = isHit && hitMatches(probe.hit, totals.hits);
      const notes = counts ? await this.#notes(probe, totals, pass) : {};
      this.#send(probe, notes);
      if (counts && probe.stops) stopping.push(probe.id);
    }
    return stopping;
  }

  /** A traced function is about to return. */
  returned(probes: Probe[], pass: Pass): void {
    const frameOffset = pass.stack[0]?.FrameOffset ?? 0;
    for (const probe of probes) {
      const calls = this.#unwind(probe, pass.goroutine, (call) => call.frameOffset < frameOffset);
      const call = calls.at(-1)?.frameOffset === frameOffset ? calls.pop() : undefined;
      if (calls.length === 0) this.#countsOf(probe).calls.delete(pass.goroutine);
      if (!call) continue;
      const returned =
        formatResults(pass.arguments.filter(({ flags }) => flags & Flag.result)) ?? '(no result)';
      this.#send(probe, { result: { hit: call.hit, returned } });
    }
  }

  #countsOf({ id }: Probe): ProbeCounts {
    const totals = this.#counts.get(id) ?? { passes: 0, hits: 0, errors: 0, calls: new Map() };
    this.#counts.set(id, totals);
    return totals;
  }

  #send(probe: Probe, notes: Partial<ProbeEvent>): void {
    const { calls, ...counts } = this.#countsOf(probe);
    this.report([{ id: probe.id, ...counts, ...notes }]);
  }

  async #holds({ condition }: Probe, totals: ProbeCounts, pass: Pass): Promise<boolean> {
    try {
      return condition === undefined || truthOf((await this.#values(condition, pass))[0]);
    } catch (error) {
      totals.errors++;
      totals.error ??= messageOf(error);
      return false;
    }
  }

  async #notes(probe: Probe, totals: ProbeCounts, pass: Pass): Promise<Partial<ProbeEvent>> {
    const notes: Partial<ProbeEvent> = {};
    for (const expression of probe.record ?? [])
      (notes.values ??= []).push(await this.#text(expression, pass));
    for (const part of probe.log ?? []) {
      const text = 'text' in part ? part.text : await this.#text(part.expression, pass);
      notes.log = (notes.log ?? '') + text;
    }
    if (!probe.trace) return notes;
    const frameOffset = pass.stack[0]?.FrameOffset ?? 0;
    const calls = this.#unwind(probe, pass.goroutine, (call) => call.frameOffset <= frameOffset);
    const given = pass.arguments.filter(({ flags }) => !(flags & Flag.result));
    notes.call = {
      args: Object.fromEntries(given.map((each) => [each.name, format(each)])),
      depth: calls.length,
    };
    totals.calls.set(pass.goroutine, [...calls, { hit: totals.hits, frameOffset }]);
    return notes;
  }

  /** Closes the calls whose frames are gone though they never returned, and gives those that are left. */
  #unwind(probe: Probe, goroutine: number, isGone: (call: OpenCall) => boolean): OpenCall[] {
    const calls = this.#countsOf(probe).calls.get(goroutine) ?? [];
    for (let last = calls.at(-1); last && isGone(last); last = calls.at(-1)) {
      calls.pop();
      this.#send(probe, { result: { hit: last.hit, threw: 'panic' } });
    }
    return calls;
  }

  async #values(expression: string, pass: Pass): Promise<Value[]> {
    const value = pass.values.get(expression);
    if (!value || !isComplete(value)) return this.evaluate(expression, pass);
    if (value.unreadable) throw debuggerError(value.unreadable.replace(/^eval error: /, ''));
    return [value];
  }

  async #text(expression: string, pass: Pass): Promise<string> {
    try {
      return formatResults(await this.#values(expression, pass)) ?? '(no result)';
    } catch (error) {
      return `<error: ${messageOf(error)}>`;
    }
  }
}
