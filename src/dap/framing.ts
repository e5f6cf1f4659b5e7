import { isRecord } from '../support/json.js';

const HEADER = Buffer.from('Content-Length:');
const HEADER_END = Buffer.from('\r\n\r\n');
const MAX_HEADER_BYTES = 256;
export const MAX_BODY_BYTES = 64 * 1024 * 1024;

export type Parsed =
  | { kind: 'message'; message: object }
  /** Bytes between frames. Some debuggers print banners there. */
  | { kind: 'text'; text: string }
  | { kind: 'malformed'; cause: string };

/** Header and body as one buffer: two writes would meet a delayed ACK. */
export function encodeFrame(message: object): Buffer {
  const body = JSON.stringify(message);
  return Buffer.from(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

/** Cuts a byte stream into DAP messages. It never throws, and finds the next frame after a bad one. */
export class FrameParser {
  #chunks: Buffer[] = [];
  #size = 0;
  #bodyLength: number | undefined;

  push(chunk: Buffer): Parsed[] {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    // Joining only once the body is whole keeps a large message linear.
    if (this.#size < (this.#bodyLength ?? 0)) return [];

    const found: Parsed[] = [];
    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    for (;;) {
      const used =
        this.#bodyLength === undefined
          ? this.#header(rest, found)
          : this.#body(rest, this.#bodyLength, found);
      if (used === undefined) break;
      rest = rest.subarray(used);
    }
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.#size = rest.length;
    return found;
  }

  #header(bytes: Buffer, found: Parsed[]): number | undefined {
    const start = bytes.indexOf(HEADER);
    const skipped = start >= 0 ? start : bytes.length - partialHeaderLength(bytes);
    if (skipped > 0) {
      found.push({ kind: 'text', text: bytes.toString('utf8', 0, skipped) });
      return skipped;
    }
    if (start < 0) return undefined;

    const end = bytes.subarray(0, MAX_HEADER_BYTES).indexOf(HEADER_END);
    if (end < 0 && bytes.length < MAX_HEADER_BYTES) return undefined;
    const fields = bytes.toString('latin1', HEADER.length, Math.max(end, HEADER.length));
    const length = Number(/^ *(\d+) *(?:\r\n|$)/.exec(fields)?.[1]);
    if (!(length <= MAX_BODY_BYTES)) {
      found.push({ kind: 'malformed', cause: `its Content-Length is no number up to ${MAX_BODY_BYTES}` });
      return HEADER.length;
    }
    this.#bodyLength = length;
    return end + HEADER_END.length;
  }

  #body(bytes: Buffer, length: number, found: Parsed[]): number | undefined {
    if (bytes.length < length) return undefined;
    this.#bodyLength = undefined;
    const text = bytes.toString('utf8', 0, length);
    const message = parseObject(text);
    if (message) {
      found.push({ kind: 'message', message });
      return length;
    }
    found.push({
      kind: 'malformed',
      cause: `its body is no JSON object: ${JSON.stringify(text.slice(0, 80))}`,
    });
    // The length may have lied, so the next frame may begin inside this body.
    return 0;
  }
}

function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** How many bytes at the end could be the start of a header. */
function partialHeaderLength(bytes: Buffer): number {
  for (let length = Math.min(HEADER.length - 1, bytes.length); length > 0; length--) {
    if (bytes.subarray(-length).equals(HEADER.subarray(0, length))) return length;
  }
  return 0;
}
