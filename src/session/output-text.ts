// Turns parts of an `OutputLog` into text. Secrets are found before the cut, which could hide what they are.
import { findSecrets, Masker } from '../support/mask.js';
import type { Secret } from '../support/secrets/span.js';
import type { OutputLog, Span } from './output-log.js';

/** More than the longest private key. */
const CONTEXT_BYTES = 32 * 1024;
// eslint-disable-next-line no-control-regex -- a terminal's colours
const COLOUR = /\x1b\[[\d;]*m/g;

/** Reads any part of the output between two cursors. A part must not cross a gap. */
export function readerOf(log: OutputLog, from: number, to: number): (from: number, to: number) => string {
  const spans = log.spans(Math.max(from - CONTEXT_BYTES, 0), to + CONTEXT_BYTES);
  const secrets = log.masking ? spans.flatMap(secretsIn) : [];
  const masker = new Masker();
  return (start, end) => {
    const span = spans.find((each) => each.from <= start && end <= each.to);
    if (!span) return '';
    // Secrets come in order, so each index goes on from the last.
    let known = { cursor: start, index: 0 };
    const indexOf = (cursor: number): number => {
      const { length } = span.bytes.toString('utf8', known.cursor - span.from, cursor - span.from);
      known = { cursor, index: known.index + length };
      return known.index;
    };
    const within = secrets
      .filter((secret) => secret.start < end && secret.end > start)
      .map((secret) => ({
        start: indexOf(Math.max(secret.start, start)),
        end: indexOf(Math.min(secret.end, end)),
        kind: secret.start >= start && secret.end <= end ? secret.kind : undefined,
      }));
    const whole = span.bytes.toString('utf8', start - span.from, end - span.from);
    // A mask leaves the end of its line alone, so that the next part begins on its own.
    const kept = whole.replace(/\n$/, '').length;
    return masker.mask(
      whole,
      within
        .map((secret) => ({ ...secret, end: Math.min(secret.end, kept) }))
        .filter((each) => each.start < each.end),
    );
  };
}

/** By cursor. */
function secretsIn({ from, bytes }: Span): Secret[] {
  // One character for each byte, so that an index is an offset. No byte of a wider character may pass for a space.
  const raw = bytes.toString('latin1').replace(/[\x81-\xff]/g, '\x80');
  const colours = raw.matchAll(COLOUR);
  let colour = colours.next().value;
  let removed = 0;
  /** Takes indexes of the text without colours, in rising order. */
  const cursorOf = (index: number): number => {
    for (; colour && colour.index - removed <= index; colour = colours.next().value)
      removed += colour[0].length;
    return from + index + removed;
  };
  return findSecrets(raw.replace(COLOUR, '')).map(({ start, end, kind }) => ({
    start: cursorOf(start),
    end: cursorOf(end - 1) + 1,
    kind,
  }));
}
