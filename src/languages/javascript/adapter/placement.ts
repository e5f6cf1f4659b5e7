// Finds where in a script a breakpoint belongs, and puts it there.
import type { Debugger } from 'node:inspector';
import path from 'node:path';
import type { Binding, Place, Probe } from '../../../protocol/breakpoints.js';
import type { AgentLink } from './agent-link.js';
import {
  endsOf,
  hasExpressions,
  pauseCondition,
  reachCondition,
  type Callee,
  type Condition,
} from './conditions.js';
import type { Emit } from './events.js';
import { frameNames, resolverAt } from './names/at-position.js';
import type { Borrowed } from './names/resolve.js';
import type { Script } from './script.js';
import type { FileLine } from './source-map.js';
import type { SharedBreakpoints } from './shared-breakpoints.js';
import type { FunctionOutline, Range } from './syntax.js';

export interface Site {
  id: number;
  /** The worker's name for it. */
  key: string;
  place: Exclude<Place, { kind: 'data' }>;
  probes: Probe[];
  binding: Binding;
}

const MAPPED_TRIES = 40;
const ENTRY_STATEMENTS = 30;
const NO_CODE = 'there is no code to run at or after this line';
const REWRITTEN =
  "the code that runs differs from this file, and has no source map. Restart if the file was edited; if it was rewritten as it loaded, turn on that tool's source maps";

