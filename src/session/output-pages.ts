// The ways to read an `OutputLog`, each within a budget.
import { badInput } from '../protocol/errors.js';
import { renderMessage, say, toolCall, type ToolCall } from '../protocol/message.js';
import type { OutputPage } from '../protocol/results.js';
import { digestOutput, withoutRunnerNoise, type Budget } from '../support/digest.js';
import { withPattern, type Finder } from '../support/pattern.js';
import { toPlainText } from '../support/text.js';
import { boundary, type OutputLog, type Span } from './output-log.js';
import { readerOf } from './output-text.js';

const PAGE: Budget = { bytes: 6000, lines: 200 };
/** How much of the start and of the end of new output a report searches for errors. */
const SEARCHED = { head: 16 * 1024, tail: 128 * 1024 };
/** What `grep` shows of a long line: this much in all, from a little before the match. */
const EXCERPT = { chars: 500, before: 150 };
/** A line with its end. A progress bar's `\r` ends one too, as it does in the reply. */
const LINE = /[^\r\n]*(?:\r+\n?|\n)|[^\r\n]+/g;

export type { Budget };

export interface OutputQuery {
  since?: number;
  grep?: string;
  tail?: number;
}

export type ReadPage = OutputPage & { note?: string };

/** Between two cursors. */
interface Part {
  from: number;
  to: number;
}

interface Match extends Part {
  /** The line that it is in, without its end. */
  line: Part;
}

/** For a report: what is new or, if that is too much, its errors and its end. */
export function takeNew(
  log: OutputLog,
  budget: Budget,
  { inTestRun = false } = {},
): { output?: string; note?: string } {
  const since = log.reported;
  const fresh = log.end - since;
  if (fresh === 0) return {};
  const end = lastPart(log, since, { bytes: Math.max(SEARCHED.tail, budget.bytes), lines: Infinity });
  const [start] = log.spans(since, Math.min(since + SEARCHED.head, end.from));
  const read = toPlainText(start ? `${textOf(log, start)}\n${end.output}` : end.output);
  const whole = inTestRun ? withoutRunnerNoise(read) : read;
  const output = digestOutput(whole, budget);
  log.reported = log.end;
  if (end.from <= since && output === whole) return { output: output || undefined };
  log.unread ??= since;
  const note = say`Only part of ${fresh} new bytes of output is shown: the end, and any errors. ${readFrom(since)} gives the rest, and grep searches it.`;
  return { output, note: renderMessage(note) };
}

