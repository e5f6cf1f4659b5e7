// The rows of several breakpoints in one list, in the order in which they happened.
import type { RecordRow, Records } from '../protocol/results.js';
import { sameRow } from '../session/record-summary.js';
import { plural } from '../support/text.js';
import type { Shortener } from './difference.js';
import { describeCall, indentOf, recordsTitle, shortenerOfRows, type TableLine } from './records.js';
import { location, oneLine } from './text.js';

interface Entry {
  records: Records;
  row: RecordRow;
}

/** Long tables of records alone stay tables: their columns are shorter, and show where a value turns. */
export function sharesTimeline(all: Records[]): boolean {
  const rows = all.flatMap((records) => records.rows);
  const whole = rows.every(({ repeats, skipped }) => !repeats && !skipped);
  return all.length > 1 && (whole || rows.some(({ depth }) => depth !== undefined));
}

export function timelineHeading(all: Records[], cwd: string): string[] {
  return [...all.map((records) => recordsTitle(records, cwd)), 'in the order they happened:'];
}

export function timelineLines(all: Records[], width: number, cwd: string): TableLine[] {
  const entries = all
    .flatMap((records) => records.rows.map((row) => ({ records, row })))
    .sort((a, b) => (a.row.order ?? 0) - (b.row.order ?? 0));
  const short = shortenerOfRows(
    entries.map(({ row }) => row),
    width,
  );
  const runs: [Entry, ...Entry[]][] = [];
  for (const entry of entries) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    const repeated = last?.records === entry.records && !unlisted(last.row) && sameRow(last.row, entry.row);
    if (run && repeated) run.push(entry);
    else runs.push([entry]);
  }
  return runs.flatMap((run) => {
    const { records, row } = run.at(-1) ?? run[0];
    const times = run.length > 1 ? ` (×${run.length})` : '';
    const line = { rows: run.length, text: describeEntry(run[0], short, cwd) + times };
    const more = plural(unlisted(row), row.depth === undefined ? 'later row' : 'later call');
    return unlisted(row)
      ? [line, { rows: 0, elision: true, text: `  … ${more} of breakpoint ${records.breakpoint}` }]
      : line;
  });
}

function unlisted({ repeats = 0, skipped = 0 }: RecordRow): number {
  return repeats + skipped;
}

function describeEntry({ records, row }: Entry, short: Shortener, cwd: string): string {
  if (row.depth !== undefined) return describeCall(records, row, short, cwd);
  const values = Object.entries(row.values).map(([name, value]) => `${name}=${short(value)}`);
  const where = row.function ?? records.function ?? location(cwd, records);
  return indentOf(row.within ?? 0) + oneLine(`at ${where}: ${values.join('  ')}`);
}
