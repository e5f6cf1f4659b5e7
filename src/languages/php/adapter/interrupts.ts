import { signalIfSame, startTimeOf } from '../../../containment/identity.js';
import type { DbgpConnection, Element } from './connection.js';
import type { Variables } from './variables.js';

const SIGNAL_FUNCTIONS = ['pcntl_signal', 'pcntl_async_signals'];

/** Makes the running script break, by a signal that runtime/Interrupts.php handles. */
export class Interrupts {
  #signal: (() => void) | undefined;
  #atOnce = true;
  #breakpoints: (string | undefined)[] = [];

  constructor(
    private readonly dbgp: DbgpConnection,
    private readonly variables: Variables,
  ) {}

  /** PHP delivers all signals in one way, so the helper must hear of it when the script takes up signals itself. */
  async enable(pid: number): Promise<void> {
    const started = await startTimeOf(pid);
    if (started) this.#signal = () => void signalIfSame(pid, started, 'SIGURG');
    const replies = SIGNAL_FUNCTIONS.map((m) => this.dbgp.send('breakpoint_set', { t: 'call', m }));
    this.#breakpoints = (await Promise.all(replies)).map(({ attributes }) => attributes.id);
  }

  /** Whether this break was only for a call of a signal function. */
  async handles(hit: Element | undefined): Promise<boolean> {
    if (!hit || !this.#breakpoints.includes(hit.attributes.id)) return false;
    const delivery = await this.variables.call('\\Breakwater\\Interrupts::beforeSignalCall()');
    this.#atOnce = delivery === 'at once';
    if (delivery === 'taken') this.#signal = undefined;
    return true;
  }

  /** Asks the script to break, or says why it cannot. */
  request(): string | undefined {
    if (this.#signal && this.#atOnce) {
      this.#signal();
      return undefined;
    }
    if (this.#breakpoints.length === 0) return 'this PHP lacks the pcntl extension';
    return 'pausing takes a signal, and this script handles signals in its own way';
  }

  /** During an evaluation, the helper has signals delivered at once. */
  interruptEvaluation(): void {
    this.#signal?.();
  }
}
