// Finds where in a script a breakpoint belongs, and puts it there.
import type { Debugger } from 'node:inspector';
import type { Binding, Place, Probe } from '../../../protocol/breakpoints.js';
import { ignore } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import {
  endsOf,
  hasExpressions,
  pauseCondition,
  reachCondition,
  type Callee,
  type Condition,
} from './conditions.js';
import { frameNames, resolverAt } from './names/at-position.js';
import type { Script } from './script.js';
import type { FileLine } from './source-map.js';
import type { SharedBreakpoints } from './shared-breakpoints.js';
import type { FunctionOutline, Range } from './syntax.js';

export interface Site {
  id: number;
  place: Exclude<Place, { kind: 'data' }>;
  probes: Probe[];
  binding: Binding;
}

const MAPPED_TRIES = 40;
const ENTRY_STATEMENTS = 30;
const NO_CODE = 'there is no code to run at or after this line';
const REWRITTEN =
  "the code that runs differs from this file, and has no source map. Restart if the file was edited; if it was rewritten as it loaded, turn on that tool's source maps";
const NO_AGENT = 'this file runs in a context that the debugger could not enter';

/** `Cart.total`, `Cart#total` and `Cart.prototype.total()` are the same. */
export function namePath(name: string): string[] {
  const dotted = name
    .trim()
    .replace(/\(\)$/, '')
    .replace(/(?<=[\w$])#/g, '.');
  return dotted.split('.').filter((part) => part !== 'prototype');
}

function isNamed({ path }: FunctionOutline, wanted: string[]): boolean {
  const endsWith = (names: string[]): boolean =>
    names.length >= wanted.length &&
    wanted.every(
      (name, index) => name === '*' || [name, `#${name}`].includes(names.at(index - wanted.length) ?? ''),
    );
  return endsWith(path) || (path.at(-1) === 'constructor' && endsWith(path.slice(0, -1)));
}

export interface PlacementEvents {
  /** Code of a wanted file may run unseen. */
  lost(file: string, why: string): void;
  note(text: string): void;
}

export class Placement {
  /** Some function's first statement is in a loop, so the agent must hear which frames a throw ends. */
  countsEntries = false;
  readonly #contexts = new Map<number, Promise<boolean>>();

  constructor(
    private readonly shared: SharedBreakpoints,
    private readonly agent: AgentLink,
    private readonly events: PlacementEvents,
  ) {}

  /** Nothing if the script has no code for this site. */
  async place(site: Site, script: Script): Promise<Binding | undefined> {
    const { place } = site;
    if (!(place.file ? script.holds(place.file) : script.user)) return undefined;
    const wanted = place.kind === 'function' ? namePath(place.name) : [];
    const word = wanted.findLast((name) => name !== '*') ?? '';
    if (word && !(await script.text()).source.includes(word)) return undefined;
    const obstacle = await this.#obstacleIn(script);
    if (obstacle) {
      this.events.lost(place.file ?? script.file ?? script.url, obstacle);
      return { verified: false, message: obstacle };
    }
    if (place.kind === 'line') return this.#onLine(site, place, script);
    let first: FileLine | undefined;
    for (const found of (await script.outline()).functions.filter((each) => isNamed(each, wanted))) {
      const where = await this.#inFunction(site, found, script);
      first ??= where;
    }
    return first && { verified: true, ...first };
  }

  /** On each of the first statements, since imports and compilers make it hard to tell which runs first. */
  async atEntry(owner: object, script: Script): Promise<void> {
    const [text, { statements }] = await Promise.all([script.text(), script.outline()]);
    const condition = pauseCondition(this.agent.name, 'entry');
    const starts = statements
      .map((offset) => text.position(offset))
      .filter((start) => script.original(start, false));
    // A runner's wrapper, or a file with no statement, has only its start.
    for (const start of starts.length > 0 ? starts.slice(0, ENTRY_STATEMENTS) : [text.position(0)]) {
      await this.shared.add(owner, { ...start, scriptId: script.id }, condition);
    }
  }

  async #obstacleIn(script: Script): Promise<string | undefined> {
    const { contextId } = script;
    const entered = this.#contexts.get(contextId) ?? this.agent.isIn(contextId);
    this.#contexts.set(contextId, entered);
    await script.compare();
    if (script.rewritten) return REWRITTEN;
    return (await entered) ? undefined : NO_AGENT;
  }

  async #onLine(site: Site, wanted: FileLine, script: Script): Promise<Binding> {
    const map = script.map?.files.includes(wanted.file) ? script.map : undefined;
    if (!map) script.showGenerated = true;
    for (const position of map?.generated(wanted, MAPPED_TRIES) ?? [
      { lineNumber: wanted.line - 1, columnNumber: 0 },
    ]) {
      const location = { ...position, scriptId: script.id };
      const actual = await this.shared.locate(location);
      if (!actual) continue;
      const moved =
        actual.lineNumber !== position.lineNumber || actual.columnNumber !== position.columnNumber;
      const shown = moved ? await script.insideReturn(actual) : actual;
      const found = map ? map.original(shown) : script.original(shown);
      // Compilers hoist, so the code after a mapping may come from anywhere.
      const mapped = map?.original(position)?.line ?? wanted.line;
      if (found?.file !== wanted.file || (map && found.line !== mapped)) continue;
      const { code, borrows } = await this.#condition(site, script, shown);
      await this.shared.add(site, location, code, borrows);
      return { verified: true, ...found };
    }
    return { verified: false, message: NO_CODE };
  }

  async #condition(
    { id, probes }: Site,
    script: Script,
    at: Debugger.Location,
    within?: Callee,
  ): Promise<Condition> {
    const resolve = probes.some(hasExpressions)
      ? await resolverAt(this.agent.name, { ...at, script })
      : undefined;
    return reachCondition(this.agent.name, id, probes, resolve, within);
  }

  async #inFunction(site: Site, within: FunctionOutline, script: Script): Promise<FileLine | undefined> {
    const [text, { loops, loopVariables }] = await Promise.all([script.text(), script.outline()]);
    const stops = (await script.stopsFrom(text.position(within.start)).catch(ignore)) ?? [];
    const isIn = (ranges: Range[], stop: Debugger.Location): boolean =>
      ranges.some(
        ({ start, end }) => start >= within.entry && start <= text.offset(stop) && text.offset(stop) < end,
      );
    const entry = stops.find((stop) => text.offset(stop) >= within.entry && !isIn(loopVariables, stop));
    if (!entry) return undefined;
    const shown = entry.type === 'return' ? await script.insideReturn(entry) : entry;
    const where = script.original(shown);
    const { file } = site.place;
    if (!where || (file ? where.file !== file && script.file !== file : script.place(shown).library))
      return undefined;

    const { name } = this.agent;
    const traced = site.probes.some(({ trace }) => trace);
    if (traced && endsOf(within) === 'promise') this.agent.tell('tracer.watchPromises()');
    const renamed = new Map(traced && script.map ? (await frameNames({ ...shown, script })).renamed : []);
    const labels = within.parameters.map((parameter) => renamed.get(parameter) ?? parameter);
    const { code, borrows } = await this.#condition(site, script, shown, { ...within, labels });
    const returns = stops.filter(({ type }) => type === 'return');
    if (isIn(loops, entry)) {
      const id = `'${site.id}:${script.id}:${within.start}'`;
      await this.shared.add(
        site,
        entry,
        `${name}.entries.isNew(${id}, ${String(within.async)}) && ${code}`,
        borrows,
      );
      await this.#followLoopingCalls(site, id, within, script, stops);
    } else {
      await this.shared.add(site, entry, code, borrows);
    }
    for (const stop of traced && endsOf(within) === 'return' ? returns : []) {
      await this.shared.add(site, stop, `${name}.tracer.returning()`);
    }
    return where;
  }

  /** Tells the agent whenever a function that begins with a loop leaves the stack. */
  async #followLoopingCalls(
    site: Site,
    id: string,
    within: FunctionOutline,
    script: Script,
    stops: Debugger.BreakLocation[],
  ): Promise<void> {
    this.countsEntries = true;
    const [text, { awaits }] = await Promise.all([script.text(), script.outline()]);
    for (const offset of awaits.filter((each) => within.entry <= each && each < within.end)) {
      if ((await script.functionAt(text.position(offset))) !== within) continue;
      const before = stops.findLast((stop) => text.offset(stop) <= offset);
      if (before) await this.shared.add(site, before, `${this.agent.name}.entries.awaits(${id})`);
    }
    for (const stop of stops.filter(({ type }) => type === 'return')) {
      await this.shared.add(site, stop, `${this.agent.name}.entries.returns(${id})`);
    }
    if (within.generator) {
      this.events.note(
        `${within.path.join('.')} is a generator that begins with a loop, where V8 cannot tell a new one from the next turn. One that starts before an earlier one has finished may be miscounted.`,
      );
    }
  }
}
