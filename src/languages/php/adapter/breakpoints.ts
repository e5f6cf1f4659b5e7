import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { ignore } from '../../../support/async.js';
import { splitLines } from '../../../support/text.js';
import type { Declaration } from '../declarations.js';
import type { DbgpConnection, Element } from './connection.js';
import { fileOf, type Location } from './stack.js';
import { phpString } from './variables.js';

export interface BreakpointListener {
  changed(breakpoint: Dap.Breakpoint): void;
  loaded(file: string): void;
}

/** One of the client's breakpoints, as Xdebug is to have it. */
export interface Wanted {
  breakpoint: Dap.Breakpoint;
  /** A line, or a function's name. */
  at: number | string;
  condition?: string;
  /** Only calls of this declaration count, and not those of an override that has the same name. */
  declaration?: Declaration;
  /** Its returns break too. */
  traced?: boolean;
}

const FUNCTIONS = '';

/** Keeps Xdebug's breakpoints in step with the client's. */
export class Breakpoints {
  /** Xdebug's ids, by file. */
  readonly #groups = new Map<string, string[]>();
  /** The client's breakpoints, by Xdebug's id. Xdebug refuses a second one on a line or a name, so they share. */
  readonly #known = new Map<string, Wanted[]>();
  /** Xdebug may say where a breakpoint went before it says its id. */
  readonly #resolved = new Map<string, number>();
  #lastId = 0;

  constructor(
    private readonly dbgp: DbgpConnection,
    private readonly listener: BreakpointListener,
  ) {
    dbgp.onNotify = (notification) => notification.breakpoint?.forEach((each) => this.#onResolved(each));
  }

  /** A breakpoint that is not placed yet. */
  create(fields: Partial<Dap.Breakpoint> = {}): Dap.Breakpoint {
    return { id: ++this.#lastId, verified: false, reason: 'pending', ...fields };
  }

  async replaceLines(file: string, wanted: Wanted[]): Promise<void> {
    const place = { t: 'line', f: pathToFileURL(file).href };
    this.#clear(file);
    const placed = byPlace(wanted).map(([n, sharing]) => {
      const condition = sharing.length === 1 ? sharing[0]?.condition : undefined;
      if (condition === undefined) return this.#set(file, { ...place, n }, sharing);
      const filter = `eval(\\Breakwater\\Evaluation::filter(${phpString(condition)}, ${phpString(file)}))`;
      return this.#set(file, { ...place, n, t: 'conditional' }, sharing, filter);
    });
    // Xdebug tells of a load only by resolving a breakpoint, and the end of a file always has code.
    if (wanted.length > 0) placed.push(this.#set(file, { ...place, n: lineCount(file), s: 'disabled' }, []));
    await Promise.all(placed);
  }

  async replaceFunctions(wanted: Wanted[]): Promise<void> {
    this.#clear(FUNCTIONS);
    const traced = byPlace(wanted.filter((each) => each.traced));
    await Promise.all([
      ...byPlace(wanted).map(([m, sharing]) => this.#set(FUNCTIONS, { t: 'call', m }, sharing)),
      ...traced.map(([m]) => this.#set(FUNCTIONS, { t: 'return', m }, [])),
    ]);
  }

  /** The function breakpoints that Xdebug's `hit` stands for. */
  idsOfCall(hit: Element | undefined, { file, line }: Location): number[] {
    if (hit?.attributes.type !== 'call') return [];
    return (this.#known.get(hit.attributes.id ?? '') ?? [])
      .filter(({ declaration: own }) => !own || (own.file === file && own.first <= line && line <= own.last))
      .flatMap(({ breakpoint }) => breakpoint.id ?? []);
  }

  /** Goes by the place, since Xdebug names only one breakpoint, and none on the line where a step ends. */
  idsAt({ file, line }: Location): number[] {
    return (this.#groups.get(file) ?? [])
      .flatMap((id) => this.#known.get(id) ?? [])
      .flatMap(({ breakpoint }) => (breakpoint.line === line ? (breakpoint.id ?? []) : []));
  }

  #clear(group: string): void {
    for (const d of this.#groups.get(group) ?? []) {
      this.dbgp.send('breakpoint_remove', { d }).catch(ignore);
      this.#known.delete(d);
      this.#resolved.delete(d);
    }
    this.#groups.set(group, []);
  }

  async #set(
    group: string,
    options: Record<string, string | number>,
    sharing: Wanted[],
    expression?: string,
  ): Promise<void> {
    const id = (await this.dbgp.send('breakpoint_set', options, expression).catch(ignore))?.attributes.id;
    if (id === undefined) return;
    this.#groups.get(group)?.push(id);
    this.#known.set(id, sharing);
    this.#verify(id);
  }

  #onResolved({ attributes: { id = '', lineno, filename, type } }: Element): void {
    if (type !== 'line' && type !== 'conditional') return;
    this.listener.loaded(fileOf(filename));
    this.#resolved.set(id, Number(lineno));
    this.#verify(id);
  }

  #verify(id: string): void {
    const line = this.#resolved.get(id);
    if (line === undefined) return;
    for (const { breakpoint } of this.#known.get(id) ?? []) {
      this.listener.changed(Object.assign(breakpoint, { verified: true, line, reason: undefined }));
    }
  }
}

function byPlace(wanted: Wanted[]): [Wanted['at'], Wanted[]][] {
  const places = new Set(wanted.map(({ at }) => at));
  return [...places].map((place) => [place, wanted.filter(({ at }) => at === place)]);
}

function lineCount(file: string): number {
  try {
    return Math.max(1, splitLines(readFileSync(file, 'utf8')).length);
  } catch {
    return 1;
  }
}
