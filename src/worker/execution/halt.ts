import type { DriverFrame, DriverStack, DriverStop } from '../../languages/driver.js';
import type { Link, ThreadRef } from '../links.js';

/** Frames fetched at a stop. Deeper ones are fetched when asked for. */
export const STACK_PAGE = 200;

/** A stopped thread. Its frames are fetched once, and die with it. */
export class Halt implements ThreadRef {
  #stack: Promise<DriverStack> | undefined;
  #top: Promise<DriverStack> | undefined;

  constructor(
    readonly link: Link,
    readonly stop: DriverStop,
    /** The worker asked for this stop, so it is no news by itself. */
    readonly asked = false,
  ) {}

  get thread(): number {
    return this.stop.thread;
  }

  stack(): Promise<DriverStack> {
    return (this.#stack ??= this.link.driver.stack(this.thread, 0, STACK_PAGE));
  }

  /** Cheaper than the whole stack, for a pass that may not stop. */
  async top(): Promise<DriverFrame | undefined> {
    return (await (this.#stack ?? (this.#top ??= this.link.driver.stack(this.thread, 0, 1)))).frames[0];
  }

  async frameAt(index: number): Promise<DriverFrame | undefined> {
    const { frames, depth } = await this.stack();
    if (index < frames.length || index >= depth) return frames[index];
    return (await this.link.driver.stack(this.thread, index, 1)).frames[0];
  }

  /** For when code was replaced under the stopped thread. */
  forgetFrames(): void {
    this.#stack = this.#top = undefined;
  }

  /** Whether this stop also holds the given thread. */
  holds({ link, thread }: ThreadRef): boolean {
    return link === this.link && (thread === this.thread || this.stop.alone !== true);
  }

  /** Another thread of the same stop. */
  sibling(thread: number): Halt {
    return thread === this.thread
      ? this
      : new Halt(this.link, { thread, reason: 'pause', alone: this.stop.alone });
  }
}

/** The innermost frame of the user's own code, else the top one. */
export function userFrameIndex(frames: readonly { library?: boolean }[]): number {
  return Math.max(
    frames.findIndex((frame) => !frame.library),
    0,
  );
}
