import { promiseHooks } from 'node:v8';
import { topSites } from './call-sites.js';
import { isUserScript, type PendingAwaits, type RawCaller } from './contract.js';

/** Finding an await's line takes some microseconds. So many may be looked at in a burst, and then so many a second. */
const BURST = 20_000;
const PER_SECOND = 2000;
/** Node calls the hooks through a function of its own when there are several. */
const FRAMES = 2;
const MAX_KEPT = 10_000;

/**
 * Knows at which `await` each of the project's unfinished async functions stands. V8 keeps no list of them, and
 * collects one that nothing can wake, so each is noted as it begins to wait.
 */
export class Awaits {
  readonly #byPromise = new WeakMap<object, RawCaller>();
  /** Only places, which keep none of the program's objects alive, each with the number of its test. */
  readonly #pending = new Map<RawCaller, number>();
  #test = 0;
  readonly #cwd = process.cwd();
  #allowance = BURST;
  #countedAt = Date.now();
  #missed = false;
  #unhook: (() => void) | undefined;

  constructor(private readonly onBurst: () => void) {}

  watch(): void {
    // For an await, V8 makes a promise with a parent, and settles it once the function has gone on.
    const init = (promise: object, parent?: object): void => {
      if (parent && this.#mayLook()) this.#note(promise, topSites(init, FRAMES));
    };
    this.#unhook ??= promiseHooks.createHook({
      init,
      settled: (promise) => this.#settled(promise),
    }) as () => void;
  }

  testBegan(): void {
    this.#test++;
  }

  pending(): PendingAwaits {
    const awaits = [...this.#pending].map(([place, test]) => ({ ...place, earlier: test < this.#test }));
    return { awaits, incomplete: this.#missed, cwd: this.#cwd };
  }

  close(): void {
    this.#unhook?.();
  }

  #note(promise: object, sites: NodeJS.CallSite[]): void {
    const site = sites.find((each) => each.getFileName() !== 'node:internal/promise_hooks');
    // Where `then` made the promise, the frame is a built-in's, without a file.
    const url = site?.getFileName();
    if (!site || !url || !isUserScript(url)) return;
    const place = {
      name: site.getFunctionName() ?? '',
      url,
      line: site.getLineNumber() ?? 0,
      column: site.getColumnNumber() ?? 0,
    };
    this.#byPromise.set(promise, place);
    this.#pending.set(place, this.#test);
  }

  #settled(promise: object): void {
    const place = this.#byPromise.get(promise);
    if (place) this.#pending.delete(place);
  }

  #mayLook(): boolean {
    if (this.#allowance < 1) {
      const now = Date.now();
      this.#allowance = Math.min(this.#allowance + ((now - this.#countedAt) / 1000) * PER_SECOND, BURST);
      this.#countedAt = now;
      if (this.#allowance < 1) this.onBurst();
    }
    const may = this.#allowance >= 1 && this.#pending.size < MAX_KEPT;
    if (may) this.#allowance--;
    else this.#missed = true;
    return may;
  }
}
