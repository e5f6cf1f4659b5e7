// Cuts a program's output, or a long message, to a budget without losing what went wrong.
import { isRunnerNoise, kindsOf, type LineKind } from './digest/kinds.js';
import { foldCommonStart } from './digest/twins.js';
import { plural } from './text.js';

export interface Budget {
  bytes: number;
  lines: number;
}

/** Room for each site of a sanitizer's or a race detector's report. */
export const SANITIZER_REPORT: Budget = { bytes: 1500, lines: 26 };

/** The share of a budget that errors may take. The end of the text is always worth the rest. */
const ERROR_SHARE = 0.75;
const LINE_CHARS = 300;
/** What a line that marks a gap costs. */
const GAP_BYTES = 20;
const FRAMES_PER_ERROR = 4;
/** How far below an error its first user frame may be, not counting library frames. */
const FRAME_DISTANCE = 4;
const MESSAGE_HEAD_LINES = 3;
/** A changed line of a diff, or a line of pytest's summary above it. */
const DIFF_LINE = /^\s*[-+?](?![-+]{2})| != |^\s*(?:Left|Right) contains /;
/** The progress mark of the test that the previous stop was in. */
const EARLIER_FAILURE = /^[FE][sxXFE]*(?:\n|$)/;
/** The source that Jest prints under each `console.error`. */
const CODE_FRAME = /(?:^ {4}[ >] *\d+ \|.*\n){1,3} +\| +\^+\n(?: +\d+ \|.*\n){0,3}/gm;

function fitsIn(text: string, { bytes, lines }: Budget): boolean {
  return Buffer.byteLength(text) <= bytes && text.replace(/\n$/, '').split('\n').length <= lines;
}

/**
 * A text that fits is returned as it is. Otherwise library frames and noise go first. The error lines stay, each
 * with its nearest user frames, and the rest of the budget goes to the end. A line with `…` marks each gap.
 */
export function digestOutput(text: string, budget: Budget): string {
  if (fitsIn(text, budget)) return text;
  const choice = new Choice(text, budget);
  choice.takeErrors();
  choice.takeEnd();
  return choice.join() + (text.endsWith('\n') ? '\n' : '');
}

/** The same for an exception's message, of which the start and the changed lines of a diff matter too. */
export function digestMessage(message: string, budget: Budget): string {
  const text = foldCommonStart(message);
  if (fitsIn(text, budget)) return text;
  const choice = new Choice(text, budget);
  const all = [...choice.lines.keys()];
  const changed = all.filter((at) => DIFF_LINE.test(choice.lines[at] ?? ''));
  for (const at of [...all.slice(0, MESSAGE_HEAD_LINES), ...changed]) choice.take(at, ERROR_SHARE);
  choice.takeErrors();
  choice.takeEnd();
  return choice.join();
}

/** Without a test runner's banner, its progress, the lines of passing tests, and its own frames in a stack. */
export function withoutRunnerNoise(text: string): string {
  const lines = text.replace(EARLIER_FAILURE, '').replace(CODE_FRAME, '').split('\n');
  const kinds = kindsOf(lines);
  const kept = lines.filter((line, at) => !isRunnerNoise(line) && kinds[at] !== 'library');
  const joined = kept
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+/, '');
  return joined.trim() === '' ? '' : joined.replace(/\n\n$/, '\n');
}

/** The start and the end of a long line, since either may be the part that matters. */
export function abridge(line: string, chars: number): string {
  if (line.length <= chars) return line;
  const half = Math.max(Math.floor(chars / 2) - 12, 0);
  const head = line.slice(0, half).replace(/[\uD800-\uDBFF]$/, '');
  const tail = line.slice(line.length - half).replace(/^[\uDC00-\uDFFF]/, '');
  return `${head} …(${line.length - head.length - tail.length} chars)… ${tail}`;
}

/** The lines that have been chosen so far, and what is left of the budget. */
class Choice {
  readonly lines: string[];
  readonly #kinds: LineKind[];
  readonly #chosen = new Map<number, string>();
  readonly #spent = { bytes: 0, lines: 0 };

  constructor(
    text: string,
    private readonly budget: Budget,
  ) {
    this.lines = text.replace(/\n$/, '').split('\n');
    this.#kinds = kindsOf(this.lines);
  }

