// Finds where in a script a breakpoint belongs, and puts it there.
import type { Binding, Place, Probe } from '../../../protocol/breakpoints.js';
import { ignore } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import { endsOf, pauseCondition, reachCondition } from './conditions.js';
import type { Script } from './script.js';
import type { FileLine } from './source-map.js';
import type { SharedBreakpoints } from './shared-breakpoints.js';
import type { FunctionOutline } from './syntax.js';

export interface Site {
  id: number;
  place: Exclude<Place, { kind: 'data' }>;
  probes: Probe[];
  binding: Binding;
}

const MAPPED_TRIES = 40;
const ENTRY_STATEMENTS = 30;
const NO_CODE = 'there is no code to run at or after this line';
const SHORTER =
  "the code that runs is shorter than this file. Restart if it was edited; if it was rewritten as it loaded, turn on that tool's source maps";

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
    wanted.every((name, index) => [name, `#${name}`].includes(names.at(index - wanted.length) ?? ''));
  return endsWith(path) || (path.at(-1) === 'constructor' && endsWith(path.slice(0, -1)));
}

export class Placement {
  constructor(
    private readonly shared: SharedBreakpoints,
    private readonly agent: AgentLink,
  ) {}

  /** Nothing if the script has no code for this site. */
  async place(site: Site, script: Script): Promise<Binding | undefined> {
    const { place } = site;
    if (place.kind === 'line')
      return script.holds(place.file) ? this.#onLine(site, place, script) : undefined;
    const wanted = namePath(place.name);
    if (!(place.file ? script.holds(place.file) : script.user)) return undefined;
    if (!(await script.text()).source.includes(wanted.at(-1) ?? '')) return undefined;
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

  async #onLine(site: Site, wanted: FileLine, script: Script): Promise<Binding> {
    const map = script.map?.files.includes(wanted.file) ? script.map : undefined;
    if (!map) script.showGenerated = true;
    const condition = reachCondition(this.agent.name, site.id, site.probes);
    for (const position of map?.generated(wanted, MAPPED_TRIES) ?? [
      { lineNumber: wanted.line - 1, columnNumber: 0 },
    ]) {
      const location = { ...position, scriptId: script.id };
      const actual = await this.shared.add(site, location, condition);
      const found = actual && (map ? map.original(actual) : script.original(actual));
      // Compilers hoist, so the code after a mapping may come from anywhere.
      const mapped = map?.original(position)?.line ?? wanted.line;
      if (found?.file === wanted.file && (!map || found.line === mapped)) return { verified: true, ...found };
      await this.shared.remove(site, location);
    }
    return { verified: false, message: !map && wanted.line > script.lastLine ? SHORTER : NO_CODE };
  }

  async #inFunction(site: Site, within: FunctionOutline, script: Script): Promise<FileLine | undefined> {
    const stops = (await script.stopsFrom((await script.text()).position(within.entry)).catch(ignore)) ?? [];
    const [entry] = stops;
    const where = entry && script.original(entry);
    const file = site.place.file;
    if (!where || (file ? where.file !== file && script.file !== file : script.place(entry).library))
      return undefined;
    const { name } = this.agent;
    const traced = site.probes.some(({ trace }) => trace);
    if (traced && endsOf(within) === 'promise') this.agent.tell('tracer.watchPromises()');
    const reach = reachCondition(name, site.id, site.probes, within);
    await this.shared.add(
      site,
      entry,
      within.loopsAtEntry ? `${name}.entries.isNew(${site.id}) && ${reach}` : reach,
    );
    const onReturn = [
      ...(within.loopsAtEntry ? [`${name}.entries.left(${site.id})`] : []),
      ...(traced && endsOf(within) === 'return' ? [`${name}.tracer.returning()`] : []),
    ];
    for (const stop of onReturn.length > 0 ? stops.filter(({ type }) => type === 'return') : []) {
      await this.shared.add(site, stop, onReturn.join());
    }
    return where;
  }
}
