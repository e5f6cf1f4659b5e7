import type { Stop } from '../../protocol/results.js';
import { runProbe, sitesAt } from '../breakpoints/pass.js';
import { RUN_TO, type BreakpointTable } from '../breakpoints/table.js';
import type { Tally } from '../breakpoints/tally.js';
import type { StoppedThread } from './stopped-thread.js';
import type { ActiveStep } from './active-step.js';

/** Why a stop is worth reporting. */
export type Cause = Pick<Stop, 'reason' | 'breakpoint' | 'hit'>;

/** Runs the probes at a stop, and says why it should be reported. The end of a step is left to the caller: see `ActiveStep`. */
export async function findStopCause(
  stopped: StoppedThread,
  step: ActiveStep | undefined,
  { table, tally }: { table: BreakpointTable; tally: Tally },
): Promise<Cause | undefined> {
  const { reason, probes } = stopped.stop;
  if (reason === 'exception' || reason === 'entry') return { reason };
  if (reason === 'pause') return stopped.asked ? undefined : { reason };

  const stopping = [...(probes ?? [])];
  const own = table
    .sitesOf(stopped.connection)
    .filter((site) => stopped.connection.driver.runnerOf(site) !== 'driver');
  // A step that lands on a site is a pass too, though some debuggers call it a step.
  const passes =
    reason !== 'step' ||
    (own.length > 0 && step?.isOn(stopped) === true && (await step.enteredLine(stopped)));
  const sites = passes && (own.length > 0 || !probes) ? await sitesAt(stopped, table) : [];
  for (const probe of sites
    .filter(({ key }) => own.some((site) => site.key === key))
    .flatMap((site) => site.probes)) {
    if (await runProbe(probe, stopped, { table, tally })) stopping.push(probe.id);
  }

  if (stopping.includes(RUN_TO)) return { reason: 'until' };
  // A breakpoint may have been removed while its stop waited in the queue.
  const known = new Set(table.sitesOf(stopped.connection).flatMap((site) => site.probes.map(({ id }) => id)));
  const breakpoint = stopping.find((id) => known.has(id));
  const kind = reason === 'data' ? 'data' : 'breakpoint';
  if (breakpoint !== undefined)
    return { reason: kind, breakpoint, hit: tally.totalOf(breakpoint).hits || undefined };
  // What is left is the program's own `debugger` statement or the like.
  const foreign =
    reason !== 'step' && !probes?.length && !stopped.stop.sites && !sites.some((site) => own.includes(site));
  return foreign ? { reason: kind } : undefined;
}
