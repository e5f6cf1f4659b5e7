// Recorded calls and passes as lines of text.
import type { Recording } from '../history/recording.js';
import { childrenCache, foldTree, type TreeRow } from '../history/tree.js';
import type { CallRecord } from '../history/recording.js';
import { toCall } from '../history/views.js';
import type { Call, Pass } from '../protocol/history.js';
import { plural } from '../support/text.js';
import { location, oneLine, shorten } from './text.js';

/** Widths of one value, tried in turn until all calls fit. The last is used where they never do. */
const VALUE_WIDTHS = [100, 60, 36, 24];
const LEAST_WIDTH = VALUE_WIDTHS.at(-1) as number;
/** The least widths of the first calls that were chosen: the test and the suspects. */
const PROMINENT = [60, 80, 60, 48, 48, 48];
const DEEPEST_INDENT = 10;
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

export function describeOutcome({ returned, threw, yielded, changed }: Call, width: number): string {
  if (threw !== undefined) return ` threw ${shorten(threw, width + 30)}`;
  if (yielded) {
    const more = yielded.count > yielded.values.length ? `, … (${yielded.count})` : '';
    return ` yielded ${shorten(yielded.values.map((each) => shorten(each, width)).join(', '), width + 30)}${more}`;
  }
  if (returned === undefined) return ' (no end recorded)';
  if (returned === '') return '';
  return changed && NO_VALUE.has(returned) ? '' : ` -> ${shorten(returned, width + 12)}`;
}

/** `#4 rate(qty=12) -> 0 pricing.py:3`. The receiver is left out: what a call changes in it is shown. */
export function describeCall({ recording, cwd }: Presenter, call: Call, width: number): string {
  const { fn } = recording.call(call.call);
  const args = Object.fromEntries(Object.entries(call.arguments).filter(([name]) => name !== fn.receiver));
  const isScript = fn.kind !== undefined;
  const head = isScript ? call.function : `${call.function}(${pairs(args, width, width * 2.5)})`;
  const silent =
    (isScript || fn.test === true) &&
    call.parent === undefined &&
    (call.threw !== undefined || NO_VALUE.has(call.returned ?? 'x'));
  const outcome = silent ? '' : describeOutcome(call, width);
  const shownWrites = call.changed && !isScript && !fn.test && outcome === '';
  const writes = shownWrites ? `, set ${pairs(call.changed ?? {}, width, width * 1.8)}` : '';
  const pid = recording.processes.get(call.call);
  return oneLine(
    `#${call.call} ${head}${outcome} ${location(cwd, call)}${writes}${pid === undefined ? '' : ` [pid ${pid}]`}`,
  );
}

interface Tree {
  lines: string[];
  calls: Call[];
}

/** As many of the chosen calls as fit, as a tree. */
export function describeTree(presenter: Presenter, chosen: readonly CallRecord[], room: number): Tree {
  const draw = treeDrawer(presenter, chosen);
  const whole = VALUE_WIDTHS.map((width) => draw(chosen.length, width)).find(
    ({ lines }) => bytesOf(lines) <= room,
  );
  if (whole) return whole;
  let [fits, over] = [0, chosen.length];
  while (over - fits > 1) {
    const middle = (fits + over) >> 1;
    if (bytesOf(draw(middle, LEAST_WIDTH).lines) <= room) fits = middle;
    else over = middle;
  }
  return draw(fits, LEAST_WIDTH);
}

export function leastTreeBytes(presenter: Presenter, chosen: readonly CallRecord[]): number {
  return bytesOf(treeDrawer(presenter, chosen)(chosen.length, LEAST_WIDTH).lines);
}

/** Draws the first `count` of the chosen calls, with values of this width. */
function treeDrawer(
  presenter: Presenter,
  chosen: readonly CallRecord[],
): (count: number, width: number) => Tree {
  const { recording, safe } = presenter;
  const views = new Map(safe(chosen.map((call) => toCall(recording, call))).map((view) => [view.call, view]));
  const children = childrenCache(recording);
  return (count, width) => {
    const rows = foldTree(recording, chosen.slice(0, count), children);
    const calls = rows.map(({ call }) => views.get(call.id) as Call);
    const lines = rows.map((row, index) => {
      const ownWidth = Math.max(width, PROMINENT[chosen.indexOf(row.call)] ?? 0);
      const text = describeCall(presenter, calls[index] as Call, ownWidth);
      return `${' '.repeat(Math.min(row.depth, DEEPEST_INDENT) + 1)}${row.via > 0 ? '… ' : ''}${text}${describeHidden(row)}`;
    });
    return { lines, calls };
  };
}

function describeHidden({ hidden, hiddenName }: TreeRow): string {
  if (hidden === 0) return '';
  return hiddenName === undefined || hiddenName.length > 24
    ? ` (+${plural(hidden, 'call')})`
    : ` (+${hidden} of ${oneLine(hiddenName)})`;
}

/** What a pass read, then what it changed. */
export function describePass({ read, changed, raised }: Pass, width: number): string {
  return [
    ...(read ? [`read ${pairs(read, width, width * 3)}`] : []),
    ...(changed ? [`set ${pairs(changed, width, width * 3)}`] : []),
    ...(raised === undefined ? [] : [`raised ${oneLine(shorten(raised, width * 2))}`]),
  ].join('; ');
}
