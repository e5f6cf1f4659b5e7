import type { PlacedBreakpoint } from '../protocol/breakpoints.js';
import type { Snapshot, StartRequest } from '../protocol/messages.js';

/** A place that one run is to stop at, besides the caller's breakpoints. */
export interface Destination {
  breakpoint: PlacedBreakpoint;
  /** What must be reached before it, in order. Each is set only once the one before has been. */
  via: PlacedBreakpoint[];
  /** The notes for the reply. */
  arrived(snapshot: Snapshot): string;
  missed: string;
}

/** What a worker is to stop at. */
export type Configuration = Pick<StartRequest, 'breakpoints' | 'exceptions' | 'show'>;

/** On the way to a destination, earlier failures are passed. */
export function towards({ via, breakpoint }: Destination, own: Configuration): Configuration {
  return { ...own, exceptions: 'none', breakpoints: [via[0] ?? breakpoint, ...own.breakpoints] };
}

/** Whether the stop is at the next place on the way, which is then struck off. */
export function passWaypoint({ via }: Destination, { stop }: Snapshot): boolean {
  const isNext = via.length > 0 && stop.breakpoint === via[0]?.probe.id;
  if (isNext) via.shift();
  return isNext;
}

/** The caller set no breakpoint at a destination, so the stop names none. */
export function asArrival(snapshot: Snapshot): Snapshot {
  return { ...snapshot, stop: { ...snapshot.stop, reason: 'until', breakpoint: undefined, hit: undefined } };
}
