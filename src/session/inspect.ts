// What `inspect` reads: from the worker, or from what the debug session keeps.
import { badInput, wrongState } from '../protocol/errors.js';
import type { FrameAddress, Lines, Page, Sample } from '../protocol/messages.js';
import type { Frame, Records, Variable } from '../protocol/results.js';
import { filterByPattern } from '../support/pattern.js';
import type { DebugSession } from './debug-session.js';
import { pageRecords } from './record-pages.js';
import { ask, askPaused, refresh } from './requests.js';

export const SUBJECTS = [
  'locals',
  'stack',
  'threads',
  'source',
  'globals',
  'records',
  'memory',
  'disassembly',
] as const;

const PAGE = 100;
const MAX_PAGE = 10_000;

export interface InspectInput extends FrameAddress, Page {
  what: (typeof SUBJECTS)[number];
  address?: string;
  grep?: string;
  breakpoint?: number;
}

/** `total` is the size of the list that was paged, after any `grep`. */
export type Inspected = { start: number; total: number; notes?: string[] } & (
  | { what: 'locals' | 'globals'; variables: Variable[] }
  | { what: 'stack'; stack: Frame[]; folded: boolean }
  | ({ what: 'threads' } & Sample)
  | { what: 'records'; records: Records[]; timeline: boolean }
  | ({ what: 'source' | 'memory' | 'disassembly'; numbers?: number[] } & Omit<Lines, 'total'>)
);

export async function inspect(session: DebugSession, input: InspectInput): Promise<Inspected> {
  const { what, thread, frame, address, grep, start = 0 } = input;
  const count = Math.min(input.count ?? PAGE, MAX_PAGE);
  const page = <T>(items: T[], textOf: (item: T) => string): { items: T[]; start: number; total: number } => {
    const found = grep === undefined ? items : filterByPattern(items, grep, textOf);
    return { items: found.slice(start, start + count), start, total: found.length };
  };

  switch (what) {
    case 'locals':
    case 'globals': {
      const all = await askPaused(session, 'variables', { scope: what, thread, frame });
      const { items, ...place } = page(all, ({ name, value }) => `${name}=${value}`);
      return { what, variables: items, ...place };
    }
    case 'stack': {
      const range = grep === undefined ? { start, count } : { start: 0, count: MAX_PAGE };
      const { frames, depth } = await askPaused(session, 'stack', { thread, ...range });
      // Whoever names a count wants just those frames.
      if (grep === undefined)
        return { what, stack: frames, start, total: depth, folded: input.count === undefined };
      const { items, ...place } = page(frames, describeFrame);
      return { what, stack: items, ...place, folded: false };
    }
    case 'threads': {
      const { threads = [], pending, suspended, notes } = await ask(session, 'sample', {});
      const chosen = threads.filter(({ ids }) => thread === undefined || ids.includes(thread));
      const { items, ...place } = page(chosen, ({ names, stack }) =>
        [...names, ...stack.map(describeFrame)].join(' '),
      );
      return { what, pending, suspended, notes, threads: items, ...place };
    }
    case 'records': {
      await refresh(session);
      return { what, start, ...pageRecords(recordedBy(session, input.breakpoint), { start, count, grep }) };
    }
    case 'source': {
      const range =
        grep === undefined ? { start: input.start, count: input.count && count } : { whole: true };
      const {
        first = 1,
        total = 0,
        ...source
      } = await askPaused(session, 'source', { thread, frame, ...range });
      const numbered = source.lines.map((text, offset) => ({ text, number: first + offset }));
      const { items, ...place } =
        grep === undefined
          ? { items: numbered, start: first - 1, total }
          : page(numbered, ({ text }) => text);
      return {
        what,
        ...source,
        ...place,
        lines: items.map(({ text }) => text),
        numbers: items.map(({ number }) => number),
      };
    }
    case 'memory':
    case 'disassembly': {
      if (what === 'memory' && address === undefined) {
        throw badInput('memory needs address: a number such as "0x7ffc10", a pointer, or &variable.');
      }
      const where = { thread, frame, start, count: input.count };
      const { lines } = await (what === 'memory'
        ? askPaused(session, what, { ...where, address: address ?? '' })
        : askPaused(session, what, { ...where, address }));
      const found = grep === undefined ? lines : filterByPattern(lines, grep, (line) => line);
      return { what, lines: found, start: 0, total: found.length };
    }
  }
}

function describeFrame(frame: Frame): string {
  return `${frame.function} ${frame.file ?? ''}:${frame.line ?? ''}`;
}

function recordedBy(
  { breakpoints }: DebugSession,
  id: number | undefined,
): ReturnType<typeof breakpoints.recorded> {
  const found = breakpoints.recorded().filter(({ status }) => id === undefined || status.id === id);
  if (found.length > 0) return found;
  const subject = id === undefined ? 'No breakpoint records' : `Breakpoint ${id} does not record`;
  throw wrongState(
    `${subject} anything. Add one with record: ["expr"] or trace: true, then continue or restart.`,
  );
}