  /** Returns false if the line would bring what is spent above that share of the budget. */
  take(at: number, share = 1): boolean {
    if (this.#chosen.has(at)) return true;
    const opensGap = this.#chosen.size > 0 && !this.#chosen.has(at - 1) && !this.#chosen.has(at + 1);
    const room = this.budget.bytes * share - this.#spent.bytes - (opensGap ? GAP_BYTES : 0);
    const whole = this.lines[at] ?? '';
    // The last line may have what nothing else has claimed. A character takes up to three bytes.
    const width = at === this.lines.length - 1 ? Math.max(room / 2, LINE_CHARS) : LINE_CHARS;
    const line = [width, room / 3]
      .map((chars) => abridge(whole, Math.max(chars, 60)))
      .find((each) => Buffer.byteLength(each) < room);
    if (line === undefined || this.#spent.lines + 1 > this.budget.lines * share) return false;
    this.#chosen.set(at, line);
    this.#spent.bytes += Buffer.byteLength(line) + 1 + (opensGap ? GAP_BYTES : 0);
    this.#spent.lines++;
    return true;
  }

  takeErrors(): void {
    const sites = this.#distinctErrors().map((at) => ({ at, frames: this.#framesOf(at) }));
    const taken = sites.filter(({ at, frames }) => {
      // An error's innermost frame is its place. In Go, that takes two lines.
      const fits = this.take(at, ERROR_SHARE);
      if (fits) for (const frame of frames.slice(0, 2)) this.take(frame, ERROR_SHARE);
      return fits;
    });
    for (const frame of taken.flatMap(({ frames }) => frames)) this.take(frame, ERROR_SHARE);
  }

  takeEnd(): void {
    const isWorthless = (at: number): boolean => this.#kinds[at] === 'library' || this.#kinds[at] === 'noise';
    const all = [...this.lines.keys()].reverse();
    const worthy = all.filter((at) => !isWorthless(at) && this.lines[at]?.trim() !== '');
    for (const at of worthy.length > 0 ? worthy : all) if (!this.take(at)) return;
  }

  /** What comes before the first chosen line has no mark: the caller says that the text was cut. */
  join(): string {
    const chosen = [...this.#chosen].sort(([a], [b]) => a - b);
    return chosen
      .flatMap(([at, line], position) => {
        const next = chosen[position + 1]?.[0] ?? this.lines.length;
        const skipped = this.lines.slice(at + 1, next).filter((each) => each.trim() !== '').length;
        return skipped > 0 ? [line, `… ${plural(skipped, 'line')}`] : [line];
      })
      .join('\n');
  }

  /**
   * Lines that differ only in numbers count once, unless a stack follows. The last comes first, since it may be
   * what ended the program. The others follow from the start, since a later error may only be an effect.
   */
  #distinctErrors(): number[] {
    const seen = new Set<string>();
    const errors = [...this.lines.keys()].filter((at) => {
      if (this.#kinds[at] !== 'error') return false;
      const [frame = -1] = this.#framesOf(at);
      const shape = `${this.lines[at]?.replace(/0x[\da-f]+|\d+/g, '') ?? ''} ${this.lines[frame] ?? ''}`;
      return !seen.has(shape) && seen.add(shape);
    });
    return [...errors.slice(-1), ...errors.slice(0, -1)];
  }

  /** The user frames of an error, innermost first: below it, or above it as in Python. */
  #framesOf(error: number): number[] {
    const walk = (step: number, distance: number): number[] => {
      const frames: number[] = [];
      let patience = distance;
      for (let at = error + step; frames.length < FRAMES_PER_ERROR; at += step) {
        const kind = this.#kinds[at];
        if (kind === 'frame') frames.push(at);
        else if (kind === undefined || kind === 'error') break;
        else if (kind === 'plain' && (frames.length > 0 || patience-- === 0)) break;
      }
      return frames;
    };
    const above = walk(-1, 0);
    const isTraceback = above.some((at) => /^\s*File "/.test(this.lines[at] ?? ''));
    return isTraceback ? above : walk(1, FRAME_DISTANCE);
  }
}
