import { StringDecoder } from 'node:string_decoder';
import { OUTPUT_HEAD_BYTES, OUTPUT_TAIL_BYTES } from '../protocol/messages.js';

/** Output that waits to be sent. Of a flood it holds only what the server would keep: the start and the end. */
export class PendingOutput {
  readonly #decoder = new StringDecoder();
  #seen = 0;
  #head: Buffer[] = [];
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #dropped = 0;

  get flooded(): boolean {
    return this.#tailBytes > OUTPUT_TAIL_BYTES / 4;
  }

  add(chunk: Buffer): void {
    if (this.#seen < OUTPUT_HEAD_BYTES) {
      this.#head.push(chunk);
    } else {
      this.#tail.push(chunk);
      this.#tailBytes += chunk.length;
    }
    this.#seen += chunk.length;
    for (let oldest = this.#tail[0]; oldest && this.#tailBytes - oldest.length >= OUTPUT_TAIL_BYTES;) {
      this.#tail.shift();
      this.#tailBytes -= oldest.length;
      this.#dropped += oldest.length;
      oldest = this.#tail[0];
    }
  }

  take(): (string | number)[] {
    const decode = (chunks: Buffer[]): string =>
      chunks.length > 0 ? this.#decoder.write(Buffer.concat(chunks)) : '';
    const parts = [decode(this.#head), this.#dropped, decode(this.#tail)].filter(Boolean);
    this.#head = [];
    this.#tail = [];
    this.#tailBytes = 0;
    this.#dropped = 0;
    return parts;
  }
}
