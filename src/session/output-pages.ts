// The ways to read an `OutputLog`, each within a budget.
import { badInput } from '../protocol/errors.js';
import type { OutputPage } from '../protocol/results.js';
import { filterByPattern } from '../support/pattern.js';
import { clip } from '../support/text.js';
import { boundary, type OutputLog } from './output-log.js';

const NEWLINE = 0x0a;
const PAGE: Budget = { bytes: 6000, lines: 200 };

export interface Budget {
  bytes: number;
  lines: number;
}

export interface OutputQuery {
  since?: number;
  grep?: string;
  tail?: number;
}

export type ReadPage = OutputPage & { note?: string };

/** For a report: the end of what is new. */
export function takeNew(log: OutputLog, budget: Budget): { output?: string; note?: string } {
  const since = log.reported;
  const fresh = log.end - since;
  const shown = lastPart(log, since, budget);
  log.reported = log.end;
  if (shown.length >= fresh) return { output: shown.toString() || undefined };
  log.unread ??= since;
  const note = `Only the last ${shown.length} of ${fresh} new bytes of output are shown. output {since: ${since}} or {grep} gives the rest.`;
  return { output: shown.toString(), note };
}

export function readOutput(log: OutputLog, { since, grep, tail }: OutputQuery): ReadPage {
  if (since !== undefined && since > log.end) {
    throw badInput(
      `since is ${since}, but the output has only ${log.end} bytes. Use a cursor from a reply, or 0.`,
    );
  }
  if (grep !== undefined) return search(log, since ?? 0, grep, tail);
  const page =
    tail === undefined ? firstPart(log, since ?? log.unread ?? log.reported) : ending(log, since ?? 0, tail);
  log.reported = log.end;
  log.unread = page.cursor < log.end ? page.cursor : undefined;
  return page;
}

function firstPart(log: OutputLog, since: number): ReadPage {
  const [span] = log.spans(since);
  if (!span) return { output: '', cursor: log.end, ...(log.end > since && { dropped: log.end - since }) };
  let size = boundary(span.bytes, PAGE.bytes);
  let lineEnd = 0;
  for (let lines = 0; lines < PAGE.lines; lines++) {
    const next = span.bytes.indexOf(NEWLINE, lineEnd) + 1;
    if (next === 0 || next > size) break;
    lineEnd = next;
    if (lines === PAGE.lines - 1) size = lineEnd;
  }
  if (size < span.bytes.length && lineEnd > 0) size = lineEnd;
  const cursor = span.from + size;
  return {
    output: span.bytes.toString('utf8', 0, size),
    cursor,
    dropped: span.from - since > 3 ? span.from - since : undefined,
    note:
      cursor < log.end
        ? `${log.end - cursor} more bytes: output {since: ${cursor}}, or use tail or grep.`
        : undefined,
  };
}

function ending(log: OutputLog, since: number, lines: number): ReadPage {
  const shown = lastPart(log, since, { bytes: PAGE.bytes, lines: Math.min(lines, PAGE.lines) });
  const output = shown.toString();
  const before = log.end - since - shown.length;
  const cut =
    before > 0 && output.split('\n').length <= lines && (lines > PAGE.lines || shown.length > PAGE.bytes / 2);
  return {
    output,
    cursor: log.end,
    note: cut ? `${before} bytes come before this: output {since: ${since}}.` : undefined,
  };
}

function lastPart(log: OutputLog, since: number, budget: Budget): Buffer {
  const bytes = log.spans(Math.max(since, log.end - budget.bytes)).at(-1)?.bytes ?? Buffer.alloc(0);
  const whole = bytes.length >= log.end - since;
  let start = bytes.length;
  for (let lines = 0; lines < budget.lines && start > 0; lines++) {
    const previous = start < 2 ? 0 : bytes.lastIndexOf(NEWLINE, start - 2) + 1;
    // A line cut by the budget is worth showing only when it is the only one.
    if (previous === 0 && !whole && lines > 0) break;
    start = previous;
  }
  return bytes.subarray(start);
}

function search(log: OutputLog, since: number, pattern: string, tail: number | undefined): ReadPage {
  const spans = log.spans(since);
  const lines = spans.flatMap(({ from, bytes }) => {
    let end = from;
    return bytes
      .toString()
      .split(/(?<=\n)/)
      .map((text) => ({ text, end: (end += Buffer.byteLength(text)) }));
  });
  const found = filterByPattern(lines, pattern, ({ text }) => text.trimEnd());
  const wanted = tail === undefined ? found : found.slice(-tail);
  let output = '';
  let shown = 0;
  for (const { text } of wanted.slice(0, PAGE.lines)) {
    const line = `${clip(text.trimEnd(), 500)}\n`;
    if (Buffer.byteLength(output + line) > PAGE.bytes) break;
    output += line;
    shown++;
  }
  const cursor = shown < wanted.length ? (wanted[shown - 1]?.end ?? since) : log.end;
  const dropped = log.end - since - spans.reduce((sum, { bytes }) => sum + bytes.length, 0);
  const more = `${wanted.length - shown} more lines match: repeat with since: ${cursor}.`;
  const note =
    shown < wanted.length ? more : found.length === 0 ? `None of ${lines.length} lines matches.` : undefined;
  return { output, cursor, dropped: dropped > 3 ? dropped : undefined, note };
}

/** The last lines, without counting as read. */
export function recentOutput(log: OutputLog, budget: Budget): string {
  return lastPart(log, 0, budget).toString();
}
