import { callers, type Caller } from './call-sites.js';

/** What stands beneath an async function that goes on after an `await`, if anything does. */
const RESUMERS = /^(processTicksAndRejections|runNextTicks)@/;

interface Calls {
  /** The depths of the stack at which one is running. */
  running: Set<number>;
  /** How many have begun and not returned. */
  unfinished: number;
}

/**
 * V8 has no position for a function's entry, only for its first statement. Where that is in a loop, this tells a new
 * call from the loop's next turn. The methods that return false are conditions that do not pause.
 */
export class FunctionEntries {
  readonly #functions = new Map<string, Calls>();

  isNew(id: string, async: boolean): boolean {
    const calls = this.#functions.get(id) ?? { running: new Set(), unfinished: 0 };
    this.#functions.set(id, calls);
    const stack = onStack();
    const resumed = async && calls.unfinished > 0 && RESUMERS.test(stack[1]?.key ?? 'runNextTicks@');
    if (resumed || calls.running.has(stack.length)) return false;
    calls.running.add(stack.length);
    calls.unfinished++;
    return true;
  }

  awaits(id: string): false {
    this.#functions.get(id)?.running.delete(onStack().length);
    return false;
  }

  returns(id: string): false {
    const calls = this.#functions.get(id);
    if (calls) calls.unfinished--;
    return this.awaits(id);
  }

  /** An exception ends all frames but this many. */
  unwound(survivors: number): void {
    for (const { running } of this.#functions.values()) {
      for (const depth of running) if (depth > survivors) running.delete(depth);
    }
  }
}

function onStack(): Caller[] {
  return callers().filter(({ awaiting }) => !awaiting);
}
