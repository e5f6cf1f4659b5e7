import type { PlacedBreakpoint } from '../protocol/breakpoints.js';
import type { Snapshot } from '../protocol/messages.js';

/** A place that one run is to stop at, besides the caller's breakpoints. */
export interface Destination {
  breakpoint: PlacedBreakpoint;
  /** What must be reached before it, in order. Each is set only once the one before has been. */
  via: PlacedBreakpoint[];
  /** The notes for the reply. */
  arrived(snapshot: Snapshot): string;
  missed: string;
}

export function nextBreakpoint({ via, breakpoint }: Destination): PlacedBreakpoint {
  return via[0] ?? breakpoint;
}

/** The caller set no breakpoint at a destination, so the stop names none. */
export function asArrival(snapshot: Snapshot): Snapshot {
  return { ...snapshot, stop: { ...snapshot.stop, reason: 'until', breakpoint: undefined, hit: undefined } };
}
