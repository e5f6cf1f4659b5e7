// An entry's variables for the program: its env files, then its own.
import { existsSync, statSync } from 'node:fs';
import { parse } from 'dotenv';
import { isRecord } from '../support/json.js';
import type { EntryType } from './entry-type.js';
import type { Fields } from './fields.js';
import { readText } from './files.js';

/** Null unsets a variable. */
export type EnvChanges = Record<string, string | null>;
type Inherited = Record<string, string | undefined>;

function readEnvFile(file: string, fields: Fields, inherited: Inherited | undefined): EnvChanges {
  const text = readText(file);
  const values = parse(text);
  const stray = text.split('\n').findIndex((line) => {
    const content = line.trim();
    if (/^(?:$|#|(?:export\s+)?[\w.-]+(?:\s*=|:\s))/.test(content)) return false;
    // The later lines of a quoted value look like anything.
    const inner = content.replace(/["'`]\s*(?:#.*)?$/, '');
    return !Object.values(values).some((value) => value.includes('\n') && value.includes(inner));
  });
  if (stray >= 0) fields.notes.push(`${file}:${stray + 1} is not NAME=value, and was skipped.`);
  if (!inherited) return values;
  const known = { ...inherited };
  for (const [name, value] of Object.entries(values)) {
    known[name] = values[name] = value.replace(/\$\{(\w+)\}/g, (_, other: string) => known[other] ?? '');
  }
  return values;
}

function fromFiles(fields: Fields, type: EntryType, inherited: Inherited): EnvChanges {
  const named = fields.list('envFile');
  const changes: EnvChanges = {};
  for (const name of named.length > 0 ? named : [type.defaultEnvFile ?? []].flat()) {
    const file = fields.resolve(name);
    // A virtual environment is often called .env too.
    if (existsSync(file) && (named.length > 0 || statSync(file).isFile())) {
      Object.assign(changes, readEnvFile(file, fields, type.expandsEnvFile ? inherited : undefined));
    } else if (named.length > 0) {
      fields.notes.push(`envFile ${file} does not exist, so none of its variables is set.`);
    }
  }
  return changes;
}

/** An object, a list of `{name, value}`, or a list of `NAME=value`. */
function pairsIn(fields: Fields, key: string): [string, unknown][] {
  const written = fields.raw(key) ?? {};
  if (isRecord(written)) return Object.entries(written);
  return [written].flat().map((item: unknown) => {
    if (isRecord(item) && typeof item.name === 'string') return [item.name, item.value ?? null];
    const [, name, value] = (typeof item === 'string' ? /^([^=]+)=(.*)$/s.exec(item) : null) ?? [];
    if (name === undefined) throw fields.invalid([key], 'must map names to values');
    return [name, value];
  });
}

export function environmentOf(fields: Fields, type: EntryType, inherited: Inherited): EnvChanges {
  const files = Object.entries(fromFiles(fields, type, inherited));
  const changes: EnvChanges = {};
  for (const [name, value] of files) if (!type.droppedEnv?.test(name)) changes[name] = value;
  for (const [name, value] of [...pairsIn(fields, 'environment'), ...pairsIn(fields, 'env')]) {
    if (type.droppedEnv?.test(name)) continue;
    changes[name] = value === null ? null : fields.expanded(value, [`env.${name}`]);
  }
  return changes;
}
