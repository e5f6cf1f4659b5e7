import type { Evaluation, Variable } from '../protocol/results.js';
import type { Inspected } from '../session/inspect.js';
import { recordsHeading, tableLines, type TableLine } from './records.js';
import { numberLines } from './report.js';
import { describeThreads, listStack } from './stack.js';
import { countFitting, LIST_ROOM, location, noteLines, oneLine, sentence, shorten } from './text.js';
import { timelineHeading, timelineLines } from './timeline.js';

/** As many entries as fit, and the call that gives the next ones. */
function paged(
  entries: string[],
  { start, total }: { start: number; total: number },
  empty: string,
  room = LIST_ROOM,
): string[] {
  if (entries.length === 0)
    return [total > 0 ? `start is past the end: there are ${total}, counted from 0.` : empty];
  const shown = entries.slice(0, countFitting(entries, room));
  return [...shown, ...remainder(start + shown.length, total)];
}

function remainder(next: number, total: number): string[] {
  return next < total ? [`(${total - next} more of ${total}: repeat with start: ${next})`] : [];
}

export function renderInspected(found: Inspected, cwd: string): string {
  return [...noteLines(found.notes), ...body(found, cwd)].join('\n');
}

function body(found: Inspected, cwd: string): string[] {
  switch (found.what) {
    case 'locals':
    case 'globals':
      return paged(
        found.variables.map(({ name, value }) => oneLine(`  ${name} = ${value}`)),
        found,
        `No ${found.what} found.`,
      );
    case 'stack': {
      const entries = listStack(found.stack, cwd, found.folded);
      const texts = entries.map(({ text }) => text);
      if (texts.length === 0) return paged(texts, found, 'No frames found.');
      const count = countFitting(texts, LIST_ROOM);
      const next = entries.slice(0, count).reduce((sum, { size }) => sum + size, found.start);
      return [...texts.slice(0, count), ...remainder(next, found.total)];
    }
    case 'threads': {
      const pending = (found.pending ?? []).map((line) => `waiting on: ${oneLine(shorten(line, 200))}`);
      const shown = pending.slice(0, countFitting(pending, { bytes: 3000, lines: 60 }));
      const more = shown.length < pending.length ? [`(and ${pending.length - shown.length} more)`] : [];
      const room = {
        bytes: LIST_ROOM.bytes - Buffer.byteLength(shown.join('\n')),
        lines: LIST_ROOM.lines - shown.length,
      };
      return [
        ...paged(describeThreads(found.threads ?? [], cwd), found, 'No threads found.', room),
        ...shown,
        ...more,
      ];
    }
    case 'records':
      return describeRecords(found, cwd);
    case 'source': {
      const lines = numberLines(
        found.lines.map((text, at) => ({ text, number: found.numbers?.[at] ?? at + 1 })),
        found.current,
      );
      return [location(cwd, found), ...paged(lines, found, 'No lines found.')];
    }
    case 'memory':
    case 'disassembly': {
      const shown = found.lines.slice(0, countFitting(found.lines, LIST_ROOM)).map(oneLine);
      const cut =
        shown.length < found.lines.length
          ? [`(${shown.length} of ${found.lines.length} lines: raise start for the rest)`]
          : [];
      return shown.length > 0 ? [...shown, ...cut] : ['No lines found.'];
    }
  }
}

function describeRecords(found: Extract<Inspected, { what: 'records' }>, cwd: string): string[] {
  const { records: all, start, timeline } = found;
  const page = (heading: string[], lines: TableLine[], total: number, share: number): string[] => {
    const texts = lines.map(({ text }) => text);
    const bytes = LIST_ROOM.bytes / share - Buffer.byteLength(heading.join('')) - 100;
    const count = countFitting(texts, { bytes, lines: LIST_ROOM.lines / share - heading.length - 2 });
    const next = lines.slice(0, count).reduce((sum, { rows }) => sum + rows, start);
    const none = lines.length === 0 ? [`  No rows here; ${total} are kept or match.`] : [];
    return [...heading, ...texts.slice(0, count), ...none, ...remainder(next, total)];
  };
  if (timeline) return page(timelineHeading(all, cwd), timelineLines(all, 200, cwd), found.total, 1);
  return all.flatMap((records) =>
    page([recordsHeading(records, cwd)], tableLines(records, 200, cwd), records.kept, all.length),
  );
}

export function renderEvaluations(
  { results, notes }: { results: Evaluation[]; notes?: string[] },
  start: number,
): string {
  const room = { bytes: LIST_ROOM.bytes / results.length - 100, lines: LIST_ROOM.lines / results.length - 2 };
  return [...noteLines(notes), ...results.flatMap((result) => describeEvaluation(result, start, room))].join(
    '\n',
  );
}

function describeEvaluation(
  { expression, value = '', children, total, error }: Evaluation,
  start: number,
  room: typeof LIST_ROOM,
): string[] {
  const label = `> ${oneLine(shorten(expression, 100))}`;
  if (error !== undefined) return sentence(`${label} failed: ${error}`);
  const text = oneLine(value);
  // A character takes up to three bytes here.
  const width =
    Buffer.byteLength(text) <= room.bytes ? text.length : Math.max(Math.floor(room.bytes / 3), 40);
  const head = text === '' ? `${label}: done` : `${label} = ${shorten(text, width)}`;
  if (!children) {
    const whole = total ?? (width < text.length ? value.length : undefined);
    return whole === undefined ? [head] : [`${head} (of ${whole}: page with start and count)`];
  }
  const entries = children.map((child) => tree(child, 1).join('\n'));
  const left = { bytes: room.bytes - Buffer.byteLength(head), lines: room.lines };
  const shown = entries.slice(0, countFitting(entries, left));
  // One child that is too large even alone is still shown, without its own children.
  if (shown.length === 0 && children[0])
    shown.push(
      ...tree({ ...children[0], children: [], total: children[0].total ?? children[0].children?.length }, 1),
    );
  return [
    head,
    ...shown,
    ...remainder(start + Math.min(shown.length, children.length), total ?? start + children.length).map(
      (line) => `  ${line}`,
    ),
  ];
}

function tree({ name, value, children, total }: Variable, depth: number): string[] {
  const indent = '  '.repeat(depth);
  const hidden = (total ?? 0) - (children?.length ?? 0);
  return [
    oneLine(`${indent}${name} = ${children?.length ? shorten(value, 60) : value}`),
    ...(children ?? []).flatMap((child) => tree(child, depth + 1)),
    ...(children && hidden > 0 ? [`${indent}  (${hidden} more: evaluate it by itself)`] : []),
  ];
}
