import { LINE_BREAK } from './tables.js';

/** The index of the last of these ascending numbers that is at most `value`, or -1. */
export function lastAtMost(numbers: number[], value: number): number {
  let low = 0;
  let high = numbers.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((numbers[middle] as number) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** A text's lines, counted from 1 and broken where V8 breaks them. */
export class Lines {
  readonly #starts = [0];

  constructor(readonly text: string) {
    for (const found of text.matchAll(LINE_BREAK)) this.#starts.push(found.index + found[0].length);
  }

  lineAt(offset: number): number {
    return lastAtMost(this.#starts, offset) + 1;
  }

  start(line: number): number {
    return this.#starts[line - 1] ?? this.text.length;
  }

  line(line: number): string {
    return this.text.slice(this.start(line), this.start(line + 1)).replace(LINE_BREAK, '');
  }
}
