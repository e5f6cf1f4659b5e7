import { promiseHooks } from 'node:v8';
import type { ProbeEvent } from '../../../../protocol/breakpoints.js';
import { callers } from './call-sites.js';
import type { LiveProbe, RawCaller } from './contract.js';
import type { HiddenReader } from './members.js';
import type { Outbox } from './outbox.js';
import type { Previews } from './previews.js';

interface Call {
  totals: ProbeEvent;
  hit: number;
}

interface SyncCall extends Call {
  /** How many traced frames the stack holds, this one included. */
  level: number;
  /** The last exception thrown while it was on the stack. */
  threw?: string;
  /** It has reached a return whose value V8 does not show. */
  returnsUnseen?: boolean;
}

const MAX_PROBES_ON_A_FUNCTION = 16;

/** Pairs each traced call with its end: a return, an exception that took its frame, or its promise's outcome. */
export class Tracer {
  readonly #functions = new Set<string>();
  readonly #stack: SyncCall[] = [];
  readonly #promised = new WeakMap<object, Call[]>();
  readonly #settling = new Set<object>();
  #newestPromise: object | undefined;
  #unhook: (() => void) | undefined;

  constructor(
    private readonly outbox: Outbox,
    private readonly previews: Previews,
    private readonly hidden: HiddenReader,
  ) {}

  /** Watching adds no handler to a promise, so an unhandled rejection stays one. */
  watchPromises(): void {
    this.#unhook ??= promiseHooks.createHook({
      init: (promise) => {
        this.#newestPromise = promise;
      },
      settled: (promise) => this.#promised.has(promise) && this.#settling.add(promise),
      before: () => this.#collectSettled(),
    }) as () => void;
  }

  /** Says how many traced calls are around this one, and where it came from. */
  enter(
    totals: ProbeEvent,
    ends: NonNullable<LiveProbe['trace']>['ends'],
  ): { depth: number; calledFrom?: RawCaller } {
    const frames = callers();
    this.#functions.add(frames[0]?.key ?? '');
    const traced = frames.filter(({ key }) => this.#functions.has(key));
    const level = traced.filter(({ awaiting }) => !awaiting).length;
    const call = { totals, hit: totals.hits };
    // Another probe on the same function may have just entered at this level; any other call there is over.
    const hasLeft = (open: SyncCall): boolean => open.threw !== undefined || open.returnsUnseen === true;
    const again = this.#stack
      .slice(-MAX_PROBES_ON_A_FUNCTION)
      .some((open) => open.level === level && open.totals === totals);
    this.#unwind((open) => open.level > level || (open.level === level && (again || hasLeft(open))));
    if (ends === 'return') this.#stack.push({ ...call, level });
    // An async function makes its promise just before its first statement.
    const promise = ends === 'promise' ? this.#newestPromise : undefined;
    if (promise) this.#promised.set(promise, [...(this.#promised.get(promise) ?? []), call]);
    const [, from] = frames;
    const calledFrom =
      from && !from.awaiting
        ? { name: from.name, url: from.url, line: from.line, column: from.column }
        : undefined;
    return { depth: traced.length - 1, calledFrom };
  }

  /** At a return: whether its value is wanted. Only a pause can read it. */
  returning(): boolean {
    const level = this.sweep();
    if (this.#stack.at(-1)?.level !== level) return false;
    if (this.outbox.pauseFor({ kind: 'traced return' })) return true;
    this.#endInnermost('<not readable inside evaluate>');
    return false;
  }

  returningUnseen(): false {
    const level = this.sweep();
    for (const open of this.#stack.slice(-MAX_PROBES_ON_A_FUNCTION)) {
      if (open.level === level) Object.assign(open, { returnsUnseen: true, threw: undefined });
    }
    return false;
  }

  returned(value: unknown): void {
    this.#endInnermost(this.previews.line(value));
  }

  #endInnermost(returned: string): void {
    const level = this.#stack.at(-1)?.level;
    for (let open = this.#stack.at(-1); open && open.level === level; open = this.#stack.at(-1)) {
      this.#stack.pop();
      this.#end(open, { returned });
    }
  }

  thrown(error: unknown): void {
    if (this.#stack.length === 0) return;
    this.sweep();
    const threw = this.previews.thrown(error);
    for (const open of this.#stack) open.threw = threw;
  }

  /** Reports the calls that have ended unseen, and returns the present level. */
  sweep(): number {
    this.#collectSettled();
    if (this.#stack.length === 0) return 0;
    const level = callers().filter(({ key, awaiting }) => !awaiting && this.#functions.has(key)).length;
    this.#unwind((open) => open.level > level);
    return level;
  }

  close(): void {
    this.#unhook?.();
  }

  #unwind(isOver: (open: SyncCall) => boolean): void {
    for (let open = this.#stack.at(-1); open && isOver(open); open = this.#stack.at(-1)) {
      this.#stack.pop();
      const returned = open.returnsUnseen && open.threw === undefined;
      this.#end(
        open,
        returned ? { returned: '<not readable past a finally>' } : { threw: open.threw ?? 'an exception' },
      );
    }
  }

  #collectSettled(): void {
    for (const promise of this.#settling) {
      const [state, result] = this.hidden(promise);
      // One that was resolved with another promise is still pending, and settles again later.
      if (state?.value === 'pending') continue;
      const outcome =
        state?.value === 'rejected'
          ? { threw: this.previews.thrown(result?.value) }
          : { returned: this.previews.line(result?.value) };
      for (const call of this.#promised.get(promise) ?? []) this.#end(call, outcome);
      this.#promised.delete(promise);
    }
    this.#settling.clear();
  }

  #end({ totals, hit }: Call, outcome: { returned: string } | { threw: string }): void {
    this.outbox.event({ ...totals, result: { hit, ...outcome } });
  }
}
