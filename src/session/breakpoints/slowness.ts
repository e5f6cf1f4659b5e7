// Names a breakpoint that is passed so often that it is the likely reason why a wait ran out.
import path from 'node:path';
import { say, toolCall, type Message } from '../../protocol/message.js';
import type { BreakpointStatus } from '../../protocol/results.js';

/** Passes a second from which their cost counts: microseconds each inside the program, else milliseconds. */
const COSTLY = { inProgram: 2000, inDebugger: 50 };
/** Fewer say nothing of a pace. */
const LEAST_PASSES = 100;

/** How often a breakpoint has been passed in this run, since the time of its first pass. */
export interface Traffic {
  status: BreakpointStatus;
  passes: number;
  since: number;
}

export interface PassCounts {
  at: number;
  traffic: Traffic[];
}

export interface Pace extends Traffic {
  perSecond: number;
}

/** The breakpoint that was passed most often between two counts, if that was often enough to slow the program. */
export function findCostly(before: PassCounts, after: PassCounts, inProgram: boolean): Pace | undefined {
  const paces = after.traffic.flatMap((now) => {
    const passes =
      now.passes - (before.traffic.find(({ status }) => status.id === now.status.id)?.passes ?? 0);
    const seconds = Math.max(after.at - Math.max(before.at, now.since), 1) / 1000;
    return passes < LEAST_PASSES ? [] : { ...now, perSecond: passes / seconds };
  });
  const [fastest] = paces.sort((a, b) => b.perSecond - a.perSecond);
  return fastest && fastest.perSecond >= (inProgram ? COSTLY.inProgram : COSTLY.inDebugger)
    ? fastest
    : undefined;
}

export function describeCostly({ status, perSecond }: Pace): Message {
  const { id, file = '', line = '' } = status;
  const place = status.function ?? status.data ?? `${path.basename(file)}:${line}`;
  const rate = Number(perSecond.toPrecision(2)).toLocaleString('en-US');
  const cheaper =
    status.condition === undefined
      ? 'Put it on a line that runs less often, such as after the loop or in its caller'
      : 'Its condition is tested at every hit. Put it on a line that only the wanted case reaches, or add that test to the source and break inside it';
  return say`Breakpoint ${id}, ${place}, is hit about ${rate} times a second, which probably slows the program. ${cheaper}. ${toolCall('breakpoints', { remove: [id] })} lets it run at full speed.`;
}
