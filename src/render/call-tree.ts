// The call tree as text, within its room.
import path from 'node:path';
import type { CallRecord } from '../history/recording.js';
import { childrenCache, foldTree, type TreeRow } from '../history/tree.js';
import { toCall } from '../history/views.js';
import type { Call } from '../protocol/history.js';
import { plural } from '../support/text.js';
import { bytesOf, describeCall, describeCallBriefly, type Presenter } from './calls.js';
import { location, oneLine } from './text.js';

/** Widths of one value, tried in turn until all calls fit. If they never do, the lesser calls are told briefly. */
const VALUE_WIDTHS = [100, 60, 36];
const NARROW = 36;
/** The least widths of the first calls that were chosen: the test and the suspects. */
const PROMINENT = [36, 60, 48, 36, 36, 36];
const DEEPEST_INDENT = 10;

interface Tree {
  lines: string[];
  calls: Call[];
}

/** As many of the chosen calls as fit. The first `essential` matter more than the width of the others' values. */
export function describeTree(
  presenter: Presenter,
  chosen: readonly CallRecord[],
  essential: number,
  room: number,
): Tree {
  const draw = treeDrawer(presenter, chosen);
  const fits = ({ lines }: Tree): boolean => bytesOf(lines) <= room;
  const whole = VALUE_WIDTHS.map((width) => draw(chosen.length, width)).find(fits);
  if (whole) return whole;
  const width = fits(draw(essential, NARROW)) ? NARROW : 'brief';
  let [fitting, over] = [0, (width === 'brief' ? essential : chosen.length) + 1];
  while (over - fitting > 1) {
    const middle = (fitting + over) >> 1;
    if (fits(draw(middle, width))) fitting = middle;
    else over = middle;
  }
  return draw(fitting, width);
}

export function leastTreeBytes(presenter: Presenter, chosen: readonly CallRecord[]): number {
  return bytesOf(treeDrawer(presenter, chosen)(chosen.length, 'brief').lines);
}

/** Draws the first `count` of the chosen calls. */
function treeDrawer(
  presenter: Presenter,
  chosen: readonly CallRecord[],
): (count: number, width: number | 'brief') => Tree {
  const { recording, safe, cwd } = presenter;
  const views = new Map(safe(chosen.map((call) => toCall(recording, call))).map((view) => [view.call, view]));
  const children = childrenCache(recording);
  return (count, width) => {
    const rows = foldTree(recording, chosen.slice(0, count), children);
    const calls = rows.map(({ call }) => views.get(call.id) as Call);
    const places = width === 'brief' ? briefPlaces(calls, cwd) : calls.map((call) => location(cwd, call));
    const lines = rows.map((row, index) => {
      const [call, place] = [calls[index] as Call, places[index] as string];
      const ownWidth = Math.max(width === 'brief' ? 0 : width, PROMINENT[chosen.indexOf(row.call)] ?? 0);
      const text =
        ownWidth === 0
          ? describeCallBriefly(presenter, call, place)
          : describeCall(presenter, call, ownWidth, place) + describeHidden(row);
      return `${' '.repeat(Math.min(row.depth, DEEPEST_INDENT) + 1)}${row.via > 0 ? '… ' : ''}${text}`;
    });
    return { lines, calls };
  };
}

/** A file's folder is given the first time, and wherever another file in the tree has the same name. */
function briefPlaces(calls: Call[], cwd: string): string[] {
  return calls.map((call, index) => {
    const name = path.basename(call.file);
    const namesakes = calls.filter(({ file }) => path.basename(file) === name);
    const isKnown = namesakes[0] !== calls[index] && namesakes.every(({ file }) => file === call.file);
    return isKnown ? `${name}:${call.line}` : location(cwd, call);
  });
}

function describeHidden({ hidden, hiddenName }: TreeRow): string {
  if (hidden === 0) return '';
  return hiddenName === undefined || hiddenName.length > 24
    ? ` (+${plural(hidden, 'call')})`
    : ` (+${hidden} of ${oneLine(hiddenName)})`;
}
