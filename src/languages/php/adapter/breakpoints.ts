import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { ignore } from '../../../support/async.js';
import { splitLines } from '../../../support/text.js';
import type { DbgpConnection, Element } from './connection.js';
import { fileOf, type Location } from './stack.js';
import { phpString } from './variables.js';

export interface BreakpointListener {
  changed(breakpoint: Dap.Breakpoint): void;
  loaded(file: string): void;
}

const FUNCTIONS = '';

/** Keeps Xdebug's breakpoints in step with the client's. */
export class Breakpoints {
  /** Xdebug's ids, by file. */
  readonly #groups = new Map<string, string[]>();
  /** The client's breakpoints, by Xdebug's id. */
  readonly #known = new Map<string, Dap.Breakpoint>();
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

  async replaceLines(
    file: string,
    wanted: [condition: string | undefined, breakpoint: Dap.Breakpoint][],
  ): Promise<void> {
    const place = { t: 'line', f: pathToFileURL(file).href };
    this.#clear(file);
    const placed = wanted.map(([condition, breakpoint]) => {
      const options = { ...place, n: breakpoint.line ?? 1 };
      if (condition === undefined) return this.#set(file, options, breakpoint);
      const filter = `eval(\\Breakwater\\Evaluation::filter(${phpString(condition)}, ${phpString(file)}))`;
      return this.#set(file, { ...options, t: 'conditional' }, breakpoint, filter);
    });
    // Xdebug tells of a load only by resolving a breakpoint, and the end of a file always has code.
    if (wanted.length > 0) placed.push(this.#set(file, { ...place, n: lineCount(file), s: 'disabled' }));
    await Promise.all(placed);
  }

  async replaceFunctions(wanted: [name: string, breakpoint: Dap.Breakpoint][]): Promise<void> {
    this.#clear(FUNCTIONS);
    await Promise.all(wanted.map(([m, breakpoint]) => this.#set(FUNCTIONS, { t: 'call', m }, breakpoint)));
  }

  idOf(hit: Element | undefined): number | undefined {
    return this.#known.get(hit?.attributes.id ?? '')?.id;
  }

  /** Xdebug skips the breakpoints on the line where a step ends. */
  idsAt({ file, line }: Location): number[] {
    return (this.#groups.get(file) ?? []).flatMap((id) => {
      const breakpoint = this.#known.get(id);
      return breakpoint?.line === line ? (breakpoint.id ?? []) : [];
    });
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
    breakpoint?: Dap.Breakpoint,
    expression?: string,
  ): Promise<void> {
    // Xdebug refuses a second breakpoint on a line. The first one serves both.
    const id = (await this.dbgp.send('breakpoint_set', options, expression).catch(ignore))?.attributes.id;
    if (id === undefined) return;
    this.#groups.get(group)?.push(id);
    if (!breakpoint) return;
    this.#known.set(id, breakpoint);
    this.#verify(id);
  }

  #onResolved({ attributes: { id = '', lineno, filename, type } }: Element): void {
    if (type !== 'line' && type !== 'conditional') return;
    this.listener.loaded(fileOf(filename));
    this.#resolved.set(id, Number(lineno));
    this.#verify(id);
  }

  #verify(id: string): void {
    const breakpoint = this.#known.get(id);
    const line = this.#resolved.get(id);
    if (!breakpoint || line === undefined) return;
    this.listener.changed(Object.assign(breakpoint, { verified: true, line, reason: undefined }));
  }
}

function lineCount(file: string): number {
  try {
    return Math.max(1, splitLines(readFileSync(file, 'utf8')).length);
  } catch {
    return 1;
  }
}
