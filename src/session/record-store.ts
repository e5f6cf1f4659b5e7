import type { FeedRow } from '../protocol/messages.js';
import type { RecordRow } from '../protocol/results.js';

/** Rows kept at each end, per breakpoint. */
export const KEPT_ROWS = 50_000;
/** Characters kept at each end, so that wide rows cannot fill the heap. */
const KEPT_CHARS = 12_000_000;
/** What V8 spends on a row's two objects, and on a string's header and its slot. */
const ROW_OVERHEAD_BYTES = 80;
const VALUE_OVERHEAD_BYTES = 24;

function weigh({ values }: RecordRow): number {
  return Object.values(values).reduce((sum, value) => sum + value.length, 0);
}

function bytesOf({ values, returned, threw }: RecordRow): number {
  const texts = [...Object.values(values), returned ?? threw ?? ''];
  return texts.reduce(
    (sum, text) => sum + Buffer.byteLength(text) + VALUE_OVERHEAD_BYTES,
    ROW_OVERHEAD_BYTES,
  );
}

/** One breakpoint's rows: the first and the latest. */
export class RecordStore {
  readonly #head: RecordRow[] = [];
  #tail: RecordRow[] = [];
  /** Rows at the front of the tail that were dropped. They are cut off in bulk. */
  #spent = 0;
  #headChars = 0;
  #tailChars = 0;
  /** Traced calls that have not ended, by hit. */
  readonly #open = new Map<number, RecordRow>();
  /** The last hit that a report has covered. */
  reported = 0;

  get rows(): RecordRow[] {
    return this.#head.concat(this.#tail.slice(this.#spent));
  }

  /** An estimate of the heap that the rows take. */
  get bytes(): number {
    return this.rows.reduce((sum, row) => sum + bytesOf(row), 0);
  }

  get lastHit(): number {
    return (this.#tail.at(-1) ?? this.#head.at(-1))?.hit ?? 0;
  }

  /** The index in `rows` before which rows were dropped, if any were. */
  get gapAt(): number | undefined {
    return this.#lost ? this.#head.length : undefined;
  }
  #lost = false;

  add({ breakpoint, values, returned, threw, ...fields }: FeedRow): void {
    const { hit, depth } = fields;
    if (!values) {
      const call = this.#open.get(hit);
      this.#open.delete(hit);
      if (!call) return;
      Object.assign(call, threw === undefined ? { returned } : { threw });
      // A call that a report showed as under way is reported again, with its result.
      this.reported = Math.min(this.reported, hit - 1);
      return;
    }
    const row: RecordRow = { ...fields, values };
    if (depth !== undefined && this.#open.size < KEPT_ROWS) this.#open.set(hit, row);
    if (this.#head.length < KEPT_ROWS && this.#headChars < KEPT_CHARS) {
      this.#head.push(row);
      this.#headChars += weigh(row);
      return;
    }
    this.#tail.push(row);
    this.#tailChars += weigh(row);
    while (this.#tail.length - this.#spent > KEPT_ROWS || this.#tailChars > KEPT_CHARS) {
      this.#tailChars -= weigh(this.#tail[this.#spent++] as RecordRow);
      this.#lost = true;
    }
    if (this.#spent > this.#tail.length / 4) {
      this.#tail = this.#tail.slice(this.#spent);
      this.#spent = 0;
    }
  }
}
