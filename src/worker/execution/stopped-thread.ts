import type { DriverException, DriverFrame, DriverStack, DriverStop } from '../../languages/driver.js';
import type { DebuggerConnection, ThreadRef } from '../connections.js';

/** Frames fetched at a stop. Deeper ones are fetched when asked for. */
export const STACK_PAGE = 200;

/** A stopped thread. Its frames are fetched once, and are valid until it resumes. */
export class StoppedThread implements ThreadRef {
  #stack: Promise<DriverStack> | undefined;
  #top: Promise<DriverStack> | undefined;
  #exception: Promise<DriverException> | undefined;

  constructor(
    readonly connection: DebuggerConnection,
    readonly stop: DriverStop,
    /** The worker asked for this stop, so it is not reported. */
    readonly asked = false,
  ) {}

  get thread(): number {
    return this.stop.thread;
  }

  stack(): Promise<DriverStack> {
    return (this.#stack ??= this.connection.driver.stack(this.thread, 0, STACK_PAGE));
  }

  /** Cheaper than the whole stack, for a pass that may not stop. */
  async top(): Promise<DriverFrame | undefined> {
    return (await (this.#stack ?? (this.#top ??= this.connection.driver.stack(this.thread, 0, 1)))).frames[0];
  }

  async frameAt(index: number): Promise<DriverFrame | undefined> {
    const { frames, depth } = await this.stack();
    if (index < frames.length || index >= depth) return frames[index];
    return (await this.connection.driver.stack(this.thread, index, 1)).frames[0];
  }

  /** Only for a stop at an exception. */
  exception(): Promise<DriverException> {
    return (this.#exception ??= this.stack().then(({ frames }) =>
      this.connection.driver.exception(this.stop, frames),
    ));
  }

  /** For when code was replaced under the stopped thread. */
  forgetFrames(): void {
    this.#stack = this.#top = undefined;
  }

  /** Whether this stop also holds the given thread. */
  holds({ connection, thread }: ThreadRef): boolean {
    return connection === this.connection && (thread === this.thread || this.stop.alone !== true);
  }

  /** Another thread of the same stop. */
  sibling(thread: number): StoppedThread {
    return thread === this.thread
      ? this
      : new StoppedThread(this.connection, { thread, reason: 'pause', alone: this.stop.alone });
  }
}

/** The innermost frame of the user's own code, else the top one. */
export function userFrameIndex(frames: readonly { library?: boolean }[]): number {
  return Math.max(
    frames.findIndex((frame) => !frame.library),
    0,
  );
}
