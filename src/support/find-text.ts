import { clip, nearest, splitLines } from './text.js';

const CANDIDATES = 5;

/** The line that holds the text, or why there is no one such line. `hint` picks among several. */
export function findText(lines: string[], text: string, hint: number | undefined): number | string {
  const squeeze = (line: string): string => line.trim().replace(/\s+/g, ' ');
  const squeezed = lines.map(squeeze);
  const wanted = splitLines(text).map(squeeze).filter(Boolean);
  if (wanted.length === 0) return 'the text is empty';
  const matches = squeezed.flatMap((_, at) =>
    wanted.every((part, offset) => squeezed[at + offset]?.includes(part)) ? at + 1 : [],
  );
  const quote = (line: number): string => `${line}: ${clip(squeezed[line - 1] ?? '', 60)}`;

  if (matches.length === 0) {
    const closest = nearest(wanted[0] ?? '', squeezed.slice(0, 5000).filter(Boolean));
    return `no line holds that text${closest === undefined ? '' : `; the nearest is ${quote(squeezed.indexOf(closest) + 1)}`}`;
  }
  if (matches.length === 1 || hint !== undefined) {
    return matches.toSorted((a, b) => Math.abs(a - (hint ?? 0)) - Math.abs(b - (hint ?? 0)))[0] as number;
  }
  const listed = matches.slice(0, CANDIDATES).map(quote).join(' | ');
  return `that text is on ${matches.length} lines (${listed}); give more of it, or add line`;
}
