// Recorded calls and passes as lines of text.
import type { Recording } from '../history/recording.js';
import type { Call, Pass } from '../protocol/history.js';
import { countFitting, location, oneLine, shorten } from './text.js';

const BRIEF = { value: 18, arguments: 28 };
const NO_VALUE = new Set(['None', 'undefined', 'nil', 'void', '']);

/** What rendering needs beside the data. `safe` cleans and masks, and must see every value before it is cut. */
export interface Presenter {
  recording: Recording;
  cwd: string;
  safe: <T>(data: T) => T;
}

export function bytesOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
}

/** `a=1, b='x'`, in about `room` characters. Every name is kept while its value can have a few. */
export function pairs(values: Record<string, string>, width: number, room: number, separator = ', '): string {
  const entries = Object.entries(values);
  const at = (limit: number): string[] =>
    entries.map(([name, value]) => `${shorten(name, 40)}=${shorten(value, limit)}`);
  const limits = [width, width * 0.6, width * 0.4].map(Math.round);
  const fitting = limits.map(at).find((each) => each.join(separator).length <= room);
  if (fitting) return oneLine(fitting.join(separator));
  const short = at(Math.round(width * 0.4));
  const count = Math.max(
    short.findIndex((_, index) => short.slice(0, index + 1).join(separator).length > room),
    1,
  );
  return oneLine([...short.slice(0, count), ...(count < short.length ? ['…'] : [])].join(separator));
}

export function describeOutcome(
  { returned, threw, yielded, changed, unfinished }: Call,
  width: number,
): string {
  if (threw !== undefined) return ` threw ${shorten(threw, width + 30)}`;
  if (yielded) {
    const more = yielded.count > yielded.values.length ? `, … (${yielded.count})` : '';
    return ` yielded ${shorten(yielded.values.map((each) => shorten(each, width)).join(', '), width + 30)}${more}`;
  }
  if (returned === undefined) return unfinished ? ' (running at the failure)' : ' (no end recorded)';
  if (returned === '') return '';
  return changed && NO_VALUE.has(returned) ? '' : ` -> ${shorten(returned, width + 12)}`;
}

/** `#4 rate(qty=12) -> 0 pricing.py:3`. The receiver is left out: what a call changes in it is shown. */
export function describeCall(
  { recording, cwd }: Presenter,
  call: Call,
  width: number,
  place = location(cwd, call),
): string {
  const { fn } = recording.call(call.call);
  const args = Object.fromEntries(Object.entries(call.arguments).filter(([name]) => name !== fn.receiver));
  const isScript = fn.kind !== undefined;
  const head = isScript ? call.function : `${call.function}(${pairs(args, width, width * 2.5)})`;
  const silent =
    (isScript || fn.test === true) &&
    call.parent === undefined &&
    (call.threw !== undefined || call.unfinished === true || NO_VALUE.has(call.returned ?? 'x'));
  const outcome = silent ? '' : describeOutcome(call, width);
  const shownWrites = call.changed && !isScript && !fn.test && outcome === '';
  const writes = shownWrites ? `, set ${pairs(call.changed ?? {}, width, width * 1.8)}` : '';
  const pid = recording.processes.get(call.call);
  return oneLine(
    `#${call.call} ${head}${outcome} ${place}${writes}${pid === undefined ? '' : ` [pid ${pid}]`}`,
  );
}

/** `#4 rate(12) -> 0 pricing.py:3`, for a tree that has more calls to show than room. */
export function describeCallBriefly({ recording }: Presenter, call: Call, place: string): string {
  const { receiver } = recording.call(call.call).fn;
  const values = Object.entries(call.arguments).flatMap(([name, value]) =>
    name === receiver ? [] : abbreviate(value),
  );
  const count = Math.max(countFitting(values, { bytes: BRIEF.arguments }), 1);
  const args = [...values.slice(0, count), ...(count < values.length ? ['…'] : [])].join(', ');
  const { returned } = call;
  const outcome = describeOutcome({ ...call, returned: returned && abbreviate(returned) }, BRIEF.value);
  return oneLine(`#${call.call} ${call.function}(${args})${outcome} ${place}`);
}

/** Of an object that does not fit, the type says more than the start of its first field. */
function abbreviate(value: string): string {
  const type = /^<?[\w.:]+(?= ?[({ ])/.exec(value)?.[0];
  return type !== undefined && value.length > BRIEF.value ? `${type}…` : shorten(value, BRIEF.value);
}

/** What a pass read, then what it changed. */
export function describePass({ read, changed, raised }: Pass, width: number): string {
  return [
    ...(read ? [`read ${pairs(read, width, width * 3)}`] : []),
    ...(changed ? [`set ${pairs(changed, width, width * 3)}`] : []),
    ...(raised === undefined ? [] : [`raised ${oneLine(shorten(raised, width * 2))}`]),
  ].join('; ');
}
