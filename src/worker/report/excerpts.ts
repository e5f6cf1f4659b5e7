// Which lines of source a report shows. It goes by brackets and indentation, which serve in every language.
import type { SourceExcerpt } from '../../protocol/results.js';
import { clip } from '../../support/text.js';

/** A statement, a test's body or a loop is shown whole if it has no more lines than this. */
const MOST_LINES = 15;
const NOT_CODE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|(?:^|\s)(?:#(?![[{])|\/\/ ).*/g;
/** A line whose `{` opens a block of other statements. */
const BLOCK = /^\s*(?:\}\s*)?(?:if|else|for|foreach|while|switch|match|loop|try|catch|do)\b/;
/** An operator or an open bracket. A `{` counts where it begins a value. */
const ENDS_OPEN = /(?:[([,\\.=?]|&&|\|\||\s[-+*%]|\b(?:and|or)|(?:[([=,:]\s*|[\w\]])\{)$/;
const BEGINS_OPEN = /^\s*(?:\??\.\w|->|<<|&&|\|\||[?:+] )/;
const FUNCTION = /\b(?:def|func|fn|function|void)\b|^\s*(?:it|test|specify|TEST\w*)\b/;
const LOOP = /^\s*(?:'?\w+:\s*)?(?:async )?(?:for|foreach|while|until|loop|do)\b/;

/** The line with one on each side. */
export function aroundLine(lines: string[] | undefined, line: number | undefined): SourceExcerpt | undefined {
  return lines && line !== undefined ? excerpt(lines, line - 2, line) : undefined;
}

/** The whole statement that failed. In a test, also what led up to it in a short function. */
export function aroundFailure(
  lines: string[] | undefined,
  line: number | undefined,
  inTest: boolean,
): SourceExcerpt | undefined {
  if (!lines || line === undefined) return undefined;
  const { first, last } = statementAt(lines, line - 1);
  const header = inTest ? enclosing(lines, first, FUNCTION) : undefined;
  if (header !== undefined && last - header < MOST_LINES) return excerpt(lines, header, last);
  return first === last ? aroundLine(lines, line) : excerpt(lines, first - 1, last);
}

/** The statement of which the line is a part, as one text. */
export function statementText(lines: string[], line: number): string {
  const { first, last } = statementAt(lines, line - 1);
  return lines.slice(first, last + 1).join('\n');
}

/** The innermost loop around the line. Of a long one, the start, if that holds the line. */
export function loopAround(lines: string[], line: number): SourceExcerpt | undefined {
  const at = line - 1;
  const header = LOOP.test(lines[at] ?? '')
    ? at
    : enclosing(lines, at, new RegExp(`${LOOP.source}|${FUNCTION.source}`));
  if (header === undefined || !LOOP.test(lines[header] ?? '')) return undefined;
  const depth = indentOf(lines[header]);
  let last = header;
  while (last - header + 1 < MOST_LINES && last + 1 < lines.length && indentOf(lines[last + 1]) > depth)
    last++;
  return excerpt(lines, header, Math.max(last, at));
}

// From here on, lines are counted from 0.

function statementAt(lines: string[], at: number): { first: number; last: number } {
  const code = (index: number): string => codeOf(lines[index]);
  const brackets = (first: number, last: number): { open: number; unopened: number } => {
    const count = { open: 0, unopened: 0 };
    for (let index = first; index <= last; index++) {
      const text = code(index);
      for (const [bracket] of text.matchAll(BLOCK.test(text) ? /[()[\]]/g : /[()[\]{}]/g)) {
        if ('([{'.includes(bracket)) count.open++;
        else if (count.open > 0) count.open--;
        else count.unopened++;
      }
    }
    return count;
  };
  const joins = (upper: number): boolean => ENDS_OPEN.test(code(upper)) || BEGINS_OPEN.test(code(upper + 1));

  let first = at;
  const beganEarlier = (): boolean => joins(first - 1) || brackets(first, at).unopened > 0;
  while (first > 0 && at - first < MOST_LINES && beganEarlier()) first--;
  if (at - first >= MOST_LINES) first = at;
  let last = at;
  const goesOn = (): boolean => brackets(first, last).open > 0 || joins(last);
  while (last + 1 < lines.length && last - first + 1 < MOST_LINES && goesOn()) last++;
  return { first, last };
}

/** The nearest line that matches, among those under which this one is indented. */
function enclosing(lines: string[], at: number, pattern: RegExp): number | undefined {
  let depth = indentOf(lines[at]);
  for (let index = at - 1; index >= Math.max(at - MOST_LINES, 0); index--) {
    const text = lines[index] ?? '';
    // A brace on a line of its own belongs to the line above.
    if (indentOf(text) >= depth || text.trim() === '{') continue;
    if (pattern.test(text)) return index;
    depth = indentOf(text);
  }
  return undefined;
}

/** Without its comment, and with its strings emptied. */
function codeOf(text = ''): string {
  return text
    .slice(0, 1000)
    .replace(NOT_CODE, (found) => (/^["'`]/.test(found) ? '""' : ''))
    .trimEnd();
}

/** A blank line is inside whatever surrounds it. */
function indentOf(text = ''): number {
  return text.trim() === '' ? Infinity : text.length - text.trimStart().length;
}

function excerpt(lines: string[], first: number, last: number): SourceExcerpt {
  const start = Math.max(first, 0);
  return { start: start + 1, lines: lines.slice(start, last + 1).map((text) => clip(text.trimEnd(), 160)) };
}
