// Tells when the second run nears the place where the first one failed: that is where steps are worth most.
import type { TestFailure } from '../../../protocol/test-events.js';
import type { ProjectFunction } from './functions.js';

/** What a check looks at is often made just above it. */
const NEAR_LINES = 4;
const ADDRESS = /0x[\da-f]+/g;

/** `at` is the failing statement, or the failing turn of a loop. */
export type Nearness = 'near' | 'at';

export class Approach {
  /** Each sign counts once. */
  readonly #used = new Set<string>();
  /** The test's variables that have had another value than at the failure. */
  readonly #differed = new Set<string>();

  constructor(private readonly failure: TestFailure) {}

  /** Whether the test's own call, which is about to run this statement, has come a stage nearer. */
  nearer(
    fn: ProjectFunction,
    first: number,
    last: number,
    values: Map<string, string>,
  ): Nearness | undefined {
    const { stack, locals = {} } = this.failure;
    const place = stack.findLast(({ file, line }) => file === fn.file && fn.line <= line && line <= fn.end);
    if (!place) return undefined;
    const signs: string[] = [];
    if (first <= place.line && place.line - NEAR_LINES <= last) signs.push('near line');
    if (first <= place.line && place.line <= last) signs.push('at line');
    // In a loop over cases, the failing turn is the one whose variables have the values of the failure.
    for (const [name, value] of values) {
      if (locals[name]?.replace(ADDRESS, '') !== value.replace(ADDRESS, '')) this.#differed.add(name);
      else if (this.#differed.has(name)) signs.push(name);
    }
    const fresh = signs.filter((sign) => !this.#used.has(sign));
    for (const sign of fresh) this.#used.add(sign);
    if (fresh.length === 0) return undefined;
    return fresh.every((sign) => sign === 'near line') ? 'near' : 'at';
  }
}
