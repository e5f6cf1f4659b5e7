import { closeSync, constants, openSync, readSync } from 'node:fs';

export type Read = (position: number | bigint, length: number) => Buffer;

/** Undefined if the file cannot be opened or `parse` throws. No read gives more than `maxBytes`. */
export function parseFile<T>(file: string, maxBytes: number, parse: (read: Read) => T): T | undefined {
  let descriptor: number | undefined;
  try {
    const opened = (descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK));
    return parse((position, length) => {
      const bytes = Buffer.alloc(Math.min(length, maxBytes));
      return bytes.subarray(0, readSync(opened, bytes, 0, bytes.length, position));
    });
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
