// Opens a value up: its children level by level, or a page of its text.
import type { Evaluation, Variable } from '../../../protocol/results.js';
import { ignore } from '../../../support/async.js';
import type { EvaluateOptions } from '../../driver.js';
import { VALUE_LIMITS } from '../../shared/limits.js';
import { CURRENT_SCOPE, Flag, hex, Kind, ONE_LINE, type LoadConfig, type Value } from '../delve/api.js';
import type { DelveClient } from '../delve/client.js';
import { format, lineOf, quote, shortName } from './format.js';
import { bytesOf, childrenOf, entriesOf, inner } from './parts.js';

/** Pointers to pointers may form a ring. */
const MAX_INDIRECTIONS = 8;

/** Enough for a first page, since a value that is in no memory cannot be read again. */
export const FIRST_PAGE: LoadConfig = {
  ...ONE_LINE,
  MaxStringLen: VALUE_LIMITS.textPage,
  MaxArrayValues: VALUE_LIMITS.childPage,
};

export function summarise(value: Value, name = value.name): Variable {
  const isRunners = /^\*?testing\.(T|B|F|TB|M)$/.test(value.type);
  return { name, value: lineOf(value), type: shortName(value.type), ...(isRunners && { runner: true }) };
}

/** An expression for this value that needs no frame. */
export function byAddress({ type, addr }: Pick<Value, 'type' | 'addr'>): string {
  return `(*(*${JSON.stringify(type)})(${hex(addr)}))`;
}

export class Expansion {
  #budget = VALUE_LIMITS.nodes;

  /** `reread` loads a part of the root, such as `[50:]`, where that can be done without side effects. */
  constructor(
    private readonly client: DelveClient,
    private readonly root: Value,
    private readonly reread?: (suffix: string, config: LoadConfig) => Promise<Value>,
  ) {}

  async open({ depth, start, count }: EvaluateOptions): Promise<Omit<Evaluation, 'expression'>> {
    const { root } = this;
    const type = shortName(root.type) || undefined;
    if (root.kind !== Kind.string || root.unreadable) {
      return {
        value: lineOf(root),
        type,
        ...(await this.#children(root, depth, start, count ?? VALUE_LIMITS.childPage)),
      };
    }
    const length = count ?? VALUE_LIMITS.textPage;
    const isLoaded = bytesOf(root).length >= Math.min(root.len, start + length) || start >= root.len;
    const page = isLoaded ? undefined : await this.#load(root, start, { ...ONE_LINE, MaxStringLen: length });
    const bytes = page ? bytesOf(page) : bytesOf(root).subarray(start, start + length);
    return {
      value: quote(bytes, start + bytes.length < root.len),
      type,
      ...(bytes.length < root.len && { total: root.len }),
    };
  }

  async #load(value: Value, start: number, config: LoadConfig): Promise<Value | undefined> {
    const suffix = start > 0 ? `[${start}:]` : '';
    if (value === this.root && this.reread) return this.reread(suffix, config).catch(ignore);
    if (value.addr === 0 || value.flags & Flag.inRegisters) return undefined;
    return this.client.evaluate(byAddress(value) + suffix, CURRENT_SCOPE, config).catch(ignore);
  }

  /** What stands behind any pointers and interfaces. */
  async #follow(value: Value): Promise<Value | undefined> {
    let current: Value | undefined = value;
    for (let hops = 0; current && hops < MAX_INDIRECTIONS; hops++) {
      if (current.onlyAddr) current = await this.#load(current, 0, ONE_LINE);
      else if (current.kind === Kind.pointer || current.kind === Kind.interface) current = inner(current);
      else return current.unreadable ? undefined : current;
    }
    return undefined;
  }

  async #children(
    value: Value,
    depth: number,
    start: number,
    count: number,
  ): Promise<Pick<Variable, 'children' | 'total'>> {
    const parent = depth > 0 && this.#budget > 0 ? await this.#follow(value) : undefined;
    if (!parent) return {};
    const page = await this.#page(parent, start, Math.min(count, this.#budget));
    if (!page) return {};
    this.#budget -= page.length;
    const children: Variable[] = [];
    for (const [name, child] of page) {
      children.push({
        ...summarise(child, name),
        ...(await this.#children(child, depth - 1, 0, VALUE_LIMITS.nestedChildren)),
      });
    }
    return { children, ...(parent.len > children.length && { total: parent.len }) };
  }

  async #page(parent: Value, start: number, count: number): Promise<[string, Value][] | undefined> {
    const isClosure = parent.kind === Kind.func && childrenOf(parent).length > 0;
    if (isClosure || (parent.kind === Kind.struct && !parent.value)) {
      // Read afresh, so that each field is loaded as deeply as a variable of its own.
      const loaded = (await this.#load(parent, 0, ONE_LINE)) ?? parent;
      return childrenOf(loaded)
        .slice(start, start + count)
        .map((child) => [child.name, child]);
    }
    if (parent.kind !== Kind.array && parent.kind !== Kind.slice && parent.kind !== Kind.map)
      return undefined;
    if (parent.len === 0) return undefined;
    if (start >= parent.len) return [];
    const page = await this.#load(parent, start, { ...ONE_LINE, MaxArrayValues: count });
    const window = <T>(items: T[]): T[] => (page ? items : items.slice(start, start + count));
    return parent.kind === Kind.map
      ? window(entriesOf(page ?? parent)).map(([key, child]) => [format(key, 60, false), child])
      : window(childrenOf(page ?? parent)).map((child, index) => [`[${start + index}]`, child]);
  }
}
