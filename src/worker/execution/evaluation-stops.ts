// Breakpoints that the worker runs, met inside a call that `evaluate` makes.
import type { DriverStop } from '../../languages/driver.js';
import { messageOf } from '../../protocol/errors.js';
import type { BreakpointTable } from '../breakpoints/table.js';
import type { Tally } from '../breakpoints/tally.js';
import type { DebuggerConnection } from '../connections.js';
import { findStopCause } from './stop-cause.js';
import { StoppedThread } from './stopped-thread.js';

const UNSEEN =
  'This debugger may skip breakpoints inside calls made by evaluate. None was reported there, so hits, records and traces may leave those calls out.';

interface Ports {
  table: BreakpointTable;
  tally: Tally;
  note(text: string, again?: boolean): void;
}

/** Their traces and records count, but none stays stopped: the expression would never return. */
export class EvaluationStops {
  #active: { at: StoppedThread; stops: number } | undefined;

  constructor(private readonly ports: Ports) {}

  /** Whether the thread moves only because it was resumed from such a stop. */
  isResuming(connection: DebuggerConnection): boolean {
    return this.#active?.at.connection === connection && this.#active.stops > 0;
  }

  async during<T>(at: StoppedThread, expression: string, evaluate: () => Promise<T>): Promise<T> {
    const active = (this.#active = { at, stops: 0 });
    try {
      return await evaluate();
    } finally {
      this.#active = undefined;
      if (active.stops > 0) at.forgetFrames();
      else if (/[\w\])]\(/.test(expression) && this.#runsProbes(at.connection)) this.ports.note(UNSEEN);
    }
  }

  /** Says whether the stop was inside the evaluation, and is dealt with here. */
  take(connection: DebuggerConnection, stop: DriverStop): boolean {
    const active = this.#active;
    if (active?.at.connection !== connection || active.at.thread !== stop.thread) return false;
    if (stop.reason !== 'breakpoint') return false;
    active.stops++;
    this.#pass(new StoppedThread(connection, stop)).catch((error: unknown) =>
      this.ports.note(`The expression is held at a breakpoint inside its call: ${messageOf(error)}`, true),
    );
    return true;
  }

  async #pass(stopped: StoppedThread): Promise<void> {
    const cause = await findStopCause(stopped, undefined, this.ports);
    if (cause) {
      const which = cause.breakpoint === undefined ? 'A breakpoint' : `Breakpoint ${cause.breakpoint}`;
      this.ports.note(`${which} was hit inside a call made by evaluate, and did not stop.`, true);
    }
    await stopped.connection.driver.resume('continue', stopped.thread);
  }

  #runsProbes(connection: DebuggerConnection): boolean {
    return this.ports.table.sitesOf(connection).some((site) => connection.driver.runnerOf(site) !== 'driver');
  }
}
