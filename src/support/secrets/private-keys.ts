// Private keys in PEM's form, whole or in part.
import type { Secret, Span } from './span.js';

const PRIVATE_KEY = 'private key';

const MARKER = /-----(BEGIN|END) [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** A body with nothing between its lines but line ends, escaped or not. */
const PLAIN_BODY = /^[\w+/=\s\\:,]{6}[^]*?(?=-----|[^\w+/=\s\\:,-]|$)/;
/** A line of a body. The last one is short, and as a rule padded. */
const BODY_LINE = /(?<!\\)(?:[A-Za-z\d+/]{16,}={0,2}|[A-Za-z\d+/]{2,15}={1,2}(?![\w'"]\w))/g;
/** The most that a logger's prefix or a list's punctuation puts between two lines. */
const MAX_GAP = 120;

export function findPrivateKeys(text: string): Secret[] {
  if (!text.includes('PRIVATE KEY')) return [];
  const markers = [...text.matchAll(MARKER)].map((match) => ({
    begins: match[1] === 'BEGIN',
    start: match.index,
    end: match.index + match[0].length,
  }));
  return markers.flatMap((marker, at): Secret[] => {
    const previous = markers[at - 1];
    if (!marker.begins) {
      // The key's first line was cut off.
      return previous?.begins
        ? []
        : linesBeside(marker, bodyLines(text, previous?.end ?? 0, marker.start).reverse());
    }
    const end = markers[at + 1]?.start ?? text.length;
    const plain = PLAIN_BODY.exec(text.slice(marker.end, end))?.[0];
    const lines = linesBeside(marker, bodyLines(text, marker.end, end));
    return plain === undefined
      ? lines
      : [{ start: marker.end, end: marker.end + plain.length, kind: PRIVATE_KEY }, ...lines];
  });
}

/** For a page from the middle of a value or a file: a start that is all lines of PEM's or OpenSSH's width. */
export function findHeadlessKey(text: string): Secret[] {
  const [whole = '', lead = '', body = ''] =
    /^(b?['"`]?)((?:[A-Za-z\d+/=\r\n]|\\[nr]|(?<=^|\n)[ \t]+)*)/.exec(text) ?? [];
  const lines = body.split(/\s+|\\[nr]/);
  const isOtherBlock = /^-----END (?![A-Z ]*PRIVATE)/.test(text.slice(whole.length));
  if (
    lines.length < 2 ||
    isOtherBlock ||
    !lines.some((line) => [64, 70].includes(line.length) && isKeyLine(line))
  )
    return [];
  return [{ start: lead.length, end: whole.length }];
}

export function isKeyLine(text: string): boolean {
  return /[A-Za-z\d+/]{16}/.test(text) && /[a-z]/.test(text) && /[A-Z]/.test(text);
}

function bodyLines(text: string, start: number, end: number): Span[] {
  return [...text.slice(start, end).matchAll(BODY_LINE)]
    .filter(([line]) => line.endsWith('=') || isKeyLine(line))
    .map((match) => ({ start: start + match.index, end: start + match.index + match[0].length }));
}

/** The lines that follow each other closely, from the marker outwards. */
function linesBeside(marker: Span, lines: Span[]): Span[] {
  const gap = (a: Span, b: Span): number => Math.max(a.start - b.end, b.start - a.end);
  const apart = lines.findIndex((line, at) => gap(line, lines[at - 1] ?? marker) > MAX_GAP);
  return apart < 0 ? lines : lines.slice(0, apart);
}
