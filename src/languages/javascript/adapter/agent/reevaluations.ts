import { topPosition } from './call-sites.js';

/** Later engines remember a condition's answer. */
const ENGINE_REEVALUATES = Number.parseInt(process.versions.v8) < 13;

/** Tells a real pass at a breakpoint from V8 evaluating its condition again, further on in the statement. */
export class Reevaluations {
  /** The breakpoints at which the program has been seen to stand. */
  readonly #confirmed = new Set<string>();

  /** `breakpoint` is its position as `SCRIPT:LINE:COLUMN`, counted from 0. */
  isRepeat(breakpoint: string): boolean {
    if (!ENGINE_REEVALUATES) return false;
    const top = topPosition();
    const there = top !== undefined && breakpoint.endsWith(`:${top.line - 1}:${top.column - 1}`);
    // Should a script's positions never agree, each pass still counts.
    if (there) this.#confirmed.add(breakpoint);
    return !there && this.#confirmed.has(breakpoint);
  }
}
