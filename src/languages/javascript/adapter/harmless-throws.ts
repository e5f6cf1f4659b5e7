import type { Debugger, Runtime } from 'node:inspector';
import { ignore } from '../../../support/async.js';
import { isDependency } from './agent/contract.js';
import type { Cdp } from './cdp.js';
import type { Script, Scripts, ScriptText } from './script.js';
import { keyOf } from './shared-breakpoints.js';
import type { Range } from './syntax.js';

/** Looking costs a parse of the script, which one throw does not repay. */
const REPEATS = 2;

/**
 * Packages test a value's type by calling a method on it and catching the error, thousands of times in one test suite.
 * V8 does not pause for a caught throw in a function that is blackboxed, so such a function is, once it is seen.
 */
export class HarmlessThrows {
  readonly #counts = new Map<string, number>();
  readonly #blackboxed = new Map<Script, Range[]>();

  constructor(
    private readonly cdp: Cdp,
    private readonly scripts: Scripts,
  ) {}

  async notice([frame]: Debugger.CallFrame[], thrown: Runtime.RemoteObject): Promise<void> {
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
    const dropped = handlers.some(({ discards }) => discards);
    const hasOwnErrors = /\bthrow\b/.test(text.source.slice(within.start, within.end));
    // A plain object is a signal to the package's own code, and no failure.
    const isSignal = thrown.className === 'Object';
    if (!isSignal && (!dropped || hasOwnErrors)) return;
    this.#blackbox(script, text, within);
    // V8 pauses all the same where it has inlined the function. It inlines none that it has prepared for breakpoints.
    await script.stopsFrom(location).catch(ignore);
  }

  /** Every throw is wanted from now on. */
  forget(): void {
    for (const { id } of this.#blackboxed.keys())
      this.cdp.post('Debugger.setBlackboxedRanges', { scriptId: id, positions: [] });
    this.#blackboxed.clear();
    this.#counts.clear();
  }

  #blackbox(script: Script, text: ScriptText, within: Range): void {
    // V8 wants both ends of a function to lie inside its range, and ranges that do not touch.
    const added = { start: within.start - 1, end: within.end + 1 };
    const others: Range[] = [];
    for (const range of this.#blackboxed.get(script) ?? []) {
      if (range.end < added.start || added.end < range.start) {
        others.push(range);
      } else {
        added.start = Math.min(added.start, range.start);
        added.end = Math.max(added.end, range.end);
      }
    }
    const ranges = [...others, added].sort((a, b) => a.start - b.start);
    this.#blackboxed.set(script, ranges);
    const positions = ranges.flatMap(({ start, end }) => [text.position(start), text.position(end)]);
    this.cdp.post('Debugger.setBlackboxedRanges', { scriptId: script.id, positions });
  }
}
