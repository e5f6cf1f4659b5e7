import type { Frame, ThreadGroup } from '../protocol/results.js';
import { plural } from '../support/text.js';
import { countFitting, hint, location, oneLine, shorten } from './text.js';

const LONGEST_CYCLE = 4;
const INNER_ENTRIES = 6;
const OUTER_ENTRIES = 2;
const ALWAYS_LISTED = 1;
const SHORTEST_FOLD = 3;

/** Part of a folded stack, standing for `size` frames. */
interface Entry {
  text: string;
  size: number;
}

/** The innermost frame of the user's own code, else the top one. */
export function focusOf(stack: Frame[]): Frame | undefined {
  return stack.find((frame) => !frame.library) ?? stack[0];
}

export function describeFrame(frame: Frame, cwd: string): string {
  const args = frame.args === undefined ? '' : `(${shorten(frame.args, 80)})`;
  return `${oneLine(frame.function + args)} ${location(cwd, frame)}`.trimEnd();
}

/**
 * A stack on one line, innermost first, with library frames and recursion folded. The frame at `focus` always
 * shows, with that many of its `callers`. Where the position no longer gives a frame's index, `#n` does.
 */
export function foldStack(frames: Frame[], cwd: string, focus: number, callers = 0): string {
  const folds = (frame?: Frame): boolean =>
    frame?.library === true && (frame.index < focus || frame.index > focus + callers);
  const entries: Entry[] = [];
  for (let at = 0; at < frames.length;) {
    const frame = frames[at] as Frame;
    const folded = folds(frame);
    const span = folded ? libraryRun(frames, at, folds) : recursion(frames, at);
    const next = frames[at + span.length]?.index ?? (frames.at(-1)?.index ?? 0) + 1;
    const size = next - frame.index;
    const number = frame.index === entries.length ? '' : `#${frame.index} `;
    const cycle = frames.slice(at, at + span.period).map((each) => describeFrame(each, cwd));
    if (folded && at === 0) {
      entries.push({
        size,
        text: `(${plural(size, 'library frame')}, in ${oneLine(shorten(frame.function, 40))})`,
      });
    } else if (folded) {
      entries.push({ size, text: `(${plural(size, 'library frame')})` });
    } else if (span.length > span.period) {
      entries.push({ size, text: `${number}[${cycle.join(' < ')}] recursing for ${size} frames` });
    } else {
      entries.push({ size: 1, text: number + describeFrame(frame, cwd) });
      if (size > 1) entries.push({ size: size - 1, text: `(${plural(size - 1, 'frame')})` });
    }
    at += span.length;
  }
  return trim(entries).join(' < ');
}

/** A line for each frame, or for a run of library frames. The innermost frame always shows. */
export function listStack(frames: Frame[], cwd: string, folded: boolean): Entry[] {
  const folds = (frame?: Frame): boolean => folded && frame?.library === true && frame.index >= ALWAYS_LISTED;
  const entries: Entry[] = [];
  for (let at = 0; at < frames.length; at += entries.at(-1)?.size ?? 1) {
    const frame = frames[at] as Frame;
    const size = folds(frame) ? libraryRun(frames, at, folds).length : 1;
    const { index } = frame;
    const open = hint('inspect', { what: 'stack', start: index, count: size });
    entries.push(
      size >= SHORTEST_FOLD
        ? { size, text: `#${index}-#${index + size - 1} ${size} library frames (${open} lists them)` }
        : { size: 1, text: `#${index} ${describeFrame(frame, cwd)}` },
    );
  }
  return entries;
}

function trim(entries: Entry[]): string[] {
  const texts = entries.map(({ text }) => text);
  if (entries.length <= INNER_ENTRIES + OUTER_ENTRIES + 1) return texts;
  const hidden = entries.slice(INNER_ENTRIES, -OUTER_ENTRIES).reduce((sum, { size }) => sum + size, 0);
  return [
    ...texts.slice(0, INNER_ENTRIES),
    `(${hidden} more: ${hint('inspect', { what: 'stack' })})`,
    ...texts.slice(-OUTER_ENTRIES),
  ];
}

function libraryRun(
  frames: Frame[],
  from: number,
  folds: (frame?: Frame) => boolean,
): { length: number; period: number } {
  let length = 1;
  while (folds(frames[from + length])) length++;
  return { length, period: 1 };
}

/** How far a cycle of calls repeats from here, if it does so three times or more. */
function recursion(frames: Frame[], from: number): { length: number; period: number } {
  const same = (a?: Frame, b?: Frame): boolean =>
    !!a && a.function === b?.function && a.file === b.file && a.line === b.line;
  for (let period = 1; period <= LONGEST_CYCLE; period++) {
    let length = period;
    while (same(frames[from + length], frames[from + length - period])) length++;
    if (length >= 3 * period) return { length, period };
  }
  return { length: 1, period: 1 };
}

/** One entry per group of threads. Each is a line, plus the source line at which it waits or works. */
export function describeThreads(groups: ThreadGroup[], cwd: string): string[] {
  return groups.map(({ names, ids, count = ids.length, stack, source }) => {
    const members = ids.slice(0, 3).map((id, at) => `${id} ${oneLine(names[at] ?? '')}`.trim());
    const who =
      count === 1
        ? `thread ${members.join('')}`
        : `${count} threads (${members.join(', ')}${count > 3 ? ', …' : ''})`;
    const focus = focusOf(stack);
    const where = focus ? foldStack(stack, cwd, focus.index) : 'in no code';
    return `${who}: ${where}${source === undefined ? '' : `\n  > ${oneLine(source)}`}`;
  });
}

export function threadsInBrief(groups: ThreadGroup[], cwd: string): string[] {
  const entries = describeThreads(groups, cwd);
  const own = groups.filter(({ stack }) => stack.some((frame) => !frame.library)).length;
  const shown = Math.min(countFitting(entries, { bytes: 2200 }), own > 0 ? own + 2 : 4);
  const rest = groups.slice(shown).reduce((sum, { ids, count }) => sum + (count ?? ids.length), 0);
  return [
    ...entries.slice(0, shown),
    ...(rest > 0 ? [`(${plural(rest, 'more thread')}: ${hint('inspect', { what: 'threads' })})`] : []),
  ];
}
