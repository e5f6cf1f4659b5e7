import type { Readable } from 'node:stream';

/** Hands over each line that a newline ends. Unlike `readline`, it takes nothing else for a line's end. */
export function onLines(stream: Readable, take: (line: string) => void): void {
  let unfinished = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + (lines[0] ?? '');
    unfinished = lines.pop() ?? '';
    for (const line of lines) take(line);
  });
}
