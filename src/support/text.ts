import { stripVTControlCharacters } from 'node:util';

/** At most `limit` characters. A cut text says how long it was. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, '')}… (${text.length} chars)`;
}

/** Without a terminal's escapes, and with `\n` as the only line break. */
export function toPlainText(text: string): string {
  return stripVTControlCharacters(text).replace(/\r+\n?/g, '\n');
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const substitution = (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(substitution, (previous[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1));
    }
    previous = row;
  }
  return previous[b.length] ?? 0;
}

/** From 0 for equal to 1 for nothing in common, and half a point less if one contains the other. */
function unlikeness(word: string, candidate: string): number {
  const wanted = word.slice(0, 200).toLowerCase();
  const other = candidate.slice(0, 200).toLowerCase();
  const related =
    Math.min(other.length, wanted.length) > 2 && (other.includes(wanted) || wanted.includes(other));
  return editDistance(wanted, other) / Math.max(wanted.length, other.length, 1) - (related ? 0.5 : 0);
}

/** The candidate most like `word`. One that contains it, or that it contains, comes first. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: { candidate: string; score: number } | undefined;
  for (const candidate of candidates) {
    const score = unlikeness(word, candidate);
    if (!best || score < best.score) best = { candidate, score };
  }
  return best?.candidate;
}

/** A sentence to append, or nothing where the nearest name is too far off to be the one meant. */
export function didYouMean(word: string, names: Iterable<string>): string {
  const name = nearest(word, names);
  return name !== undefined && unlikeness(word, name) <= 0.5 ? ` Did you mean "${name}"?` : '';
}

/** Keeps the end of a stream of text, for failure messages. */
export class Tail {
  #text = '';

  constructor(private readonly limit = 2000) {}

  add(chunk: string | Buffer): void {
    const text = typeof chunk === 'string' ? chunk : chunk.subarray(-this.limit).toString();
    this.#text += text;
    if (this.#text.length > this.limit) this.#text = this.#text.slice(-this.limit);
  }

  get whole(): string {
    return this.#text;
  }

  toString(): string {
    return this.#text.trim();
  }
}

/** A source file's lines, without a byte order mark or line ends. */
export function splitLines(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n|\r|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** Words as a POSIX shell would need them typed. */
export function shellJoin(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}

/** Words for a person to type in `cmd.exe`, which has no single quotes. It still expands `%NAME%`, so never run this. */
export function cmdJoin(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w+=:./\\-]+$/.test(word) ? word : `"${word.replace(/(\\*)("|$)/g, escapeForCmd)}"`))
    .join(' ');
}

/** Backslashes count double before a quote, and a doubled quote is one. */
function escapeForCmd(_match: string, backslashes: string, quote: string): string {
  return backslashes.repeat(2) + quote.repeat(2);
}

/** `FILE:LINE`, also with the column that compilers and stack traces add. */
export function parseFileAndLine(place: string): { file: string; line: number } | undefined {
  const [, file, line] = /^(.+?):(\d+)(?::\d+)?$/.exec(place.trim()) ?? [];
  return file === undefined ? undefined : { file, line: Number(line) };
}
