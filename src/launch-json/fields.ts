// Typed reading of one entry. It knows which fields were never asked for, so that none is dropped in silence.
import path from 'node:path';
import { badInput, type BreakwaterError } from '../protocol/errors.js';
import { isRecord, type JsonObject } from '../support/json.js';
import { isInside } from '../support/paths.js';
import { shellJoin } from '../support/text.js';
import type { Entry } from './launch-file.js';
import type { Variables } from './variables.js';

/** Each reader takes a field's name and then its other names, and reads the first that is set. */
export class Fields {
  readonly #read = new Set<string>();

  constructor(
    private readonly entry: Entry,
    private readonly variables: Variables,
    /** How messages name the object that holds these fields. */
    private readonly prefix = '',
    readonly notes: string[] = [],
  ) {}

  get workspace(): string {
    return this.entry.workspace;
  }

  /** The fields that are set to something, and that nothing has read. */
  unread(): string[] {
    const isEmpty = (value: unknown): boolean => ['null', '""', '[]', '{}'].includes(JSON.stringify(value));
    const { fields } = this.entry;
    return Object.keys(fields).filter((key) => !this.#read.has(key) && !isEmpty(fields[key]));
  }

  /** The value as written, with no variable expanded. */
  raw(...keys: string[]): unknown {
    const key = keys.find((candidate) => (this.entry.fields[candidate] ?? '') !== '');
    if (key === undefined) return undefined;
    this.#read.add(key);
    return this.entry.fields[key];
  }

  text(...keys: string[]): string | undefined {
    const value = this.raw(...keys);
    return value === undefined ? undefined : this.expanded(value, keys);
  }

  required(...keys: string[]): string {
    const value = this.text(...keys);
    if (value === undefined) throw this.invalid(keys, 'is missing');
    return value;
  }

  /** A path, from the workspace unless another folder is given. */
  file(key: string, from = this.workspace): string | undefined {
    const value = this.text(key);
    return value === undefined ? undefined : this.resolve(value, from);
  }

  /** Entries written on Windows say `${workspaceFolder}\\src`. */
  resolve(file: string, from = this.workspace): string {
    return path.resolve(from, file.replaceAll('\\', '/'));
  }

  /** A file as one word of a command that runs in `folder`. */
  pathWord(file: string, folder: string): string {
    const absolute = this.resolve(file, folder);
    const relative = path.relative(folder, absolute);
    return shellJoin([isInside(folder, absolute) && /^\w/.test(relative) ? relative : absolute]);
  }

  flag(...keys: string[]): boolean | undefined {
    const value = this.text(...keys)
      ?.trim()
      .toLowerCase();
    if (value === undefined) return undefined;
    if (value !== 'true' && value !== 'false') throw this.invalid(keys, 'must be true or false');
    return value === 'true';
  }

  number(...keys: string[]): number | undefined {
    const value = this.text(...keys);
    // One whose variable has no value is reported with the other such variables.
    if (value === undefined || this.variables.unresolved.has(value)) return undefined;
    if (!/^\s*\d+\s*$/.test(value)) throw this.invalid(keys, 'must be a number');
    return Number(value);
  }

  /** A list of texts. One text is a list of one. */
  list(...keys: string[]): string[] {
    return [this.raw(...keys) ?? []].flat().map((item) => this.expanded(item, keys));
  }

  /** Arguments as part of a shell line: a list's items are kept whole, and one text is the shell's to split. */
  words(...keys: string[]): string {
    return Array.isArray(this.raw(...keys)) ? shellJoin(this.list(...keys)) : (this.text(...keys) ?? '');
  }

  /** The fields of a nested object, or of each object in a nested list. */
  nested(key: string): Fields[] {
    return [this.raw(key) ?? []].flat().map((item) => {
      if (!isRecord(item)) throw this.invalid([key], 'must hold an object');
      return this.#child(key, item);
    });
  }

  expanded(value: unknown, keys: string[]): string {
    if (typeof value === 'string') return this.variables.expand(value);
    if (typeof value === 'number' || typeof value === 'boolean') return String(value);
    const kind = Array.isArray(value) ? 'a list' : 'an object';
    throw this.invalid(keys, `must hold text, not ${value ? kind : 'null'}`);
  }

  invalid(keys: string[], problem: string): BreakwaterError {
    const key = keys.find((candidate) => candidate in this.entry.fields) ?? keys.join('" or "');
    return badInput(
      `In launch.json, "${this.prefix}${key}" ${problem}. Fix the entry, or give launch a command.`,
    );
  }

  #child(key: string, fields: JsonObject): Fields {
    return new Fields({ ...this.entry, fields }, this.variables, `${this.prefix}${key}.`, this.notes);
  }
}
