// A recording's entries, in order. They are rows of integers, since a million steps as objects would fill the heap.

export const Kind = {
  line: 0,
  /** In the caller's entries. Its `object` is the call that began. */
  call: 1,
  argument: 2,
  set: 3,
  write: 4,
  read: 5,
  raise: 6,
  yield: 7,
  return: 8,
  throw: 9,
  /** Its `object` is a count of lines, or of calls of the function `owner`. */
  skipped: 10,
} as const;

export type Kind = (typeof Kind)[keyof typeof Kind];

export interface Entry {
  kind: Kind;
  call: number;
  line: number;
  /** A variable, or a path as written. */
  name?: string;
  text?: string;
  /** The value's id, if it is an object. */
  object?: number;
  /** For `write` and `read`: the object or scope that holds the value, and under which key. */
  owner?: number;
  key?: string;
}

const [KIND_AND_LINE, CALL, NAME, TEXT, OBJECT, OWNER, KEY, NEXT] = [0, 1, 2, 3, 4, 5, 6, 7];
const COLUMNS = 8;
const CHUNK_BITS = 12;
const CHUNK_ROWS = 1 << CHUNK_BITS;
/** What a distinct text costs beyond its characters: its header, and its slots in the list and the map. */
const TEXT_OVERHEAD = 64;

/** Entries are numbered from 1, so that 0 means none. */
export class Log {
  /** Each distinct text once. */
  readonly texts = [''];
  readonly #textIds = new Map([['', 0]]);
  readonly #chunks: Int32Array[] = [];
  #end = 1;
  #textBytes = 0;

  /** One more than the last entry. */
  get end(): number {
    return this.#end;
  }

  get bytes(): number {
    return this.#end * COLUMNS * 4 + this.#textBytes;
  }

  /** `previous` is the same call's latest entry, which is linked to this one. */
  append(entry: Entry, previous: number): number {
    const at = this.#end++;
    const rows = (this.#chunks[at >> CHUNK_BITS] ??= new Int32Array(CHUNK_ROWS * COLUMNS));
    const row = (at % CHUNK_ROWS) * COLUMNS;
    rows[row + KIND_AND_LINE] = (entry.line << 4) | entry.kind;
    rows[row + CALL] = entry.call;
    rows[row + NAME] = this.#intern(entry.name);
    rows[row + TEXT] = this.#intern(entry.text);
    rows[row + OBJECT] = entry.object ?? 0;
    rows[row + OWNER] = entry.owner ?? 0;
    rows[row + KEY] = this.#intern(entry.key);
    const earlier = previous > 0 ? this.#chunks[previous >> CHUNK_BITS] : undefined;
    if (earlier) earlier[(previous % CHUNK_ROWS) * COLUMNS + NEXT] = at;
    return at;
  }

  kind(at: number): Kind {
    return (this.#cell(at, KIND_AND_LINE) & 15) as Kind;
  }

  line(at: number): number {
    return this.#cell(at, KIND_AND_LINE) >> 4;
  }

  call(at: number): number {
    return this.#cell(at, CALL);
  }

  name(at: number): string {
    return this.texts[this.#cell(at, NAME)] ?? '';
  }

  /** The index of its value in `texts`. */
  textId(at: number): number {
    return this.#cell(at, TEXT);
  }

  text(at: number): string {
    return this.texts[this.textId(at)] ?? '';
  }

  object(at: number): number {
    return this.#cell(at, OBJECT);
  }

  owner(at: number): number {
    return this.#cell(at, OWNER);
  }

  key(at: number): string {
    return this.texts[this.#cell(at, KEY)] ?? '';
  }

  /** The same call's next entry. */
  next(at: number): number {
    return this.#cell(at, NEXT);
  }

  /** The same object, or an equal value of another kind. */
  sameValue(a: number, b: number): boolean {
    if (this.object(a) !== 0 && this.object(b) !== 0) return this.object(a) === this.object(b);
    return this.textId(a) === this.textId(b);
  }

  #cell(at: number, column: number): number {
    return this.#chunks[at >> CHUNK_BITS]?.[(at & (CHUNK_ROWS - 1)) * COLUMNS + column] ?? 0;
  }

  #intern(text: string | undefined): number {
    if (text === undefined) return 0;
    let id = this.#textIds.get(text);
    if (id === undefined) {
      id = this.texts.push(text) - 1;
      this.#textIds.set(text, id);
      this.#textBytes += text.length + TEXT_OVERHEAD;
    }
    return id;
  }
}

/** The position of the last item below `limit` in an ascending list, or -1. */
export function lastBelow(sorted: readonly number[], limit: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
