import { ignore } from './async.js';

export type Cleanup = () => unknown;

/** Owns clean-ups. One added after disposal runs at once, so a close during a launch misses nothing. */
export class Disposer {
  readonly #abort = new AbortController();
  readonly #cleanups: Cleanup[] = [];

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  add(cleanup: Cleanup): void {
    if (this.signal.aborted) void runQuietly(cleanup);
    else this.#cleanups.push(cleanup);
  }

  /** Starts every clean-up, newest first. Never rejects. */
  async dispose(): Promise<void> {
    this.#abort.abort();
    await Promise.all(this.#cleanups.splice(0).reverse().map(runQuietly));
  }
}

async function runQuietly(cleanup: Cleanup): Promise<void> {
  await Promise.resolve().then(cleanup).catch(ignore);
}
