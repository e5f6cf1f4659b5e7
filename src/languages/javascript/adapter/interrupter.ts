import { ignore } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import type { Cdp } from './cdp.js';

/** V8 drops a request to pause that falls on a breakpoint whose condition is false. */
const AGAIN_MS = 100;

/** Asks a running thread for a pause, busy or idle, until one comes. */
export class Interrupter {
  #timer: NodeJS.Timeout | undefined;
  #unanswered = false;

  constructor(
    private readonly cdp: Cdp,
    private readonly agent: AgentLink,
  ) {
    void cdp.closed.then(() => this.settle());
  }

  ask(): void {
    if (this.#timer) return;
    this.#timer = setInterval(() => this.#send(), AGAIN_MS).unref();
    this.#send();
  }

  /** A pause has come. Says whether one was being asked for. */
  settle(): boolean {
    const asked = this.#timer !== undefined;
    clearInterval(this.#timer);
    this.#timer = undefined;
    return asked;
  }

  #send(): void {
    // A thread that is blocked outside JavaScript answers nothing, and its requests must not pile up.
    if (this.#unanswered) return;
    this.#unanswered = true;
    this.agent.tell('wake()');
    this.cdp.request('Debugger.pause').then(() => (this.#unanswered = false), ignore);
  }
}
