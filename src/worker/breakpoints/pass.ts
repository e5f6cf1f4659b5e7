// Runs probes for debuggers that cannot: the program has stopped at the site, and the worker decides.
import type { DriverFrame, Site } from '../../languages/driver.js';
import { VALUE_LIMITS } from '../../languages/shared/limits.js';
import { hitMatches, type Probe, type ProbeEvent } from '../../protocol/breakpoints.js';
import { isKind, messageOf } from '../../protocol/errors.js';
import { ignore } from '../../support/async.js';
import { clip } from '../../support/text.js';
import type { StoppedThread } from '../execution/stopped-thread.js';
import type { BreakpointTable } from './table.js';
import type { Tally } from './tally.js';

const EVALUATION = { depth: 0, start: 0, count: VALUE_LIMITS.valueChars, timeoutMs: 5000 };

/** The sites at a stop: those that the debugger names, else those at the top frame. */
export async function sitesAt(stopped: StoppedThread, table: BreakpointTable): Promise<Site[]> {
  const named = stopped.stop.sites;
  if (named) return table.sitesOf(stopped.connection).filter((site) => named.includes(site.key));
  const top = await stopped.top();
  const onLine = table.sitesOf(stopped.connection).filter((site) => {
    const bound = table.bindingOf(site);
    if (site.place.kind !== 'line' || !top) return false;
    return (
      top.line === (bound?.line ?? site.place.line) &&
      (top.file === site.place.file || top.file === bound?.file)
    );
  });
  if (onLine.length > 0 || stopped.stop.reason === 'step') return onLine;
  return table
    .sitesOf(stopped.connection)
    .filter(({ place }) =>
      stopped.stop.reason === 'data'
        ? place.kind === 'data'
        : place.kind === 'function' && namesFunction(place.name, top),
    );
}

function namesFunction(name: string, frame: DriverFrame | undefined): boolean {
  const last = name.split(/[.:#]+/).at(-1) ?? name;
  return frame?.function.split(/\W+/).includes(last) ?? false;
}

/** Makes one pass of a probe, and says whether the program should stay stopped. */
export async function runProbe(
  probe: Probe,
  stopped: StoppedThread,
  { table, tally }: { table: BreakpointTable; tally: Tally },
): Promise<boolean> {
  const { connection } = stopped;
  const began = performance.now();
  const frame = await stopped.top();
  if (!frame) return probe.stops;
  const before = tally.countsAt(connection, probe.id);
  const event: ProbeEvent = {
    id: probe.id,
    passes: before.passes + 1,
    hits: before.hits,
    errors: before.errors,
  };
  try {
    if (probe.condition === undefined || (await connection.driver.test(probe.condition, frame))) event.hits++;
  } catch (error) {
    if (isKind(error, 'died')) throw error;
    Object.assign(event, { errors: before.errors + 1, error: messageOf(error) });
  }
  const counts = event.hits > before.hits && hitMatches(probe.hit, event.hits);
  if (counts) Object.assign(event, await collectValues(probe, stopped, frame, table.sitesOf(connection)));
  event.timedMs = (before.timedMs ?? 0) + performance.now() - began;
  tally.add(connection, event);
  if (event.call) {
    const { id, passes, hits } = event;
    connection.driver.followCall?.((outcome) =>
      tally.add(connection, { id, passes, hits, result: { hit: hits, ...outcome } }),
    );
  }
  return counts && probe.stops;
}

async function collectValues(
  probe: Probe,
  stopped: StoppedThread,
  frame: DriverFrame,
  sites: Site[],
): Promise<Partial<ProbeEvent>> {
  const valueOf = (expression: string): Promise<string> =>
    stopped.connection.driver.evaluate(expression, frame, EVALUATION).then(
      ({ value = '', total = 0 }) =>
        total > value.length && value.length >= EVALUATION.count ? `${value}…` : value,
      (error: unknown) => `<error: ${clip(messageOf(error), 100)}>`,
    );
  const [values, log, call] = await Promise.all([
    probe.record && Promise.all(probe.record.map(valueOf)),
    probe.log &&
      Promise.all(
        probe.log.map(async (part) => ('text' in part ? part.text : unquote(await valueOf(part.expression)))),
      ),
    probe.trace ? describeCall(stopped, frame, sites) : undefined,
  ]);
  return { values, log: log?.join(''), call };
}

/** In a message, a string stands as its text. */
function unquote(value: string): string {
  return /^(["'])([^]*)\1$/.exec(value)?.[2] ?? value;
}

async function describeCall(
  stopped: StoppedThread,
  frame: DriverFrame,
  sites: Site[],
): Promise<ProbeEvent['call']> {
  const { driver } = stopped.connection;
  const [locals, { frames }, listed] = await Promise.all([
    driver.variables(frame, 'locals'),
    stopped.stack(),
    driver.argumentsOf?.(frame).catch(ignore),
  ]);
  const callers = frames.slice(1);
  const [caller] = callers;
  const traced = sites.flatMap(({ place, probes }) =>
    place.kind === 'function' && probes.some(({ trace }) => trace) ? place.name : [],
  );
  const args = locals.filter(({ name }) => listed === undefined || `, ${listed}`.includes(`, ${name}=`));
  return {
    args: Object.fromEntries(args.map(({ name, value }) => [name, value])),
    depth: callers.filter(
      (other) => other.function === frame.function || traced.some((name) => namesFunction(name, other)),
    ).length,
    caller: caller && { function: caller.function, file: caller.file, line: caller.line },
  };
}
