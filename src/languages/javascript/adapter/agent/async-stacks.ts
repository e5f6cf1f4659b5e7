import { setTimeout } from 'node:timers';
import type { AsyncStackPolicy } from './contract.js';
import type { LocalSession } from './local-session.js';

const DEPTH = 16;
const REST_MS = 250;
const realSetTimeout = setTimeout;

/**
 * Has V8 keep the calls that scheduled each task, which makes an await some 15 times slower. A run that is not
 * expected to stop goes without them during a burst of promises.
 */
export class AsyncStacks {
  #policy: AsyncStackPolicy = 'never';
  #resting: NodeJS.Timeout | undefined;

  constructor(private readonly session: LocalSession) {}

  set(policy: AsyncStackPolicy): void {
    this.#policy = policy;
    this.#apply();
  }

  burst(): void {
    if (this.#resting || this.#policy !== 'between bursts') return;
    this.#resting = realSetTimeout(() => {
      this.#resting = undefined;
      this.#apply();
    }, REST_MS).unref();
    this.#apply();
  }

  /** V8 keeps as many as any session asks for, and gives them to all. */
  #apply(): void {
    const keeps = this.#policy === 'always' || (this.#policy === 'between bursts' && !this.#resting);
    this.session.post('Debugger.setAsyncCallStackDepth', { maxDepth: keeps ? DEPTH : 0 });
  }
}
