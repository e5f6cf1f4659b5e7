// A runner that does not name the two sides of a comparison still prints both in its message.

/** What may stand before one of the two values. */
const LABEL = /\b(?:assert|that|got|want|expected|to|equal|be) |: +|:<| [=!]==? |(?:^|\n) *(?:[-+] ?)?/g;
const MAX_LABELS = 60;
/** A shorter common start leaves the difference in sight anyway. */
const LEAST_COMMON = 120;
const KEPT = { atStart: 20, beforeDifference: 40, afterDifference: 60 };

/** Where two long values in a message begin alike, most of what they share is left out of both. */
export function foldCommonStart(message: string): string {
  const twins = findTwins(message);
  if (!twins) return message;
  const { first, second, common } = twins;
  const left = common - KEPT.atStart - KEPT.beforeDifference;
  const fold = (value: string): string => {
    const from = KEPT.atStart + left;
    const to = common + KEPT.afterDifference;
    // The rest of the line must not push the other value's difference out of sight.
    const rest = value.slice(to).replace(/^.{100,}(?=.{20})/, (cut) => ` …(${cut.length} chars)… `);
    return `${value.slice(0, KEPT.atStart)} …(${left} chars, the same in both)… ${value.slice(from, to)}${rest}`;
  };
  return message.slice(0, first) + fold(message.slice(first, second)) + fold(message.slice(second));
}

function findTwins(message: string): { first: number; second: number; common: number } | undefined {
  if (message.length < 2 * LEAST_COMMON) return undefined;
  const starts = Array.from(message.matchAll(LABEL), (label) => label.index + label[0].length)
    .filter((start) => !message.slice(start, start + LEAST_COMMON).includes('\n'))
    .slice(0, MAX_LABELS);
  let best = { first: 0, second: 0, common: 0 };
  for (const first of starts) {
    for (const second of starts.filter((start) => start > first)) {
      let common = 0;
      const sameAt = (at: number): boolean =>
        message[first + at] === message[second + at] && message[first + at] !== '\n';
      while (first + common < second && sameAt(common)) common++;
      if (common > best.common) best = { first, second, common };
    }
  }
  return best.common >= LEAST_COMMON ? best : undefined;
}
