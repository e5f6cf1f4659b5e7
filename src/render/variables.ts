// The variables of a report, on one line each for locals and globals.
import type { Variable } from '../protocol/results.js';
import { contrast, shortenerOf } from './difference.js';
import { countFitting, hint, oneLine } from './text.js';

const LOCALS_BYTES = 600;
const GLOBAL_CHARS = 80;

interface LocalsOptions {
  label?: string;
  /** How many there are, when only some are given. */
  total?: number;
  /** Only those that changed, with their previous values. */
  brief?: boolean;
  /** The call that shows them all. */
  more?: string;
}

export function describeLocals(locals: Variable[], options: LocalsOptions = {}): string[] {
  const { total = locals.length, brief = false, more = hint('inspect') } = options;
  const chosen = locals.filter(({ changed, runner }) => !runner && (changed === true || !brief));
  if (chosen.length === 0) return [];
  const entriesAt = (width: number): string[] => entriesOf(chosen, width, brief);
  const room = { bytes: LOCALS_BYTES - chosen.length };
  const full = entriesAt(Infinity);
  const fitting = [full, ...[120, 80, 50].map(entriesAt)].find(
    (each) => countFitting(each, room) === each.length,
  );
  const entries = fitting ?? entriesAt(32);
  const shown = entries.slice(0, fitting ? undefined : countFitting(entries, { bytes: LOCALS_BYTES }));
  const hidden = chosen.length + (brief ? 0 : total - locals.length) - shown.length;
  const line = `${options.label ?? (brief ? 'changed' : 'locals')}: ${shown.join('  ')}`;
  if (hidden > 0) return [`${line}  (${hidden} more: ${more})`];
  return [entries === full ? line : `${line}  (${more} shows more)`];
}

export function describeGlobals(globals: Variable[], brief = false): string[] {
  const chosen = globals.filter(({ changed }) => changed === true || !brief);
  return chosen.length > 0 ? [`globals: ${entriesOf(chosen, GLOBAL_CHARS, true).join('  ')}`] : [];
}

function entriesOf(variables: Variable[], width: number, withPrevious: boolean): string[] {
  const short = shortenerOf(
    variables.map(({ value }) => value),
    width,
  );
  return variables.map(({ name, value, previous }) =>
    oneLine(
      withPrevious && previous !== undefined
        ? `${name}: ${contrast(previous, value, width).join(' -> ')}`
        : `${name}=${short(value)}`,
    ),
  );
}
