import type { Debugger, Runtime } from 'node:inspector';
import { isDependency } from './agent/contract.js';
import type { Cdp } from './cdp.js';
import type { Script, Scripts, ScriptText } from './script.js';
import { keyOf } from './shared-breakpoints.js';
import type { Range } from './syntax.js';

/** Looking costs a parse of the script, which one throw does not repay. */
const REPEATS = 2;
const MAX_INLINED = 5;

/**
 * Packages test a value's type by calling a method on it and catching the error, thousands of times in one test suite.
 * V8 does not pause for a caught throw in a function that is blackboxed, so such a function is, once it is seen.
 */
export class HarmlessThrows {
  readonly #counts = new Map<string, number>();
  readonly #functions = new Set<string>();
  readonly #blackboxed = new Map<Script, Range[]>();

  constructor(
    private readonly cdp: Cdp,
    private readonly scripts: Scripts,
  ) {}

  async notice(frames: Debugger.CallFrame[], thrown: Runtime.RemoteObject): Promise<void> {
    // V8 pauses all the same where it has inlined the function into a caller that is not blackboxed.
    const depth = frames.slice(0, MAX_INLINED).findIndex((frame) => !this.#functions.has(functionOf(frame)));
    const frame = frames[depth];
    const script = frame && this.scripts.get(frame.location.scriptId);
    if (!frame || !script || !isDependency(script.url)) return;
    const { location } = frame;
    const count = (this.#counts.get(keyOf(location)) ?? 0) + 1;
    this.#counts.set(keyOf(location), count);
    if (count !== REPEATS) return;
    const [text, within, handlers] = await Promise.all([
      script.text(),
      script.functionAt(location),
      script.handlersAround(location),
    ]);
    if (!within) return;
    const dropped = depth > 0 || handlers.some(({ discards }) => discards);
    const hasOwnErrors = /\bthrow\b/.test(text.source.slice(within.start, within.end));
    // A plain object is a signal to the package's own code, and no failure.
    const isSignal = depth === 0 && thrown.className === 'Object';
    if (!isSignal && (!dropped || hasOwnErrors)) return;
    this.#functions.add(functionOf(frame));
    this.#blackbox(script, text, within);
  }

  /** Every throw is wanted from now on. */
  forget(): void {
    for (const { id } of this.#blackboxed.keys())
      this.cdp.post('Debugger.setBlackboxedRanges', { scriptId: id, positions: [] });
    this.#blackboxed.clear();
    this.#functions.clear();
    this.#counts.clear();
  }

  #blackbox(script: Script, text: ScriptText, within: Range): void {
    // V8 wants both ends of a function to lie inside its range, and ranges that do not touch.
    const added = { start: within.start - 1, end: within.end + 1 };
    const others = (this.#blackboxed.get(script) ?? []).filter(
      ({ start, end }) => end < added.start || added.end < start,
    );
    const ranges = [...others, added].sort((a, b) => a.start - b.start);
    this.#blackboxed.set(script, ranges);
    const positions = ranges.flatMap(({ start, end }) => [text.position(start), text.position(end)]);
    this.cdp.post('Debugger.setBlackboxedRanges', { scriptId: script.id, positions });
  }
}

function functionOf({ functionLocation, location }: Debugger.CallFrame): string {
  return keyOf(functionLocation ?? location);
}
