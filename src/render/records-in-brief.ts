// A report's part about records and traces, within its share of the reply.
import type { Records } from '../protocol/results.js';
import { recordsHeading, tableLines, type TableLine } from './records.js';
import { countFitting, hint } from './text.js';
import { sharesTimeline, timelineHeading, timelineLines } from './timeline.js';

const ROOM_BYTES = 3600;
const VALUE_WIDTHS = [100, 40, 16];

export function recordsInBrief(all: Records[], cwd: string): string[] {
  if (sharesTimeline(all)) {
    const kept = all.reduce((sum, records) => sum + records.kept, 0);
    return [
      ...timelineHeading(all, cwd),
      ...fitted((width) => timelineLines(all, width, cwd), ROOM_BYTES, kept),
    ];
  }
  return all.flatMap((records) => [
    recordsHeading(records, cwd),
    ...fitted((width) => tableLines(records, width, cwd), ROOM_BYTES / all.length, records.kept),
  ]);
}

/** The lines with the widest values that fit. If none do, the middle lines go. */
function fitted(linesAt: (width: number) => TableLine[], bytes: number, kept: number): string[] {
  const rest = `  ${hint('inspect', { what: 'records' })} has all ${kept} kept rows.`;
  let texts: string[] = [];
  for (const width of VALUE_WIDTHS) {
    const lines = linesAt(width);
    texts = lines.map(({ text }) => text);
    if (countFitting(texts, { bytes }) < texts.length) continue;
    const whole = width === VALUE_WIDTHS[0] && !lines.some(({ elision }) => elision);
    return whole ? texts : [...texts, rest];
  }
  const half = { bytes: bytes / 2 };
  const head = texts.slice(0, countFitting(texts, half));
  const tail = texts.slice(texts.length - countFitting(texts.toReversed(), half));
  return [...head, '  …', ...tail, rest];
}
