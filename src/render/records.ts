import type { RecordRow, Records } from '../protocol/results.js';
import { sameRow } from '../session/record-summary.js';
import { plural } from '../support/text.js';
import { location, oneLine, shorten } from './text.js';

const DEEPEST_INDENT = 12;

/** A line of a table, standing for `rows` of the listed rows. */
export interface TableLine {
  text: string;
  rows: number;
}

export function recordsHeading({ breakpoint, hits, rows, ...place }: Records, cwd: string): string {
  const where = place.function ?? location(cwd, place);
  const traced = rows[0]?.depth !== undefined;
  const columns = traced || !rows[0] ? '' : `\n  hit: ${oneLine(Object.keys(rows[0].values).join(' | '))}`;
  return `${traced ? 'trace' : 'records'} of breakpoint ${breakpoint}, ${oneLine(where)}: ${plural(hits, traced ? 'call' : 'hit')}${columns}`;
}

/** The rows, with each run of equal ones on one line. */
export function tableLines(records: Records, width: number): TableLine[] {
  const lines: TableLine[] = [];
  const { rows } = records;
  for (let at = 0; at < rows.length;) {
    const first = rows[at] as RecordRow;
    let last = first;
    let listed = 1;
    let size = 1 + (first.repeats ?? 0);
    for (let next = rows[at + 1]; next && !last.skipped && sameRow(first, next); next = rows[at + ++listed]) {
      size += 1 + (next.repeats ?? 0);
      last = next;
    }
    lines.push({
      rows: listed,
      text: describeRun(records, first, size, last.repeats ? undefined : last.hit, width),
    });
    if (last.skipped)
      lines.push({
        rows: 0,
        text: `  … ${plural(last.skipped, first.depth === undefined ? 'row' : 'call')}`,
      });
    at += listed;
  }
  return lines;
}

function describeRun(
  records: Records,
  row: RecordRow,
  size: number,
  lastHit: number | undefined,
  width: number,
): string {
  const cell = (value: string): string => oneLine(shorten(value, width));
  const times = size > 1 ? ` (×${size})` : '';
  if (row.depth === undefined) {
    const hits = size > 1 && lastHit !== undefined ? `${row.hit}-${lastHit}` : row.hit;
    return `  ${hits}: ${Object.values(row.values).map(cell).join(' | ')}${times}`;
  }
  const args = Object.entries(row.values).map(([name, value]) => `${oneLine(name)}=${cell(value)}`);
  const result =
    row.threw === undefined ? row.returned && ` -> ${cell(row.returned)}` : ` threw ${cell(row.threw)}`;
  const indent =
    '  '.repeat(Math.min(row.depth, DEEPEST_INDENT) + 1) +
    (row.depth > DEEPEST_INDENT ? `[${row.depth}] ` : '');
  return `${indent}${oneLine(records.function ?? '')}(${args.join(', ')})${result ?? ''}${times}`;
}

export function recordsInBrief(all: Records[], cwd: string): string[] {
  const room = 3600 / all.length;
  return all.flatMap((records) => {
    const size = (lines: TableLine[]): number =>
      lines.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
    const tables = [100, 40, 16].map((width) => tableLines(records, width));
    const lines = tables.find((table) => size(table) <= room) ?? tables.at(-1) ?? [];
    const partial = lines !== tables[0] || lines.some(({ rows }) => rows === 0);
    const rest = partial ? [`  inspect {what: "records"} has all ${records.kept} kept rows.`] : [];
    return [recordsHeading(records, cwd), ...lines.map(({ text }) => text), ...rest];
  });
}
