import { ignore } from '../support/async.js';
import type { ProxyManager } from './proxy-manager.js';

/** A spare costs a Node process's memory, so it does not wait for ever. */
const SPARE_LIFE_MS = 600_000;

/** Hands out workers, and keeps at most one forked ahead so that a launch need not wait for Node to start. */
export class WorkerPool {
  #spare: { proxy: ProxyManager; expiry: NodeJS.Timeout } | undefined;
  /** The stops of spares that were never used. */
  readonly #retiring = new Set<Promise<unknown>>();
  #lastNumber = 0;
  #open = true;

  constructor(private readonly create: (id: string) => ProxyManager) {}

  take(): ProxyManager {
    const spare = this.#spare;
    if (!spare?.proxy.isRunning()) {
      this.#retire();
      return this.#fresh();
    }
    clearTimeout(spare.expiry);
    this.#spare = undefined;
    return spare.proxy;
  }

  warm(): void {
    if (!this.#open) return;
    if (this.#spare?.proxy.isRunning()) {
      this.#spare.expiry.refresh();
      return;
    }
    this.#retire();
    const proxy = this.#fresh();
    this.#spare = { proxy, expiry: setTimeout(() => this.#retire(), SPARE_LIFE_MS).unref() };
    try {
      proxy.prefork();
    } catch {
      // The next launch meets the same fault, and has a caller to tell.
    }
  }

  async close(): Promise<void> {
    this.#open = false;
    this.#retire();
    await Promise.all(this.#retiring);
  }

  #fresh(): ProxyManager {
    return this.create(`w${++this.#lastNumber}`);
  }

  #retire(): void {
    if (!this.#spare) return;
    clearTimeout(this.#spare.expiry);
    const stopped = this.#spare.proxy.stop().catch(ignore);
    this.#spare = undefined;
    this.#retiring.add(stopped);
    void stopped.then(() => this.#retiring.delete(stopped));
  }
}
