import path from 'node:path';
import type { DriverFrame } from '../../languages/driver.js';
import { badInput, isKind, messageOf } from '../../protocol/errors.js';
import type { Motion, ResumeRequest } from '../../protocol/messages.js';
import { plural } from '../../support/text.js';
import type { StoppedThread } from './stopped-thread.js';

const UNTIL_BOUND = 1000;
const PATH_ENDS = 10;

export function isStep(motion: Motion): boolean {
  return motion !== 'continue' && motion !== 'reverse';
}

/** What to do after one motion: go on, or report the stop, with a note if the goal was not reached. */
export type StepResult = { done: false } | { done: true; reached?: boolean; note?: string };

/** One `resume` request: a motion, repeated `count` times or until an expression is true. */
export class ResumePlan {
  readonly motion: Motion;
  readonly #bound: number;
  readonly #visited: string[] = [];
  #motions = 0;
  #file: string | undefined;
  /** The `until` expression's error, for as long as it has never had a value. */
  #error: unknown;
  #everEvaluated = false;

  constructor(
    readonly request: ResumeRequest,
    private readonly startDepth = 0,
  ) {
    this.motion = request.motion;
    this.#bound = request.count ?? (request.until === undefined ? 1 : UNTIL_BOUND);
  }

  /** Refuses an `until` that can never be true, before the program moves. */
  async check(from: StoppedThread): Promise<void> {
    const frame = await from.top();
    this.#file = frame?.file;
    if (this.request.until === undefined || !frame) return;
    await this.#test(this.request.until, from, frame);
    if (isKind(this.#error, 'syntax')) {
      throw badInput(
        `step_until is not a valid expression: ${this.#error.message}. The program has not moved; fix it.`,
      );
    }
  }

  /** One motion has ended at `stopped`. */
  async arrive(stopped: StoppedThread): Promise<StepResult> {
    this.#motions++;
    if (this.#bound === 1 && this.request.until === undefined) return { done: true };
    const { frames, depth } = await stopped.stack();
    const [frame] = frames;
    const { until } = this.request;
    if (frame) this.#visit(frame);
    if (until === undefined || !frame) return { done: this.#motions >= this.#bound };

    const outcome = await this.#test(until, stopped, frame);
    if (outcome === true) return { done: true, reached: true };
    const summary = this.#everEvaluated ? 'was never true' : `always failed (${messageOf(this.#error)})`;
    if (outcome === undefined && isStep(this.motion) && depth < this.startDepth) {
      return { done: true, note: `The function returned, and ${until} ${summary} in it.` };
    }
    if (this.#motions < this.#bound) return { done: false };
    return {
      done: true,
      note: `${until} ${summary} in ${plural(this.#motions, 'step')}. Repeat, or raise count.`,
    };
  }

  /** Said when something else stopped the program first. */
  get unfinished(): string | undefined {
    const { runTo, until } = this.request;
    if (runTo) return `It stopped here before reaching ${path.basename(runTo.file)}:${runTo.line}.`;
    if (until !== undefined) return `It stopped here before ${until} was true.`;
    return this.#bound > 1 ? `It stopped here after ${this.#motions} of ${this.#bound} repeats.` : undefined;
  }

  /** `12 steps: 4 (5 6)×5 7`. */
  get path(): string | undefined {
    if (this.#visited.length < 2 || !isStep(this.motion)) return undefined;
    const parts = foldLoops(this.#visited);
    const brief =
      parts.length > 2 * PATH_ENDS ? [...parts.slice(0, PATH_ENDS), '…', ...parts.slice(-PATH_ENDS)] : parts;
    return `${plural(this.#motions, 'step')}, lines ${brief.join(' ')}`;
  }

  #visit({ file, line }: DriverFrame): void {
    this.#visited.push(file === this.#file ? String(line) : `${path.basename(file ?? '?')}:${line ?? '?'}`);
  }

  /** Undefined when it cannot be evaluated here, as a variable may not exist yet. */
  async #test(until: string, stopped: StoppedThread, frame: DriverFrame): Promise<boolean | undefined> {
    try {
      const truth = await stopped.connection.driver.test(until, frame);
      this.#everEvaluated = true;
      return truth;
    } catch (error) {
      if (isKind(error, 'died', 'timeout')) throw error;
      this.#error = error;
      return undefined;
    }
  }
}

function foldLoops(lines: string[]): string[] {
  const parts: string[] = [];
  for (let at = 0; at < lines.length;) {
    let best = { period: 1, turns: 1 };
    for (let period = 1; period <= 12; period++) {
      let matched = 0;
      while (at + period + matched < lines.length && lines[at + matched] === lines[at + period + matched])
        matched++;
      const turns = 1 + Math.floor(matched / period);
      if (turns > 1 && turns * period > best.turns * best.period) best = { period, turns };
    }
    const body = lines.slice(at, at + best.period).join(' ');
    parts.push(best.turns > 1 ? `(${body})×${best.turns}` : body);
    at += best.period * best.turns;
  }
  return parts;
}