/** `Cart.total`, `Cart#total` and `Cart.prototype.total()` are the same. */
export function namePath(name: string): string[] {
  const dotted = name
    .trim()
    .replace(/\(\)$/, '')
    .replace(/(?<=[\w$])#/g, '.');
  return dotted.split('.').filter((part) => part !== 'prototype');
}

function isNamed({ path: own }: FunctionOutline, wanted: string[]): boolean {
  const endsWith = (names: string[]): boolean =>
    names.length >= wanted.length &&
    wanted.every(
      (name, index) => name === '*' || [name, `#${name}`].includes(names.at(index - wanted.length) ?? ''),
    );
  return endsWith(own) || (own.at(-1) === 'constructor' && endsWith(own.slice(0, -1)));
}

/**
 * V8 drops a declared function that nothing refers to, and answers with the positions of the code after it. Such a
 * function has none: it cannot run, and a breakpoint in it needs nothing placed.
 */
async function stopsIn({ start, end }: FunctionOutline, script: Script): Promise<Debugger.BreakLocation[]> {
  const text = await script.text();
  const stops = await script.stopsFrom(text.position(start));
  return stops.filter((stop) => text.offset(stop) <= end);
}

/** Why a breakpoint must not move: out of an arm of `?:`, `&&` or `??`, it would stop whether or not that arm ran. */
async function armWithoutStop(
  wanted: FileLine,
  next: Debugger.Location,
  script: Script,
): Promise<string | undefined> {
  const [text, { arms }] = await Promise.all([script.text(), script.outline()]);
  const lineAt = (offset: number): number => {
    const found = script.original(text.position(offset));
    return found?.file === wanted.file ? found.line : NaN;
  };
  const arm = arms.find(({ start, end }) => lineAt(start) <= wanted.line && wanted.line <= lineAt(end - 1));
  if (!arm || (arm.start <= text.offset(next) && text.offset(next) < arm.end)) return undefined;
  return `V8 cannot stop in this part of an expression, which runs only sometimes. Break at line ${lineAt(arm.whole)}, where the expression begins, with a condition`;
}

/** V8's last positions before a function leaves the stack, other than by a throw. */
type Exits = Record<'returns' | 'throughFinally' | 'awaits', Debugger.Location[]>;

async function exitsOf(
  within: FunctionOutline,
  script: Script,
  stops: Debugger.BreakLocation[],
): Promise<Exits> {
  const [text, { functions, awaits, returnsThroughFinally }] = await Promise.all([
    script.text(),
    script.outline(),
  ]);
  const stopsAt = (offsets: number[]): Debugger.Location[] =>
    offsets
      .filter((offset) => within.entry <= offset && offset < within.end)
      .filter((offset) => functions.find(({ start, end }) => start <= offset && offset < end) === within)
      .flatMap((offset) => stops.findLast((stop) => text.offset(stop) <= offset) ?? []);
  return {
    returns: stops.filter(({ type }) => type === 'return'),
    throughFinally: stopsAt(returnsThroughFinally),
    awaits: stopsAt(awaits),
  };
}

export class Placement {
  /** Some function's first statement is in a loop, so the agent must hear which frames a throw ends. */
  countsEntries = false;
  readonly #contexts = new Map<number, Promise<boolean>>();

  constructor(
    private readonly shared: SharedBreakpoints,
    private readonly agent: AgentLink,
    private readonly emit: Emit,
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
      this.emit('tracingLost', { cause: obstacle.cause, file: place.file });
      return { verified: false, message: obstacle.message };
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

  async #obstacleIn(script: Script): Promise<{ cause: string; message: string } | undefined> {
    const { contextId } = script;
    const entered = this.#contexts.get(contextId) ?? this.agent.isIn(contextId);
    this.#contexts.set(contextId, entered);
    await script.compare();
    const name = path.basename(script.file ?? script.url);
    if (script.rewritten)
      return { cause: `${name} ran as other code, with no source map`, message: REWRITTEN };
    if (await entered) return undefined;
    const cause = `${name} ran in a context that the debugger could not enter`;
    return { cause, message: cause };
  }

  async #onLine(site: Site, wanted: FileLine, script: Script): Promise<Binding> {
    const map = script.map?.files.includes(wanted.file) ? script.map : undefined;
    if (!map) script.showGenerated = true;
    for (const position of map?.generated(wanted, MAPPED_TRIES) ?? [
      { lineNumber: wanted.line - 1, columnNumber: 0 },
    ]) {
      const location = { ...position, scriptId: script.id };
      const actual = await this.shared.locate(location);
      const left = !actual || map !== undefined || actual.lineNumber !== position.lineNumber;
      const around = left ? await script.functionAt(position) : undefined;
      if (around && (await stopsIn(around, script)).length === 0) return { verified: true, ...wanted };
      if (!actual) continue;
      const moved =
        actual.lineNumber !== position.lineNumber || actual.columnNumber !== position.columnNumber;
      const shown = moved ? await script.insideReturn(actual) : actual;
      const found = map ? map.original(shown) : script.original(shown);
      // Compilers hoist, so the code after a mapping may come from anywhere.
      const mapped = map?.original(position)?.line ?? wanted.line;
      if (found?.file !== wanted.file || (map && found.line !== mapped)) continue;
      const message = found.line === wanted.line ? undefined : await armWithoutStop(wanted, actual, script);
      if (message) return { verified: false, message };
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
    const stops = await stopsIn(within, script);
    const isIn = (ranges: Range[], stop: Debugger.Location): boolean =>
      ranges.some(
        ({ start, end }) => start >= within.entry && start <= text.offset(stop) && text.offset(stop) < end,
      );
    const entry = stops.find((stop) => text.offset(stop) >= within.entry && !isIn(loopVariables, stop));
    const first = entry ?? { ...text.position(within.entry), scriptId: script.id };
    const shown = entry?.type === 'return' ? await script.insideReturn(entry) : first;
    const where = script.original(shown);
    const { file } = site.place;
    if (!where || (file ? where.file !== file && script.file !== file : script.place(shown).library))
      return undefined;
    if (!entry) return where;

    const { name } = this.agent;
    const traced = site.probes.some(({ trace }) => trace);
    if (traced && endsOf(within) === 'promise') this.agent.tell('tracer.watchPromises()');
    const renamed = new Map(traced && script.map ? (await frameNames({ ...shown, script })).renamed : []);
    const labels = within.parameters.map((parameter) => renamed.get(parameter) ?? parameter);
    const { code, borrows } = await this.#condition(site, script, shown, { ...within, labels });
    const exits = await exitsOf(within, script, stops);
    const adding: Promise<unknown>[] = [];
    const add = (stop: Debugger.Location, condition: string, lent?: Borrowed[]): void => {
      adding.push(this.shared.add(site, stop, condition, lent));
    };
    if (isIn(loops, entry)) {
      const id = `'${site.id}:${script.id}:${within.start}'`;
      add(entry, `${name}.entries.isNew(${id}, ${String(within.async)}) && ${code}`, borrows);
      // The agent must hear whenever such a function leaves the stack.
      for (const stop of exits.awaits) add(stop, `${name}.entries.awaits(${id})`);
      for (const stop of [...exits.returns, ...exits.throughFinally])
        add(stop, `${name}.entries.returns(${id})`);
      this.#beginsWithLoop(within);
    } else {
      add(entry, code, borrows);
    }
    if (traced && endsOf(within) === 'return') {
      for (const stop of exits.returns) add(stop, `${name}.tracer.returning()`);
      for (const stop of exits.throughFinally) add(stop, `${name}.tracer.returningUnseen()`);
    }
    await Promise.all(adding);
    return where;
  }

  #beginsWithLoop(within: FunctionOutline): void {
    this.countsEntries = true;
    if (within.generator) {
      this.emit('note', {
        message: `${within.path.join('.')} is a generator that begins with a loop, where V8 cannot tell a new one from the next turn. One that starts before an earlier one has finished may be miscounted.`,
      });
    }
  }
}
