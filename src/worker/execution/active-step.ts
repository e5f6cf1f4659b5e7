import type { DriverStack } from '../../languages/driver.js';
import type { Motion } from '../../protocol/messages.js';
import type { DebuggerConnection, ThreadRef } from '../connections.js';
import type { StoppedThread } from './stopped-thread.js';

/**
 * One step under way. A stop that is not reported (a pass of a probe, a sample) makes most debuggers forget their
 * step, so this knows where the step began and which motion finishes it.
 */
export class ActiveStep implements ThreadRef {
  readonly connection: DebuggerConnection;
  readonly thread: number;
  #interrupted = false;

  constructor(
    readonly motion: Motion,
    from: StoppedThread,
    readonly origin: DriverStack,
  ) {
    this.connection = from.connection;
    this.thread = from.thread;
  }

  isOn({ connection, thread }: ThreadRef): boolean {
    return connection === this.connection && thread === this.thread;
  }

  /** The motion that goes on from a stop on the way, or undefined when the step is complete. */
  async nextMotion(stopped: StoppedThread): Promise<Motion | undefined> {
    const own = this.isOn(stopped);
    const arrived = own && stopped.stop.reason === 'step';
    if (arrived && !this.#interrupted) return undefined;
    if (this.motion === 'step_back') return undefined;
    if (own && this.motion === 'step_in' && stopped.stop.reason !== 'pause' && !this.#interrupted)
      return undefined;

    const now = await stopped.sibling(this.thread).stack();
    const below = now.depth - this.origin.depth;
    this.#interrupted = below > 0 || (below === 0 && this.motion === 'step_out');
    if (this.#interrupted) return 'step_out';
    const moved = below < 0 || now.frames[0]?.line !== this.origin.frames[0]?.line;
    // A breakpoint on the very line where the step began means that a loop has come round.
    return moved || (own && stopped.stop.reason === 'breakpoint') ? undefined : this.motion;
  }

  /** Whether a stop is in a call that this step was to pass over. */
  async isBeneath(stopped: StoppedThread): Promise<boolean> {
    if (!this.isOn(stopped)) return true;
    const below = (await stopped.stack()).depth - this.origin.depth;
    return this.motion === 'step_out' ? below >= 0 : this.motion !== 'step_in' && below > 0;
  }

  /** Whether the step ended at the start of a new line, rather than back in the middle of a caller's. */
  async enteredLine(stopped: StoppedThread): Promise<boolean> {
    const now = await stopped.stack();
    const sameLine = now.depth === this.origin.depth && now.frames[0]?.line === this.origin.frames[0]?.line;
    return this.motion !== 'step_back' && now.depth >= this.origin.depth && !sameLine;
  }
}
