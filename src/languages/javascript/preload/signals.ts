// The cells of the memory that the main thread shares with its relay.

/** The main thread has loaded its modules. A request that came sooner could find one of them half made. */
export const READY = 0;
/** The breakpoints are set, or the debugger has gone. */
export const RELEASED = 1;

export function raise(signals: Int32Array, cell: number): void {
  Atomics.store(signals, cell, 1);
  Atomics.notify(signals, cell);
}
