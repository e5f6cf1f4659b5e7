// What the statements of one recorded call read and change.
import type { AccessPath, Inputs, PathKey, Target } from '../tables.js';
import type { EventFile } from './event-file.js';
import { isObject, isProxy, propertyOf, sizeOf, UNKNOWN } from './properties.js';
import type { Values } from './values.js';

interface Watched {
  path: string;
  object: object;
  /** Absent if the object is known to change. */
  before?: string;
}

const quoted = JSON.stringify;

export class Accesses {
  /** By path, the object, key and value that this call last saw there. */
  readonly #seen = new Map<string, string>();
  #watched: Watched[] = [];
  /** The object and key of the last step that `#follow` took. */
  #holder: unknown;
  #key: unknown;

  constructor(
    private readonly call: number,
    private readonly events: EventFile,
    private readonly values: Values,
  ) {}

  /** Returns the functions among what is passed on. */
  use({ reads, passed }: Inputs, operands: unknown[]): object[] | undefined {
    for (const path of reads) this.#read(path, operands);
    let functions: object[] | undefined;
    for (const { path, certain } of passed) {
      const object = this.#follow(path, operands);
      if (typeof object === 'function') (functions ??= []).push(object);
      else if (isObject(object)) {
        const known = certain && !isProxy(object) && (Array.isArray(object) || sizeOf(object) !== UNKNOWN);
        this.#watched.push({ path: path.text, object, before: known ? undefined : this.values.text(object) });
      }
    }
    this.#holder = this.#key = undefined;
    return functions;
  }

  /** At a statement's end. If it called recorded code, that code has told of its own changes. */
  settle(calledRecordedCode: boolean): void {
    if (this.#watched.length === 0) return;
    const watched = this.#watched;
    this.#watched = [];
    for (const { path, object, before } of watched) {
      if (before !== undefined && (calledRecordedCode || before === this.values.text(object))) continue;
      this.#write(path, object, '', this.values.json(object));
    }
  }

  store(targets: Target[], result: unknown, operands: unknown[]): void {
    const { values } = this;
    let next = 0;
    for (const target of targets) {
      const first = operands[next++];
      if (target.kind === 'local') {
        this.events.addJson(`["set",${this.call},"${target.name}",${values.json(first)}]`);
        this.#seen.delete(target.name);
        continue;
      }
      const second = operands[next++];
      if (target.kind === 'shared') this.#write(target.name, second, target.name, values.json(first));
      else if (target.kind === 'private') {
        this.#write(target.text, first, target.key, values.json(second === UNKNOWN ? result : second));
      } else {
        const key = target.computed ? `[${values.text(second)}]` : `.${second as string}`;
        const stored = isObject(second) ? UNKNOWN : propertyOf(first, second as PropertyKey);
        const value =
          target.kind === 'deleted' ? '"<deleted>"' : values.json(stored === UNKNOWN ? result : stored);
        this.#write(target.text, first, key, value);
      }
    }
  }

  #write(path: string, object: unknown, key: string, value: string): void {
    // It is read anew, or taken back, at its next use.
    this.#seen.set(path, '');
    this.events.addJson(
      `["write",${this.call},${quoted(path)},${this.values.idOf(object)},${quoted(key)},${value}]`,
    );
  }

  #read(path: AccessPath, operands: unknown[]): void {
    const value = this.#follow(path, operands);
    if (value === UNKNOWN && this.#seen.delete(path.text))
      this.events.addJson(`["read",${this.call},${quoted(path.text)},0,"",""]`);
    if (value === UNKNOWN || (typeof value === 'function' && path.keys.length === 0)) return;
    // A local variable's stores are all seen, but not what happens to its object through other names.
    if (!path.holder && path.keys.length === 0 && !isObject(value)) return;
    const last = path.keys.at(-1);
    const [holder, key] =
      last === undefined
        ? [operands[path.holder?.[0] ?? -1], path.holder?.[1]]
        : [this.#holder, this.#keyText(last)];
    const seen = `${this.values.idOf(holder)},${quoted(key ?? '')},${this.values.json(value)}`;
    if (this.#seen.get(path.text) === seen) return;
    this.#seen.set(path.text, seen);
    this.events.addJson(`["read",${this.call},${quoted(path.text)},${seen}]`);
  }

  #keyText(written: PathKey): string {
    if (typeof written !== 'string') return `[${this.values.text(this.#key)}]`;
    return /^\d+$/.test(written) ? `[${written}]` : `.${written}`;
  }

  #follow({ root, keys }: AccessPath, operands: unknown[]): unknown {
    let value = operands[root];
    for (const written of keys) {
      let key: unknown = written;
      if (typeof written !== 'string') {
        key = this.#follow(written.path, operands);
        if (written.plus !== undefined) key = typeof key === 'number' ? key + written.plus : UNKNOWN;
      }
      // An object as a key would run its `toString`.
      if (value === UNKNOWN || key === UNKNOWN || isObject(key)) return UNKNOWN;
      this.#holder = value;
      this.#key = key;
      value = propertyOf(value, key as PropertyKey);
    }
    return value;
  }
}
