/** At most `limit` characters. A cut text says how long it was. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, '')}… (${text.length} chars)`;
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

/** The candidate most like `word`. One that contains it, or that it contains, comes first. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.slice(0, 200).toLowerCase();
  let best: { candidate: string; score: number } | undefined;
  for (const candidate of candidates) {
    const other = candidate.slice(0, 200).toLowerCase();
    const related =
      Math.min(other.length, wanted.length) > 2 && (other.includes(wanted) || wanted.includes(other));
    const score =
      editDistance(wanted, other) / Math.max(wanted.length, other.length, 1) - (related ? 0.5 : 0);
    if (!best || score < best.score) best = { candidate, score };
  }
  return best?.candidate;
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

/** `FILE:LINE`, also with the column that compilers and stack traces add. */
export function parseFileAndLine(place: string): { file: string; line: number } | undefined {
  const [, file, line] = /^(.+?):(\d+)(?::\d+)?$/.exec(place.trim()) ?? [];
  return file === undefined ? undefined : { file, line: Number(line) };
}
