import type { Readable } from 'node:stream';

export interface LineLimit {
  maxBytes: number;
  /** Called as soon as a line passes the limit. That line is dropped, and those after it are read as usual. */
  onTooLong(): void;
}

/** Hands over each line that a newline ends. Unlike `readline`, it takes nothing else for a line's end. */
export function onLines(stream: Readable, take: (line: string) => void, limit?: LineLimit): void {
  const maxBytes = limit?.maxBytes ?? Infinity;
  let line = '';
  let bytes = 0;
  const add = (part: string): void => {
    if (bytes > maxBytes) return;
    bytes += Buffer.byteLength(part);
    line = bytes > maxBytes ? '' : line + part;
    if (bytes > maxBytes) limit?.onTooLong();
  };
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const parts = chunk.split('\n');
    const unfinished = parts.pop() ?? '';
    for (const part of parts) {
      add(part);
      if (bytes <= maxBytes) take(line);
      line = '';
      bytes = 0;
    }
    add(unfinished);
  });
}
