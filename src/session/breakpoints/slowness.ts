// Names the breakpoint that took a large share of a wait which ran out.
import path from 'node:path';
import type { Cost } from '../../protocol/breakpoints.js';
import { say, toolCall, type Message } from '../../protocol/message.js';
import type { BreakpointStatus } from '../../protocol/results.js';

/** Breakpoints are named once they take this share of the time since their hits began. */
const NOTABLE_SHARE = 0.1;
/** A breakpoint with less than this share of all the breakpoints' time is not among the causes. */
const MINOR_SHARE = 0.01;
/** A running program's counts are up to this old, so a wait may be charged with so much from before it. */
const STALE_MS = 250;
/** Nobody notices less. */
const LEAST_MS = 100;

/** What a breakpoint has cost in this run, since the time of its first pass. */
export interface Traffic extends Required<Cost> {
  status: BreakpointStatus;
  passes: number;
  since: number;
}

export interface PassCounts {
  at: number;
  traffic: Traffic[];
}

export interface Slowdown {
  /** The costliest breakpoint, with its totals at the end of the wait. */
  worst: Traffic;
  perSecond: number;
  /** The ids of the others that added to it. */
  others: number[];
  /** The share of the wait that they were timed to take. */
  timedShare: number;
}

/** The breakpoints' cost between two counts, if it was large. */
export function findSlowdown(before: PassCounts, after: PassCounts): Slowdown | undefined {
  const earlier = new Map(before.traffic.map((each) => [each.status.id, each]));
  const costs = after.traffic.map((now) => {
    const grown = (name: keyof Cost | 'passes'): number =>
      now[name] - (earlier.get(now.status.id)?.[name] ?? 0);
    return {
      now,
      passes: grown('passes'),
      timed: grown('timedMs'),
      all: grown('timedMs') + grown('untimedMs'),
    };
  });
  const ranked = costs.toSorted((a, b) => b.all - a.all);
  const [worst] = ranked;
  if (!worst) return undefined;
  // The wait may have begun with a build, or with other work.
  const sinceFirstHitMs = after.at - Math.max(before.at, worst.now.since);
  const totalMs = costs.reduce((sum, { all }) => sum + all, 0);
  if (totalMs < Math.max((sinceFirstHitMs + STALE_MS) * NOTABLE_SHARE, LEAST_MS)) return undefined;

  const others = ranked.slice(1).filter(({ all }) => all >= Math.min(totalMs * MINOR_SHARE, worst.all / 2));
  const timedMs = others.reduce((sum, { timed }) => sum + timed, worst.timed);
  // A breakpoint first seen at the very end has been passed for some time before that.
  const activeMs = Math.max(sinceFirstHitMs, worst.timed, 1);
  return {
    worst: worst.now,
    perSecond: (worst.passes * 1000) / activeMs,
    others: others.map(({ now }) => now.status.id),
    timedShare: timedMs / (after.at - before.at + STALE_MS),
  };
}

export function describeSlowdown({ worst: { status }, perSecond, others, timedShare }: Slowdown): Message {
  const { id, file = '', line = '' } = status;
  const place = status.function ?? status.data ?? `${path.basename(file)}:${line}`;
  const rate = Number(perSecond.toPrecision(2)).toLocaleString('en-US');
  const subject = others.length > 0 ? `With ${others.length} more of the breakpoints, it` : 'It';
  // Threads can be in several breakpoints at once, so their sum may pass the whole.
  const percent = Math.min(Math.floor(timedShare * 20) * 5, 95);
  const cost =
    timedShare >= NOTABLE_SHARE
      ? `${subject} took at least ${percent}% of this wait`
      : `${subject} probably slows the program, which waits for the debugger at every hit`;
  const remove = toolCall('breakpoints', others.length < 10 ? { remove: [id, ...others] } : { clear: true });
  return say`Breakpoint ${id}, ${place}, was hit about ${rate} times a second. ${cost}. ${cheaperWay(status)}. ${remove} ends that cost.`;
}

function cheaperWay({ condition, trace, data }: BreakpointStatus): string {
  if (data !== undefined) return 'Set it later, from a stop nearer to the write that you want';
  if (trace) return 'Trace a function that is called less often, such as its caller';
  if (condition === undefined)
    return 'Put it on a line that runs less often, such as after the loop or in its caller';
  return 'Its condition is tested at every hit: put it on a line that only the wanted case reaches, or add that test to the source and break inside it';
}
