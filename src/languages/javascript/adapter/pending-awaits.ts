import path from 'node:path';
import { isInside } from '../../../support/paths.js';
import { plural } from '../../../support/text.js';
import type { PendingAwaits } from './agent/contract.js';
import type { ShownFrame, Stacks } from './stacks.js';

const MAX_LINES = 20;
const IN_A_NOTE = 6;

/** A line for each place, the longest wait first. */
export function describeAwaits(
  { awaits, incomplete, cwd }: PendingAwaits,
  stacks: Stacks,
  inTest = false,
): string[] {
  const counts = new Map<string, number>();
  for (const raw of awaits) {
    const { function: name, file = '', line } = stacks.caller(raw);
    // What a compiler has added, such as Vitest's await for each import, is in no file.
    if (!path.isAbsolute(file)) continue;
    const since = inTest && raw.earlier ? ', since before this test' : '';
    const text = `await in ${name}, ${isInside(cwd, file) ? path.relative(cwd, file) : file}:${line}${since}`;
    counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const lines = [...counts].map(([text, count]) => (count > 1 ? `${text}, ${plural(count, 'time')}` : text));
  const missed =
    incomplete && lines.length > 0 ? ['perhaps other awaits, which came too fast to be noted'] : [];
  return [...lines.slice(0, MAX_LINES), ...missed];
}

/** The await that began last in the running test, as a stack of one frame. */
export function latestAwait({ awaits }: PendingAwaits, stacks: Stacks): ShownFrame[] | undefined {
  const place = awaits
    .filter(({ earlier }) => !earlier)
    .map((raw) => stacks.caller(raw))
    .findLast(({ file = '' }) => path.isAbsolute(file));
  return place && [{ name: `async ${place.function}`, file: place.file, line: place.line, library: false }];
}

/** Nothing if no await is pending. */
export function awaitsNote(
  opening: string,
  pending: PendingAwaits,
  stacks: Stacks,
  inTest = false,
): string | undefined {
  const lines = describeAwaits(pending, stacks, inTest);
  if (lines.length === 0) return undefined;
  const more = lines.length > IN_A_NOTE ? [`${lines.length - IN_A_NOTE} more`] : [];
  return `${opening}: ${[...lines.slice(0, IN_A_NOTE), ...more].join('; ')}.`;
}
