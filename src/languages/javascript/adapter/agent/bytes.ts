import { Buffer } from 'node:buffer';
import type crypto from 'node:crypto';
import { types } from 'node:util';
import { builtin } from '../../preload/builtin.js';
import { builtIn, TYPED_ARRAY } from './reflect.js';

/** So many fit in the shortest line that a report gives a value. */
const ALWAYS_SHOWN = 8;
const CHECKSUM_DIGITS = 8;

/** A view of the bytes in a buffer, a typed array or a `DataView`. */
export function bytesOf(object: object): Buffer | undefined {
  try {
    if (types.isAnyArrayBuffer(object)) return Buffer.from(object);
    if (!types.isArrayBufferView(object)) return undefined;
    const prototype = types.isDataView(object) ? DataView.prototype : TYPED_ARRAY;
    const [buffer, offset, length] = ['buffer', 'byteOffset', 'byteLength'].map((key) =>
      builtIn(prototype, key, object),
    );
    return Buffer.from(buffer as ArrayBuffer, offset as number, length as number);
  } catch {
    // Its memory was transferred to another thread.
    return Buffer.alloc(0);
  }
}

/** Stands before the bytes, so that two values that differ beyond a cut still read differently. */
export function checksumOf(bytes: Buffer, length: number): string {
  if (length <= ALWAYS_SHOWN) return '';
  const { createHash } = builtin('node:crypto') as typeof crypto;
  return ` #${createHash('sha1').update(bytes).digest('hex').slice(0, CHECKSUM_DIGITS)}`;
}

/** The start of the bytes, if that is plain ASCII. Decoding anything else could make different bytes look alike. */
export function asciiIn(bytes: Buffer, room: number): string | undefined {
  const text = bytes.toString('latin1', 0, room);
  return /^[ -~\t\r\n]+$/.test(text) ? text : undefined;
}

export function inHex(bytes: Buffer, room: number): string {
  const count = Math.max(Math.floor(room / 3), ALWAYS_SHOWN);
  const shown = bytes.toString('hex', 0, count).replace(/..(?!$)/g, '$& ');
  return `<${shown}${bytes.length > count ? ' …' : ''}>`;
}
