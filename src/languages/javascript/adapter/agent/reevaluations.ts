import { callers } from './call-sites.js';

/** Later engines remember a condition's answer. */
const ENGINE_REEVALUATES = Number.parseInt(process.versions.v8) < 13;

/** Tells a real pass at a breakpoint from V8 evaluating its condition again, further on in the statement. */
export class Reevaluations {
  readonly #byLocation = new Map<string, { line: number; column: number; confirmed: boolean }>();

  expect(breakpoint: string, line: number, column: number): void {
    this.#byLocation.set(breakpoint, { line: line + 1, column: column + 1, confirmed: false });
  }

  isRepeat(breakpoint: string): boolean {
    const known = ENGINE_REEVALUATES ? this.#byLocation.get(breakpoint) : undefined;
    if (!known) return false;
    const [top] = callers(4);
    const there = top?.line === known.line && top.column === known.column;
    // Should a script's positions never agree, each pass still counts.
    known.confirmed ||= there;
    return known.confirmed && !there;
  }
}
