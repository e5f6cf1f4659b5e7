// A caller's `grep`: a regular expression, or plain text. Lower case matches either case.
import { runInNewContext } from 'node:vm';

const MATCH_MS = 2000;

/** The index of the first match at or after `from`, or -1. */
export type Finder = (text: string, from?: number) => number;

/** Runs a search under a deadline, since a pattern that backtracks would stall every debug session. */
export function withPattern<T>(pattern: string, search: (find: Finder) => T): T {
  const flags = /[A-Z]/.test(pattern.replace(/\\./g, '')) ? 'g' : 'gi';
  const plain = new RegExp(pattern.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), flags);
  const readings = [compile(pattern, flags) ?? plain, plain];
  const find: Finder = (text, from = 0) => {
    for (const reading of readings) {
      reading.lastIndex = from;
      const match = reading.exec(text);
      if (match) return match.index;
    }
    return -1;
  };
  try {
    return runInNewContext('run()', { run: () => search(find) }, { timeout: MATCH_MS }) as T;
  } catch (cause) {
    throw new RangeError(`The grep pattern took over ${MATCH_MS / 1000} s to match. Use a simpler one.`, {
      cause,
    });
  }
}

export function filterByPattern<T>(items: readonly T[], pattern: string, textOf: (item: T) => string): T[] {
  return withPattern(pattern, (find) => items.filter((item) => find(textOf(item)) >= 0));
}

function compile(pattern: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return undefined;
  }
}
