import type { Reaped } from '../protocol/results.js';

/** The processes that the teardowns of one debug session have ended, until a reply takes them. */
export class Leftovers {
  readonly #reaped: Reaped[] = [];
  readonly #expected = new Set<number>();

  /** The pids that a reply's text leaves out, since their end is no news. */
  get expected(): number[] {
    return [...this.#expected];
  }

  add(reaped: Reaped[]): void {
    this.#reaped.push(...reaped);
  }

  expect(pids: number[] = []): void {
    for (const pid of pids) this.#expected.add(pid);
  }

  take(): Reaped[] {
    return this.#reaped.splice(0);
  }
}
