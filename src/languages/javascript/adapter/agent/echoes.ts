import { callers } from './call-sites.js';

/** Later engines remember a condition's answer. */
const ENGINE_ECHOES = Number.parseInt(process.versions.v8) < 13;

/** Tells a real pass at a breakpoint from V8 evaluating its condition again, further on in the statement. */
export class Echoes {
  readonly #spots = new Map<string, { position: string; confirmed: boolean }>();

  expect(spot: string, line: number, column: number): void {
    this.#spots.set(spot, { position: `${line + 1}:${column + 1}`, confirmed: false });
  }

  isEcho(spot: string): boolean {
    const known = ENGINE_ECHOES ? this.#spots.get(spot) : undefined;
    if (!known) return false;
    const there = callers(4)[0]?.position === known.position;
    // Should a script's positions never agree, each pass still counts.
    known.confirmed ||= there;
    return known.confirmed && !there;
  }
}
