import { runInNewContext } from 'node:vm';

const MATCH_MS = 2000;

/**
 * The items whose text matches a caller's `grep`: as a regular expression, or as plain text. Lower case matches
 * either case. It runs under a deadline, since a pattern that backtracks would stall every debug session.
 */
export function filterByPattern<T>(items: readonly T[], pattern: string, textOf: (item: T) => string): T[] {
  const flags = /[A-Z]/.test(pattern.replace(/\\./g, '')) ? '' : 'i';
  const plain = new RegExp(pattern.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), flags);
  const expression = compile(pattern, flags) ?? plain;
  const run = (): T[] => items.filter((item) => [expression, plain].some((each) => each.test(textOf(item))));
  try {
    return runInNewContext('run()', { run }, { timeout: MATCH_MS }) as T[];
  } catch (cause) {
    throw new RangeError(`The grep pattern took over ${MATCH_MS / 1000} s to match. Use a simpler one.`, {
      cause,
    });
  }
}

function compile(pattern: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return undefined;
  }
}
