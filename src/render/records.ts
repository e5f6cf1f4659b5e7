// One breakpoint's rows as text: a table of records, or a tree of traced calls.
import type { CallSite, RecordRow, Records } from '../protocol/results.js';
import { sameRow } from '../session/record-summary.js';
import { plural } from '../support/text.js';
import { shortenerOf, type Shortener } from './difference.js';
import { location, oneLine, shorten } from './text.js';

const DEEPEST_INDENT = 12;

/** A line of a table, standing for `rows` of the listed rows. */
export interface TableLine {
  text: string;
  rows: number;
  /** It stands for rows that are left out. */
  elision?: boolean;
}

export function recordsTitle({ breakpoint, hits, trace, ...place }: Records, cwd: string): string {
  const where = place.function === '*' ? `* in ${location(cwd, { file: place.file })}` : place.function;
  const [kind, unit] = trace ? ['trace', 'call'] : ['records', 'hit'];
  return `${kind} of breakpoint ${breakpoint}, ${oneLine(where ?? location(cwd, place))}: ${plural(hits, unit)}`;
}

export function recordsHeading(records: Records, cwd: string): string {
  const [first] = records.rows;
  const isTable = first && first.depth === undefined;
  const columns = isTable ? `\n  hit: ${oneLine(Object.keys(first.values).join(' | '))}` : '';
  return recordsTitle(records, cwd) + columns;
}

/** The rows, with each run of equal ones on one line. */
export function tableLines(records: Records, width: number, cwd: string): TableLine[] {
  const lines: TableLine[] = [];
  const { rows } = records;
  const callers = sharedCallers(rows, cwd);
  const short = shortenerOfRows(rows, width);
  for (let at = 0; at < rows.length;) {
    const first = rows[at] as RecordRow;
    let last = first;
    let listed = 1;
    let size = 1 + (first.repeats ?? 0);
    for (let next = rows[at + 1]; next && !last.skipped && sameRow(first, next); next = rows[at + ++listed]) {
      size += 1 + (next.repeats ?? 0);
      last = next;
    }
    const traced = first.depth !== undefined;
    const hits = size > 1 && !last.repeats ? `${first.hit}-${last.hit}` : String(first.hit);
    const text = traced
      ? describeCall(records, callers ? { ...first, caller: undefined } : first, short, cwd)
      : describeRow(hits, first, short);
    lines.push({ rows: listed, text: size > 1 ? `${text} (×${size})` : text });
    if (last.skipped)
      lines.push({ rows: 0, elision: true, text: `  … ${plural(last.skipped, traced ? 'call' : 'row')}` });
    at += listed;
  }
  return callers ? [...lines, { rows: 0, text: callers }] : lines;
}

/** One line for all callers, where the outer calls share one and the nested calls another. */
function sharedCallers(rows: RecordRow[], cwd: string): string | undefined {
  const callersOf = (nested: boolean): Set<string> =>
    new Set(
      rows.filter(({ depth }) => Boolean(depth) === nested).map(({ caller }) => describeCaller(caller, cwd)),
    );
  const [[outer, ...otherOuter], [nested, ...otherNested]] = [callersOf(false), callersOf(true)];
  if (!outer || otherOuter.length > 0 || otherNested.length > 0) return undefined;
  return oneLine(`  called from ${outer}${nested ? `; the nested calls from ${nested}` : ''}`);
}

function describeCaller(caller: CallSite | undefined, cwd: string): string {
  return caller ? `${shorten(caller.function, 40)} ${location(cwd, caller)}`.trimEnd() : '';
}

export function shortenerOfRows(rows: RecordRow[], width: number): Shortener {
  return shortenerOf(
    rows.flatMap(({ values, returned = '' }) => [...Object.values(values), returned]),
    width,
  );
}

function describeRow(hits: string, { values }: RecordRow, short: Shortener): string {
  const cells = Object.values(values).map(short);
  return oneLine(`  ${hits}: ${cells.join(' | ')}`);
}

export function describeCall(records: Records, row: RecordRow, short: Shortener, cwd: string): string {
  const { values, returned, threw, caller, depth = 0 } = row;
  const args = Object.entries(values).map(([name, value]) => `${name}=${short(value)}`);
  let text = `${row.function ?? records.function ?? ''}(${args.join(', ')})`;
  if (threw !== undefined) text += ` threw ${short(threw)}`;
  else if (returned) text += ` -> ${short(returned)}`;
  if (caller) text += `  from ${describeCaller(caller, cwd)}`;
  return indentOf(depth) + oneLine(text);
}

export function indentOf(depth: number): string {
  const indent = '  '.repeat(Math.min(depth, DEEPEST_INDENT) + 1);
  return depth > DEEPEST_INDENT ? `${indent}[${depth}] ` : indent;
}
