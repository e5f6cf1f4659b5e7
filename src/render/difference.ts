// Shortens values so that the place where they differ stays in sight.
import { diffArrays } from 'diff';
import { oneLine, shorten } from './text.js';

const VALUE_CHARS = 240;
/** In values that are shorter, the eye finds the difference by itself. */
const OBVIOUS_CHARS = 24;

/** What ends a line of a text, or an item of a collection. */
const ITEM_END = /,?\n|\\n|, /;
const MOST_CHANGES = 5;
const CHANGE_CHARS = 70;
/** In items that are added or removed. It bounds the time that a comparison takes. */
const MOST_EDITS = 400;

export type Shortener = (text: string) => string;

function firstDifference(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return /[\uD800-\uDBFF]/.test(a.charAt(at - 1)) ? at - 1 : at;
}

/** About `width` characters that include the one at `index`: the text's start, and a stretch around that one. */
function around(text: string, index: number, width: number): string {
  if (text.length <= width || index < width * 0.6) return shorten(text, width);
  const head = text.slice(0, Math.floor(width / 5)).replace(/[\uD800-\uDBFF]$/, '');
  const rest = text.slice(index - Math.floor(width / 3)).replace(/^[\uDC00-\uDFFF]/, '');
  return `${head}…${shorten(rest, width - head.length)}`;
}

/** How to shorten each of these texts. Those that would look the same, though they differ, show where they do. */
export function shortenerOf(texts: string[], width: number): Shortener {
  const sorted = [...new Set(texts.filter((text) => text.length > width))].sort();
  const apart = new Map<string, string>();
  for (const [at, text] of sorted.entries()) {
    // In sorted order, the texts that are most like this one are next to it.
    const alike = [sorted[at - 1], sorted[at + 1]].flatMap((other) =>
      other !== undefined && shorten(other, width) === shorten(text, width)
        ? firstDifference(text, other)
        : [],
    );
    apart.set(text, around(text, Math.max(0, ...alike), width));
  }
  return (text) => apart.get(text) ?? shorten(text, width);
}

/** Both values within a width, each around the first difference. */
export function contrast(a: string, b: string, width: number): [string, string] {
  const at = a === b ? 0 : firstDifference(a, b);
  return [around(a, at, width), around(b, at, width)];
}

export function describeComparison(expected: string | undefined, actual: string | undefined): string[] {
  const [wanted, got] = contrast(expected ?? '', actual ?? '', VALUE_CHARS);
  return [
    ...(expected === undefined ? [] : [`expected: ${oneLine(wanted)}`]),
    ...(actual === undefined ? [] : [`actual:   ${oneLine(got)}`]),
    ...(expected === undefined || actual === undefined
      ? []
      : [...locateDifference(expected, actual), ...listDifferences(expected, actual)]),
  ];
}

/** Values that are cut show only their first difference, where a runner's diff has them all. */
function listDifferences(expected: string, actual: string): string[] {
  if (Math.max(expected.length, actual.length) <= VALUE_CHARS) return [];
  const changes = changesBetween(expected.split(ITEM_END), actual.split(ITEM_END));
  if (changes.length < 2) return [];
  const lines = changes.slice(0, MOST_CHANGES).map((sides) => {
    const [wanted = '', got = ''] = sides.map((items) => items.map((item) => item.trim()).join(', '));
    const [left, right] = contrast(wanted, got, CHANGE_CHARS).map((text) =>
      text ? `\`${text}\`` : 'nothing',
    );
    return `  expected ${left ?? ''}, actual ${right ?? ''}`;
  });
  const more = changes.length - lines.length;
  return ['differences:', ...lines, ...(more > 0 ? [`  (${more} more)`] : [])];
}

/** The stretches in which two lists differ. None, if the lists have too little in common. */
function changesBetween(a: string[], b: string[]): [string[], string[]][] {
  const parts = diffArrays(a, b, { maxEditLength: MOST_EDITS }) ?? [];
  return parts.flatMap(({ removed, added, value }, at): [string[], string[]][] => {
    const next = parts[at + 1];
    if (removed) return [[value, next?.added ? next.value : []]];
    return added && !parts[at - 1]?.removed ? [[[], value]] : [];
  });
}

function locateDifference(expected: string, actual: string): string[] {
  if (expected === actual) return ['They print the same. Their types or identities may differ.'];
  const at = firstDifference(expected, actual);
  const codes = [expected, actual].map((text) => text.codePointAt(at));
  const deceptive = codes.some((code) => code !== undefined && (code < 0x20 || code > 0x7e));
  if (!deceptive && (at === 0 || Math.max(expected.length, actual.length) < OBVIOUS_CHARS)) return [];

  const line = expected.slice(0, at).split('\n').length;
  const place = `${line > 1 ? `line ${line}, ` : ''}character ${at - expected.slice(0, at).lastIndexOf('\n')}`;
  const [wanted, got] = [expected, actual].map((text, side) => {
    const code = codes[side];
    if (code === undefined) return 'the end';
    const name = deceptive ? ` (U+${code.toString(16).toUpperCase().padStart(4, '0')})` : '';
    return `\`${oneLine(shorten(text.slice(at), 20))}\`${name}`;
  });
  return [`first difference, at ${place} as printed: expected ${wanted ?? ''}, actual ${got ?? ''}`];
}
