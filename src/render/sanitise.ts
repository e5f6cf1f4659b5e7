import { stripVTControlCharacters } from 'node:util';
import { maskNamed, maskText } from '../support/mask.js';

/** Control characters, line separators, direction overrides, and halves of a surrogate pair. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202A-\u202E\u2066-\u2069]|\p{Cs}/gu;
/** Fields whose value belongs to the `name` or `expression` beside it. */
const NAMED_VALUES = new Set(['value', 'previous', 'old', 'new']);
/** Fields that map names to their values. */
const MAPS_BY_NAME = new Set(['values', 'env']);
/** Names that the caller passes back to us, and fixed words. */
const VERBATIM = new Set(['session', 'file', 'cwd', 'state']);

/** Text that does nothing to a terminal, and breaks lines only with `\n`. */
export function clean(text: string): string {
  if (!/[^ -~\n]/.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/\r+\n?/g, '\n')
    .replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A copy of a result in which every text is clean and, if asked, every secret masked. */
export function sanitise<T>(result: T, masking: boolean): T {
  const text = (value: string, name?: string): string => {
    const safe = clean(value);
    return !masking ? safe : name === undefined ? maskText(safe) : maskNamed(name, safe);
  };
  const visit = (value: unknown, name?: string): unknown => {
    if (typeof value === 'string') return text(value, name);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => visit(item));
    const fields = value as Record<string, unknown>;
    const label = typeof fields.name === 'string' ? fields.name : fields.expression;
    const own = typeof label === 'string' ? label : undefined;
    const copy: Record<string, unknown> = {};
    for (const key in fields) {
      const field = fields[key];
      if (field === undefined || key === '__proto__') continue;
      if (MAPS_BY_NAME.has(key) && typeof field === 'object' && field) copy[key] = byName(field);
      else if (VERBATIM.has(key) && typeof field === 'string') copy[key] = clean(field);
      else copy[key] = visit(field, NAMED_VALUES.has(key) ? own : undefined);
    }
    return copy;
  };
  const byName = (values: object): object =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [clean(name), visit(value, name)]));
  return visit(result) as T;
}
