import { isRecord } from '../support/json.js';
import { findSecrets, findSecretsOfValue, MASK, Masker, namesManySecrets } from '../support/mask.js';
import { isBlank } from '../support/secrets/names.js';
import { findHeadlessKey, isKeyLine } from '../support/secrets/private-keys.js';
import { merged, type Secret } from '../support/secrets/span.js';
import { toPlainText } from '../support/text.js';

/** Control characters, line separators, direction overrides, and halves of a surrogate pair. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202A-\u202E\u2066-\u2069]|\p{Cs}/gu;
/** What shows as nothing, or as a plain space. A joiner between two emoji shows by its effect. */
const INVISIBLE = /[^\P{Zs} ]|(?!\u200D\p{Extended_Pictographic})\p{Cf}/gu;
/** Fields that hold a value of the program's, where two that differ must not look the same. */
const VALUES = new Set(['value', 'previous', 'old', 'new', 'returned', 'args', 'expected', 'actual']);
/** Fields whose value belongs to the `name` or `expression` beside it. */
const NAMED_VALUES = new Set(['value', 'previous', 'old', 'new']);
/** Fields that map names to their values. */
const MAPS_BY_NAME = new Set(['values', 'env', 'arguments', 'changed', 'read']);
/** Names that the caller passes back to us, and fixed words. */
const VERBATIM = new Set(['session', 'file', 'cwd', 'state']);

/** Whether a member is a secret because of what holds it, whatever its own name. */
type Inherited = (value: string) => boolean;

/** Text that does nothing to a terminal, and breaks lines only with `\n`. */
export function clean(text: string): string {
  if (!/[^ -~\n]/.test(text)) return text;
  return toPlainText(text).replace(UNSAFE, escape);
}

/** Spells out what `clean` would drop and what the eye cannot see, such as an accent that is a character of its own. */
function reveal(value: string): string {
  if (!/[^ -~\n]/.test(value)) return value;
  return value
    .replaceAll('\r', '\\r')
    .replace(UNSAFE, escape)
    .replace(INVISIBLE, escape)
    .replace(/\P{M}\p{M}+/gu, (letter) =>
      letter.normalize() === letter ? letter : letter.replace(/\p{M}/gu, escape),
    );
}

function escape(char: string): string {
  const code = (char.codePointAt(0) ?? 0).toString(16);
  return code.length > 4 ? `\\u{${code}}` : `\\u${code.padStart(4, '0')}`;
}

/** A copy of a result in which every text is clean and, if asked, every secret masked. */
export function sanitise<T>(result: T, masking: boolean): T {
  const masker = new Masker();
  const text = (value: string, name?: string, inherited?: Inherited): string => {
    const safe = clean(value);
    if (!masking) return safe;
    if (inherited?.(safe)) return MASK;
    return masker.mask(safe, name === undefined ? findSecrets(safe) : findSecretsOfValue(name, safe));
  };
  const visit = (value: unknown, name?: string, inherited?: Inherited): unknown => {
    if (typeof value === 'string') return text(value, name, inherited);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => visit(item, undefined, inherited));
    const fields = value as Record<string, unknown>;
    const label = typeof fields.name === 'string' ? fields.name : fields.expression;
    const own = typeof label === 'string' ? label : undefined;
    const field = (key: string, given: unknown): unknown => {
      const content = revealIn(key, given);
      if (MAPS_BY_NAME.has(key) && isRecord(content)) return byName(content);
      if (VERBATIM.has(key) && typeof content === 'string') return clean(content);
      if (NAMED_VALUES.has(key)) return visit(content, own, inherited);
      if (key === 'returned' && typeof fields.function === 'string') return visit(content, fields.function);
      if (key === 'children') return visit(content, undefined, inheritedFrom(own, fields.value, inherited));
      if (key === 'lines' && masking && isTexts(content)) return maskLines(content.map(clean), masker);
      return visit(content);
    };
    const present = Object.entries(fields).filter(([, content]) => content !== undefined);
    return Object.fromEntries(present.map(([key, content]) => [key, field(key, content)]));
  };
  const byName = (values: object): object =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [clean(name), visit(revealIn('value', value), name)]),
    );
  return visit(result) as T;
}

function revealIn(key: string, content: unknown): unknown {
  if (typeof content !== 'string') return content;
  // The colours in a message are its runner's.
  if (key === 'message') return reveal(toPlainText(content));
  return VALUES.has(key) ? reveal(content) : content;
}

function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

/** What is masked in a value stays masked when the value is opened. */
function inheritedFrom(name: string | undefined, value: unknown, outer?: Inherited): Inherited | undefined {
  if (name === undefined || typeof value !== 'string') return outer;
  const hidden = findSecretsOfValue(name, value).map(({ start, end }) => value.slice(start, end));
  if (hidden.includes(value)) return () => true;
  if (hidden.length === 0) return outer;
  // The value is only a preview, so members beyond it are judged by what it began with.
  const holdsKey = value.includes('PRIVATE KEY');
  const holdsSecrets = namesManySecrets(name);
  return (member) => {
    const quoted = /^b?(["'`])(.*)\1$/s.exec(member)?.[2];
    if (quoted === undefined || isBlank(quoted)) return outer?.(member) ?? false;
    return (
      holdsSecrets || hidden.includes(quoted) || (holdsKey && isKeyLine(quoted)) || (outer?.(member) ?? false)
    );
  };
}

/** A file's lines are read together, since a private key spans many. */
function maskLines(lines: string[], masker: Masker): string[] {
  const whole = `${lines.join('\n')}\n`;
  const secrets = merged([...findSecrets(whole), ...findHeadlessKey(whole)]);
  let next = 0;
  return lines.map((line) => {
    const from = next;
    next += line.length + 1;
    const within = (secret: Secret): Secret => ({
      start: Math.max(secret.start - from, 0),
      end: Math.min(secret.end - from, line.length),
      kind: secret.start >= from && secret.end < next ? secret.kind : undefined,
    });
    return masker.mask(
      line,
      secrets.map(within).filter(({ start, end }) => start < end),
    );
  });
}
