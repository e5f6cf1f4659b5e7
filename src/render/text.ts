// Building blocks. Whatever came from the program is either on one line behind our own label, or in a quoted block.
import path from 'node:path';
import { renderMessage, toolCall } from '../protocol/message.js';
import { isInside } from '../support/paths.js';

export const MAX_BYTES = 8000;
export const MAX_LINES = 250;
/** What a list may take, leaving room for its heading and for the line that says what was cut. */
export const LIST_ROOM = { bytes: 7400, lines: 240 };

/** A next step, inside a text that is being rendered. */
export function hint(tool: string, args?: Record<string, unknown>): string {
  return renderMessage(toolCall(tool, args));
}

export function oneLine(text: string): string {
  return text.replaceAll('\n', '\\n');
}

/** `label: text`, or for several lines a block that no line of ours can be confused with. */
export function labelled(label: string, text: string): string[] {
  const lines = text.replace(/\n$/, '').split('\n');
  return lines.length === 1 ? [`${label}: ${lines[0] ?? ''}`] : [`${label}:`, ...quoted(lines)];
}

/** A sentence of ours whose further lines may quote the program. */
export function sentence(text: string): string[] {
  const [first = '', ...rest] = text.trimEnd().split('\n');
  return [first, ...quoted(rest)];
}

export function noteLines(notes: string[] = []): string[] {
  return notes.flatMap((note) => sentence(`note: ${note}`));
}

export function quoted(lines: string[]): string[] {
  return lines.map((line) => `| ${line}`.trimEnd());
}

/** About `limit` characters. A value that ends by giving its true size still does. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const size = / \(\d+ [a-z]+\)$/.exec(text.slice(-30))?.[0] ?? '';
  return `${text.slice(0, Math.max(limit - size.length - 1, 8)).replace(/[\uD800-\uDBFF]$/, '')}…${size}`;
}

export function location(cwd: string, { file, line }: { file?: string; line?: number }): string {
  if (file === undefined) return '';
  const shown = path.isAbsolute(file) && isInside(cwd, file) ? path.relative(cwd, file) : file;
  return oneLine(line === undefined ? shown : `${shown}:${line}`);
}

/** How many of the leading items fit. */
export function countFitting(items: readonly string[], room: { bytes: number; lines?: number }): number {
  let bytes = 0;
  let lines = 0;
  const over = items.findIndex((item) => {
    bytes += Buffer.byteLength(item) + 1;
    lines += item.split('\n').length;
    return bytes > room.bytes || lines > (room.lines ?? Infinity);
  });
  return over < 0 ? items.length : over;
}

/** The last guard: no reply passes the size at which hosts begin to cut. */
export function fit(text: string): string {
  const lines = text.split('\n');
  const size = Buffer.byteLength(text);
  if (size <= MAX_BYTES && lines.length <= MAX_LINES) return text;
  const short = lines.map((line) =>
    line.length > 1500 ? `${shorten(line, 750)}${line.slice(-750).replace(/^[\uDC00-\uDFFF]/, '')}` : line,
  );
  const kept = short.slice(0, countFitting(short, { bytes: MAX_BYTES - 200, lines: MAX_LINES - 1 }));
  const cut = `(cut from ${size} bytes in ${lines.length} lines; inspect, evaluate and output give the parts, with start, count or grep)`;
  return [...kept, cut].join('\n');
}
