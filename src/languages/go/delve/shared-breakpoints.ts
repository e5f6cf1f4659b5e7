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

/** One goroutine at a breakpoint, with what Delve read there. */
export interface Pass {
  goroutine: number;
  /** By expression. */
  values: Map<string, Value>;
  /** With the results. */
  arguments: Value[];
  stack: StackFrame[];
}

export type StopDecision = Omit<DriverStop, 'thread'> | undefined;

/** Something to do at some addresses. */
export interface BreakpointHandler {
  addresses: number[];
  expressions?: string[];
  wantsArguments?: boolean;
  /** How many frames `stack` must have. */
  frames?: number;
  /** Answers with a stop, or with nothing to run on. */
  onPass(pass: Pass): StopDecision | Promise<StopDecision>;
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

function captureFor(handlers: BreakpointHandler[]): Capture {
  const wantsArguments = handlers.some((handler) => handler.wantsArguments);
  const expressions = handlers.flatMap((handler) => handler.expressions ?? []);
  return {
    variables: [...new Set(wantsArguments ? [INTERFACE_IN_MEMORY, ...expressions] : expressions)],
    stacktrace: Math.max(...handlers.map((handler) => handler.frames ?? 0)),
    LoadArgs: wantsArguments ? ONE_LINE : null,
  };
}

/** Delve allows one breakpoint per address. This shares each among all the handlers that want it. */
export class SharedBreakpoints {
  readonly #groups = new Map<string, BreakpointHandler[]>();
  readonly #placed = new Map<number, { id: number; capture: Capture }>();
  readonly #removed = new Set<number>();
  #byAddress = new Map<number, BreakpointHandler[]>();

  constructor(private readonly client: DelveClient) {}

  /** Undefined for a breakpoint that is not ours. */
  at({ breakPoint }: Thread): BreakpointHandler[] | undefined {
    if (!breakPoint || this.#placed.get(breakPoint.addr)?.id !== breakPoint.id) return undefined;
    return this.on(breakPoint.addr);
  }

  on(address: number): BreakpointHandler[] {
    return this.#byAddress.get(address) ?? [];
  }

  /** One goroutine's pass may remove a breakpoint that another has reached in the same stop. */
  wasOurs(id: number): boolean {
    return this.#removed.has(id);
  }

  /** The program must be stopped. */
  replace(group: string, handlers: BreakpointHandler[]): Promise<void> {
    this.#groups.set(group, handlers);
    return this.#apply();
  }

  clear(): Promise<void> {
    this.#groups.clear();
    return this.#apply();
  }

  async #apply(): Promise<void> {
    this.#byAddress = new Map();
    for (const handler of [...this.#groups.values()].flat()) {
      for (const address of new Set(handler.addresses)) {
        this.#byAddress.set(address, [...(this.#byAddress.get(address) ?? []), handler]);
      }
    }
    const addresses = new Set([...this.#placed.keys(), ...this.#byAddress.keys()]);
    const results = await Promise.allSettled([...addresses].map((address) => this.#update(address)));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  }

  async #update(addr: number): Promise<void> {
    const handlers = this.#byAddress.get(addr);
    const placed = this.#placed.get(addr);
    const capture = handlers && captureFor(handlers);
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
