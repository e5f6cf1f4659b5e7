import { messageOf } from '../src/protocol/errors.js';

export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const [below = NaN, above = NaN] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return below + (above - below) * (at % 1);
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}

export async function timed<T>(task: () => Promise<T>): Promise<[ms: number, result: T]> {
  const began = performance.now();
  const result = await task();
  return [performance.now() - began, result];
}

/** Everything that a run measured, under keys such as `step/python/peer`. */
export class Samples {
  readonly series: Record<string, number[]> = {};
  readonly failures: string[] = [];

  add(key: string, value: number): void {
    (this.series[key] ??= []).push(value);
  }

  get(key: string): number[] {
    return this.series[key] ?? [];
  }

  /** A wrong or missing answer is noted as a failure, and the run goes on. Says whether the task worked. */
  async attempt(what: string, task: () => Promise<void>): Promise<boolean> {
    try {
      await task();
      return true;
    } catch (error) {
      this.failures.push(`${what}: ${messageOf(error).slice(0, 600)}`);
      console.error(`FAILED ${this.failures.at(-1)}`);
      return false;
    }
  }
}
