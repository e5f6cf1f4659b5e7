import type { DriverStack } from '../../languages/driver.js';
import type { Motion } from '../../protocol/messages.js';
import type { Link, ThreadRef } from '../links.js';
import type { Halt } from './halt.js';

/**
 * One step under way. A stop that is no news (a pass of a probe, a sample) makes most debuggers forget their
 * step, so this knows where the step began and which motion leads on to its end.
 */
export class Step implements ThreadRef {
  readonly link: Link;
  readonly thread: number;
  #interrupted = false;

  constructor(
    readonly motion: Motion,
    from: Halt,
    readonly origin: DriverStack,
  ) {
    this.link = from.link;
    this.thread = from.thread;
  }

  isOn({ link, thread }: ThreadRef): boolean {
    return link === this.link && thread === this.thread;
  }

  /** The motion that goes on from a stop on the way, or undefined when the step is complete. */
  async onward(halt: Halt): Promise<Motion | undefined> {
    const own = this.isOn(halt);
    const arrived = own && halt.stop.reason === 'step';
    if (arrived && !this.#interrupted) return undefined;
    if (this.motion === 'step_back') return undefined;
    if (own && this.motion === 'step_in' && halt.stop.reason !== 'pause' && !this.#interrupted)
      return undefined;

    const now = await halt.sibling(this.thread).stack();
    const below = now.depth - this.origin.depth;
    this.#interrupted = below > 0 || (below === 0 && this.motion === 'step_out');
    if (this.#interrupted) return 'step_out';
    const moved = below < 0 || now.frames[0]?.line !== this.origin.frames[0]?.line;
    // A breakpoint on the very line where the step began means that a loop has come round.
    return moved || (own && halt.stop.reason === 'breakpoint') ? undefined : this.motion;
  }

  /** Whether a stop is in a call that this step was to pass over. */
  async isBeneath(halt: Halt): Promise<boolean> {
    if (!this.isOn(halt)) return true;
    const below = (await halt.stack()).depth - this.origin.depth;
    return this.motion === 'step_out' ? below >= 0 : this.motion !== 'step_in' && below > 0;
  }

  /** Whether the step ended at the start of a new line, rather than back in the middle of a caller's. */
  async enteredLine(halt: Halt): Promise<boolean> {
    const now = await halt.stack();
    const sameLine = now.depth === this.origin.depth && now.frames[0]?.line === this.origin.frames[0]?.line;
    return this.motion !== 'step_back' && now.depth >= this.origin.depth && !sameLine;
  }
}
