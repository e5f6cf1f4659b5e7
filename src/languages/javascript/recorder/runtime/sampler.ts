// Past the limit on steps, chooses which calls and lines are still recorded.
import type { RecordingRequest } from '../../../../protocol/recording.js';
import type { EventFile } from './event-file.js';

export class Sampler {
  sampling = false;
  #steps = 0;
  /** For each line of the test, the calls made so far of each function. */
  readonly #callsByLine = new Map<number, Map<object, number>>();
  #calls = new Map<object, number>();

  constructor(
    readonly limits: RecordingRequest['limits'],
    private readonly events: EventFile,
  ) {}

  countStep(): void {
    if (++this.#steps !== this.limits.steps) return;
    this.sampling = true;
    this.events.tell(['limit', 'steps']);
  }

  /** The test, or a script's top level, has come to this line. */
  testReached(line: number): void {
    let calls = this.#callsByLine.get(line);
    if (!calls) this.#callsByLine.set(line, (calls = new Map<object, number>()));
    this.#calls = calls;
  }

  keepsCall(fn: object): boolean {
    const count = this.#calls.get(fn) ?? 0;
    if (count < this.limits.sampledCalls) this.#calls.set(fn, count + 1);
    return count < this.limits.sampledCalls;
  }
}

/** What one recorded call has left out. */
export class Omissions {
  #lines = 0;
  readonly #seen = new Set<number>();
  /** By function id, where 0 stands for lines. */
  readonly #counts = new Map<number, number>();
  #total = 0;
  #tellAt = 1024;

  constructor(
    private readonly call: number,
    private readonly events: EventFile,
  ) {}

  /** The first pass of each statement is always kept, so that the way out of a long loop shows. */
  keepsLine(statement: number, limit: number): boolean {
    if (this.#lines++ >= limit && this.#seen.has(statement)) return false;
    this.#seen.add(statement);
    return true;
  }

  /** A call that spins never returns, so the counts are also told each time that their total doubles. */
  add(fn: number): void {
    this.#counts.set(fn, (this.#counts.get(fn) ?? 0) + 1);
    if (++this.#total < this.#tellAt) return;
    this.#tellAt *= 2;
    this.tell();
    this.events.flush();
  }

  tell(): void {
    for (const [fn, count] of this.#counts) this.events.add(['skipped', this.call, fn, count]);
    this.#counts.clear();
  }
}
