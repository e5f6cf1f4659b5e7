// Which branches the passing and the failing tests took, over any number of processes and runs.
import type { RecordedFunction } from '../protocol/recording.js';
import { functionKey } from './recording.js';

export interface Counts {
  failed: number;
  passed: number;
}

export interface CoveredFunction extends RecordedFunction {
  branches: Map<number, Branch>;
}

/** Line `to` ran right after `from`. 0 is the call's start or end. */
export interface Branch {
  fn: CoveredFunction;
  from: number;
  to: number;
  /** How many tests took it, and how many checks did since the check before. */
  tests: Counts;
  checks: Counts;
}

const LINE_RANGE = 2 ** 24;

export function branchKey(from: number, to: number): number {
  return from * LINE_RANGE + to;
}

export class Coverage {
  readonly tests: Counts = { failed: 0, passed: 0 };
  readonly checks: Counts = { failed: 0, passed: 0 };
  readonly #functions = new Map<string, CoveredFunction>();

  function(declared: RecordedFunction): CoveredFunction {
    const key = functionKey(declared);
    const fn = this.#functions.get(key) ?? { ...declared, branches: new Map<number, Branch>() };
    this.#functions.set(key, fn);
    return fn;
  }

  branch(fn: CoveredFunction, from: number, to: number): Branch {
    const key = branchKey(from, to);
    let branch = fn.branches.get(key);
    if (!branch) {
      branch = { fn, from, to, tests: { failed: 0, passed: 0 }, checks: { failed: 0, passed: 0 } };
      fn.branches.set(key, branch);
    }
    return branch;
  }

  /** For a failed test whose branches only a second run has noted: counts them here, and returns them. */
  adopt(branches: Iterable<Branch>): Set<Branch> {
    const own = new Set([...branches].map(({ fn, from, to }) => this.branch(this.function(fn), from, to)));
    this.count('tests', 'failed', own);
    this.count('checks', 'failed', own);
    return own;
  }

  count(unit: 'tests' | 'checks', outcome: keyof Counts, branches: Iterable<Branch>): void {
    this[unit][outcome]++;
    for (const branch of branches) branch[unit][outcome]++;
  }
}
