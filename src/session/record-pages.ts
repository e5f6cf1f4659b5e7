// A page of the rows that a debug session keeps, for `inspect`.
import type { RecordRow, Records } from '../protocol/results.js';
import { filterByPattern } from '../support/pattern.js';
import type { Recorded } from './breakpoints/list.js';

export interface RecordPage {
  records: Records[];
  /** The page is of all breakpoints' rows together, in the order they happened. */
  timeline: boolean;
  total: number;
  notes: string[];
}

export interface PageRequest {
  start: number;
  count: number;
  grep?: string;
}

export function toRecords({ status }: Recorded, rows: RecordRow[], kept: number): Records {
  const { id, hits = 0, file, line } = status;
  return { breakpoint: id, hits, file, line, function: status.function, trace: status.trace, rows, kept };
}

/** Tables of records are paged side by side. With a trace among them, they are paged as one timeline. */
export function pageRecords(all: Recorded[], { start, count, grep }: PageRequest): RecordPage {
  const found = all.map(({ store }) =>
    grep === undefined ? store.rows : filterByPattern(store.rows, grep, textOf),
  );
  const timeline = all.length > 1 && all.some(({ status }) => status.trace);
  const lists = timeline ? [found.flat().sort((a, b) => (a.order ?? 0) - (b.order ?? 0))] : found;
  const onPage = new Set(lists.flatMap((rows) => rows.slice(start, start + count)));
  const records = all.map((recorded, index) => {
    const rows = found[index] ?? [];
    return toRecords(
      recorded,
      rows.filter((row) => onPage.has(row)),
      rows.length,
    );
  });
  return {
    records,
    timeline,
    total: Math.max(...lists.map(({ length }) => length)),
    notes: all.flatMap(gapNote),
  };
}

function textOf(row: RecordRow): string {
  const values = Object.entries(row.values).map((pair) => pair.join('='));
  return [row.function, ...values, row.returned, row.threw].filter(Boolean).join(' ');
}

function gapNote({ status, store: { rows, gapAt } }: Recorded): string[] {
  if (gapAt === undefined) return [];
  const [before, after] = [rows[gapAt - 1]?.hit ?? 0, rows[gapAt]?.hit ?? 0];
  return [`Breakpoint ${status.id}: the rows between hits ${before} and ${after} were not kept.`];
}
