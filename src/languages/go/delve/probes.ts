// Conditions, hit counts, records, logs and traces. Their values come with the stop: one round trip a pass.
import { isUtf8 } from 'node:buffer';
import { hitMatches, type Probe, type ProbeEvent } from '../../../protocol/breakpoints.js';
import { debuggerError, messageOf } from '../../../protocol/errors.js';
import { hasRoomForMore, truthOf } from '../values/evaluator.js';
import { format, formatResults, quote } from '../values/format.js';
import { bytesOf, inner } from '../values/parts.js';
import { needsCall, withoutCommand } from '../values/syntax.js';
import { Flag, Kind, type Value } from './api.js';
import type { Pass } from './shared-breakpoints.js';
import type { Sources } from './sources.js';

interface OpenCall {
  probe: Probe;
  hit: number;
  frameOffset: number;
}

interface ProbeCounts {
  passes: number;
  hits: number;
  errors: number;
  error?: string;
  timedMs: number;
}

export function expressionsOf({ condition, record = [], log = [] }: Probe): string[] {
  const logged = log.flatMap((part) => ('expression' in part ? [part.expression] : []));
  return [...(condition === undefined ? [] : [condition]), ...record, ...logged].map(withoutCommand);
}

/** At a breakpoint Delve loads only the start of a value, nothing that takes a call, and not every interface. */
function isComplete(value: Value): boolean {
  if (value.unreadable) return !needsCall(value.unreadable) && !value.unreadable.includes('module data');
  return value.kind === Kind.string ? bytesOf(value).length >= value.len : !hasRoomForMore(value);
}

function offsetOf({ stack }: Pass): number {
  return stack[0]?.FrameOffset ?? 0;
}

/** In a message, a string stands without its quotes, also where an interface holds it. */
function formatForLog(values: Value[]): string | undefined {
  const [first] = values;
  const held = first?.kind === Kind.interface ? inner(first) : first;
  if (values.length !== 1 || held?.kind !== Kind.string || held.unreadable) return formatResults(values);
  const bytes = bytesOf(held);
  const isCut = bytes.length < held.len;
  const text = isUtf8(bytes) ? bytes.toString() : quote(bytes, isCut).slice(1, -1);
  return text + (isCut ? '…' : '');
}

export class Probes {
  readonly #counts = new Map<number, ProbeCounts>();
  /** Traced calls that have not returned, by goroutine, outermost first. */
  readonly #calls = new Map<number, OpenCall[]>();

  constructor(
    private readonly evaluate: (expression: string, pass: Pass) => Promise<Value[]>,
    private readonly report: (events: ProbeEvent[]) => void,
    private readonly sources: Sources,
  ) {}

  /** Returns the ids of the probes that stop the program. An inlined call has no return to wait for. */
  async pass(probes: Probe[], pass: Pass, isInlined = false): Promise<number[]> {
    const stopping: number[] = [];
    // A call that was open at this very place in the stack has ended.
    if (!isInlined && probes.some(({ trace }) => trace)) this.#unwind(pass.goroutine, offsetOf(pass) + 1);
    for (const probe of probes) {
      const totals = this.#countsOf(probe);
      const began = performance.now();
      totals.passes++;
      const isHit = await this.#holds(probe, totals, pass);
      if (isHit) totals.hits++;
      const counts = isHit && hitMatches(probe.hit, totals.hits);
      const notes = counts ? await this.#notes(probe, pass) : {};
      if (counts && probe.trace) notes.call = this.#beginCall(probe, pass, isInlined);
      totals.timedMs += performance.now() - began;
      this.#send(probe, notes);
      if (counts && probe.stops) stopping.push(probe.id);
    }
    return stopping;
  }

  /** A traced function is about to return. */
  returned(pass: Pass): void {
    const frameOffset = offsetOf(pass);
    this.#unwind(pass.goroutine, frameOffset);
    const returned =
      formatResults(pass.arguments.filter(({ flags }) => flags & Flag.result)) ?? '(no result)';
    this.#endCalls(pass.goroutine, frameOffset + 1, { returned });
  }

  /** A panic was recovered in the frame that ends at this offset. The calls beneath it are over. */
  recovered(goroutine: number, offset: number, message: string): void {
    this.#endCalls(goroutine, offset + 1, { threw: `panic: ${message}` });
  }

  #countsOf({ id }: Probe): ProbeCounts {
    const totals = this.#counts.get(id) ?? { passes: 0, hits: 0, errors: 0, timedMs: 0 };
    this.#counts.set(id, totals);
    return totals;
  }

  #send(probe: Probe, notes: Partial<ProbeEvent>): void {
    this.report([{ id: probe.id, ...this.#countsOf(probe), ...notes }]);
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

  async #notes(probe: Probe, pass: Pass): Promise<Partial<ProbeEvent>> {
    const notes: Partial<ProbeEvent> = {};
    for (const expression of probe.record ?? [])
      (notes.values ??= []).push(await this.#text(expression, pass));
    for (const part of probe.log ?? []) {
      const text = 'text' in part ? part.text : await this.#text(part.expression, pass, formatForLog);
      notes.log = (notes.log ?? '') + text;
    }
    return notes;
  }

  #beginCall(probe: Probe, pass: Pass, isInlined: boolean): ProbeEvent['call'] {
    const frameOffset = offsetOf(pass);
    const calls = this.#calls.get(pass.goroutine) ?? [];
    const around = calls
      .map((call) => call.frameOffset)
      .filter((offset) => isInlined || offset > frameOffset);
    const given = pass.arguments.filter(({ flags }) => !(flags & Flag.result));
    if (!isInlined)
      this.#calls.set(pass.goroutine, [...calls, { probe, hit: this.#countsOf(probe).hits, frameOffset }]);
    return {
      args: Object.fromEntries(given.map((each) => [each.name, format(each)])),
      depth: new Set(around).size,
      caller: pass.stack[1] && this.sources.describe(pass.stack[1]),
    };
  }

  /** Ends the calls whose frames are gone though they never returned. */
  #unwind(goroutine: number, deeperThan: number): void {
    this.#endCalls(goroutine, deeperThan, { threw: 'panic' });
  }

  #endCalls(goroutine: number, deeperThan: number, outcome: { returned?: string; threw?: string }): void {
    const calls = this.#calls.get(goroutine) ?? [];
    for (let last = calls.at(-1); last && last.frameOffset < deeperThan; last = calls.at(-1)) {
      calls.pop();
      this.#send(last.probe, { result: { hit: last.hit, ...outcome } });
    }
    if (calls.length === 0) this.#calls.delete(goroutine);
  }

  async #values(expression: string, pass: Pass): Promise<Value[]> {
    const value = pass.values.get(withoutCommand(expression));
    if (!value || !isComplete(value)) return this.evaluate(expression, pass);
    if (value.unreadable) throw debuggerError(value.unreadable.replace(/^eval error: /, ''));
    return [value];
  }

  async #text(expression: string, pass: Pass, show = formatResults): Promise<string> {
    try {
      return show(await this.#values(expression, pass)) ?? '(no result)';
    } catch (error) {
      return `<error: ${messageOf(error)}>`;
    }
  }
}
