import type { DriverStop } from '../../driver.js';
import {
  INTERFACE_IN_MEMORY,
  ONE_LINE,
  type Capture,
  type StackFrame,
  type Thread,
  type Value,
} from './api.js';
import type { DelveClient } from './client.js';

/** One goroutine at a trap, with what Delve read there. */
export interface Pass {
  goroutine: number;
  /** By expression. */
  values: Map<string, Value>;
  /** With the results. */
  arguments: Value[];
  stack: StackFrame[];
}

export type Verdict = Omit<DriverStop, 'thread'> | undefined;

/** Something to do at some addresses. */
export interface Trap {
  addresses: number[];
  expressions?: string[];
  wantsArguments?: boolean;
  /** How many frames `stack` must have. */
  frames?: number;
  /** Answers with a stop, or with nothing to run on. */
  onPass(pass: Pass): Verdict | Promise<Verdict>;
}

export function passOf({ goroutineID, breakPoint, breakPointInfo }: Thread): Pass {
  const values = (breakPointInfo?.variables ?? []).map(
    (value, index) => [breakPoint?.variables?.[index] ?? '', value] as const,
  );
  return {
    goroutine: goroutineID,
    values: new Map(values),
    arguments: breakPointInfo?.arguments ?? [],
    stack: breakPointInfo?.stacktrace ?? [],
  };
}

function captureFor(traps: Trap[]): Capture {
  const wantsArguments = traps.some((trap) => trap.wantsArguments);
  const expressions = traps.flatMap((trap) => trap.expressions ?? []);
  return {
    variables: [...new Set(wantsArguments ? [INTERFACE_IN_MEMORY, ...expressions] : expressions)],
    stacktrace: Math.max(...traps.map((trap) => trap.frames ?? 0)),
    LoadArgs: wantsArguments ? ONE_LINE : null,
  };
}

/** Delve allows one breakpoint per address. This shares each among all the traps that want it. */
export class Traps {
  readonly #groups = new Map<string, Trap[]>();
  readonly #placed = new Map<number, { id: number; capture: Capture }>();
  readonly #removed = new Set<number>();
  #byAddress = new Map<number, Trap[]>();

  constructor(private readonly client: DelveClient) {}

  /** Undefined for a breakpoint that is not ours. */
  at({ breakPoint }: Thread): Trap[] | undefined {
    if (!breakPoint || this.#placed.get(breakPoint.addr)?.id !== breakPoint.id) return undefined;
    return this.on(breakPoint.addr);
  }

  on(address: number): Trap[] {
    return this.#byAddress.get(address) ?? [];
  }

  /** One goroutine's pass may remove a breakpoint that another has reached in the same stop. */
  wasOurs(id: number): boolean {
    return this.#removed.has(id);
  }

  /** The program must be stopped. */
  replace(group: string, traps: Trap[]): Promise<void> {
    this.#groups.set(group, traps);
    return this.#apply();
  }

  clear(): Promise<void> {
    this.#groups.clear();
    return this.#apply();
  }

  async #apply(): Promise<void> {
    this.#byAddress = new Map();
    for (const trap of [...this.#groups.values()].flat()) {
      for (const address of new Set(trap.addresses)) {
        this.#byAddress.set(address, [...(this.#byAddress.get(address) ?? []), trap]);
      }
    }
    const addresses = new Set([...this.#placed.keys(), ...this.#byAddress.keys()]);
    const results = await Promise.allSettled([...addresses].map((address) => this.#update(address)));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  }

  async #update(addr: number): Promise<void> {
    const traps = this.#byAddress.get(addr);
    const placed = this.#placed.get(addr);
    const capture = traps && captureFor(traps);
    if (JSON.stringify(capture) === JSON.stringify(placed?.capture)) return;
    if (placed) {
      this.#placed.delete(addr);
      this.#removed.add(placed.id);
      await this.client.request('ClearBreakpoint', { Id: placed.id });
    }
    if (capture) {
      const { Breakpoint } = await this.client.request('CreateBreakpoint', {
        Breakpoint: { addr, ...capture },
      });
      this.#placed.set(addr, { id: Breakpoint.id, capture });
    }
  }
}
