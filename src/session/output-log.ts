import { OUTPUT_HEAD_BYTES, OUTPUT_TAIL_BYTES } from '../protocol/messages.js';

export interface Span {
  /** The cursors at which `bytes` begins and ends. */
  from: number;
  to: number;
  bytes: Buffer;
}

/** The program's output by byte cursor. Its start and its latest part are kept; the middle of a flood is not. */
export class OutputLog {
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer[] = [];
  #tailStart = 0;
  #end = 0;
  /** Up to here, a report has shown the output or said that it left some out. */
  reported = 0;
  /** From here on, something was left out that no `output` call has shown since. */
  unread: number | undefined;

  /** With `masking`, what is read from it has its secrets masked. */
  constructor(readonly masking = false) {}

  get end(): number {
    return this.#end;
  }

  get keptBytes(): number {
    return this.#head.length + this.#end - this.#tailStart;
  }

  /** A number stands for that many bytes that the worker could not keep. */
  append(part: string | number): void {
    if (typeof part === 'number') {
      this.#tail = [];
      this.#tailStart = this.#end += part;
      return;
    }
    let bytes: Buffer = Buffer.from(part);
    if (this.#end === this.#head.length && this.#end < OUTPUT_HEAD_BYTES) {
      const fits = boundary(bytes, OUTPUT_HEAD_BYTES - this.#end);
      this.#head = Buffer.concat([this.#head, bytes.subarray(0, fits)]);
      this.#tailStart = this.#end += fits;
      bytes = bytes.subarray(fits);
    }
    if (bytes.length > 0) this.#tail.push(bytes);
    this.#end += bytes.length;
    while (this.#end - this.#tailStart - (this.#tail[0]?.length ?? 0) >= OUTPUT_TAIL_BYTES) {
      this.#tailStart += this.#tail.shift()?.length ?? 0;
    }
  }

  /** What is kept between two cursors: one span, or two with a gap between. */
  spans(since: number, until = Infinity): Span[] {
    const spans: Span[] = [];
    const parts = [{ start: 0, chunks: [this.#head] }];
    if (this.#tailStart === this.#head.length) parts[0]?.chunks.push(...this.#tail);
    else parts.push({ start: this.#tailStart, chunks: this.#tail });
    for (const { start, chunks } of parts) {
      let at = start;
      const wanted = chunks.filter((chunk) => (at += chunk.length) > since);
      const whole = Buffer.concat(wanted);
      const bytes = whole.subarray(boundary(whole, Math.max(since - (at - whole.length), 0)));
      const from = at - bytes.length;
      const size = boundary(bytes, Math.max(until - from, 0));
      if (size > 0) spans.push({ from, to: from + size, bytes: bytes.subarray(0, size) });
    }
    return spans;
  }
}

/** The first offset at or after `offset` that is not inside a character. */
export function boundary(bytes: Buffer, offset: number): number {
  let at = Math.min(offset, bytes.length);
  while (at < bytes.length && ((bytes[at] ?? 0) & 0xc0) === 0x80) at++;
  return at;
}