/** Keeps what is new out of the next report. `output` still begins with it. */
export function skipNew(log: OutputLog): void {
  if (log.end > log.reported) log.unread = log.reported;
  log.reported = log.end;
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

/** The last lines and the cursor at which they begin, without counting as read. */
export function recentOutput(log: OutputLog, budget: Budget): { output: string; from: number } {
  return lastPart(log, 0, budget);
}

function readFrom(since: number): ToolCall {
  return toolCall('output', { since });
}

function linesOf({ from, bytes }: Pick<Span, 'from' | 'bytes'>): Part[] {
  return Array.from(bytes.toString('latin1').matchAll(LINE), (line) => ({
    from: from + line.index,
    to: from + line.index + line[0].length,
  }));
}

function textOf(log: OutputLog, { from, to }: Part): string {
  return readerOf(log, from, to)(from, to);
}

function firstPart(log: OutputLog, since: number): ReadPage {
  const [span] = log.spans(since);
  if (!span) return { output: '', cursor: log.end, ...(log.end > since && { dropped: log.end - since }) };
  const limit = span.from + boundary(span.bytes, PAGE.bytes);
  // One byte more, so that a line which the limit cuts does not pass for a whole one.
  const lines = linesOf({ from: span.from, bytes: span.bytes.subarray(0, limit - span.from + 1) });
  const cursor = lines.slice(0, PAGE.lines).findLast(({ to }) => to <= limit)?.to ?? limit;
  return {
    output: textOf(log, { from: span.from, to: cursor }),
    cursor,
    dropped: span.from - since > 3 ? span.from - since : undefined,
    note:
      cursor < log.end
        ? renderMessage(say`${log.end - cursor} more bytes: ${readFrom(cursor)}, or use tail or grep.`)
        : undefined,
  };
}

function ending(log: OutputLog, since: number, lines: number): ReadPage {
  const { output, from, wholeLines } = lastPart(log, since, { ...PAGE, lines: Math.min(lines, PAGE.lines) });
  const isShort = from > since && wholeLines < lines;
  return {
    output,
    cursor: log.end,
    note: isShort
      ? renderMessage(say`${from - since} bytes come before this: ${readFrom(since)}.`)
      : undefined,
  };
}

function lastPart(
  log: OutputLog,
  since: number,
  budget: Budget,
): { output: string; from: number; wholeLines: number } {
  const span = log.spans(Math.max(since, log.end - budget.bytes)).at(-1);
  if (!span) return { output: '', from: log.end, wholeLines: 0 };
  const lines = linesOf(span);
  const whole = (span.from > since ? lines.slice(1) : lines).slice(-budget.lines);
  // A line cut by the budget is worth showing only when it is the only one.
  const from = whole[0]?.from ?? span.from;
  return { output: textOf(log, { from, to: span.to }), from, wholeLines: whole.length };
}

function search(log: OutputLog, since: number, pattern: string, tail: number | undefined): ReadPage {
  const spans = log.spans(since);
  const lines = spans.flatMap(({ from, bytes }) => {
    let end = from;
    return (bytes.toString().match(LINE) ?? []).map((text) => {
      const start = end;
      end += Buffer.byteLength(text);
      return { text: text.trimEnd(), from: start };
    });
  });
  const found = withPattern(pattern, (find) =>
    lines.flatMap(({ text, from }) => matchesIn(text, from, find)),
  );
  const wanted = tail === undefined ? found : found.slice(-tail);
  const read = readerOf(log, wanted[0]?.from ?? log.end, wanted.slice(0, PAGE.lines).at(-1)?.to ?? log.end);
  let output = '';
  let shown = 0;
  for (const { from, to, line } of wanted.slice(0, PAGE.lines)) {
    const before = from > line.from ? `(from cursor ${from}) …` : '';
    const text = `${before}${read(from, to)}${to < line.to ? '…' : ''}\n`;
    if (Buffer.byteLength(output + text) > PAGE.bytes) break;
    output += text;
    shown++;
  }
  const dropped = log.end - since - spans.reduce((sum, { bytes }) => sum + bytes.length, 0);
  const page = { output, cursor: log.end, dropped: dropped > 3 ? dropped : undefined };
  if (found.length === 0) return { ...page, note: `None of ${lines.length} lines matches.` };
  const next = wanted[shown];
  if (!next) return page;
  return {
    ...page,
    cursor: next.from,
    note: renderMessage(
      say`${wanted.length - shown} more matches: ${toolCall('output', { grep: pattern, since: next.from })}.`,
    ),
  };
}

/** A short line matches once. A long one gives an excerpt around each match. */
function matchesIn(text: string, from: number, find: Finder): Match[] {
  let index = find(text);
  if (index < 0) return [];
  const line = { from, to: from + Buffer.byteLength(text) };
  if (text.length <= EXCERPT.chars) return [{ ...line, line }];

  const wholeCharacter = (at: number): number => (/[\uDC00-\uDFFF]/.test(text.charAt(at)) ? at - 1 : at);
  const matches: Match[] = [];
  for (let end = 0, cursor = from; index >= 0; index = end < text.length ? find(text, end) : -1) {
    const start = wholeCharacter(Math.max(index - EXCERPT.before, end));
    const excerptFrom = cursor + Buffer.byteLength(text.slice(end, start));
    end = wholeCharacter(start + EXCERPT.chars);
    cursor = excerptFrom + Buffer.byteLength(text.slice(start, end));
    matches.push({ from: excerptFrom, to: cursor, line });
  }
  return matches;
}
