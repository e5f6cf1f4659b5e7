import type { Debugger } from 'node:inspector';
import type { Cdp } from './cdp.js';

interface Spot {
  location: Debugger.Location;
  conditions: Map<object, string>;
  breakpointId?: string;
}

export function keyOf({ scriptId, lineNumber, columnNumber = 0 }: Debugger.Location): string {
  return `${scriptId}:${lineNumber}:${columnNumber}`;
}

/** V8 allows one breakpoint at a location, so all who want that location share it. */
export class Spots {
  readonly #spots = new Map<string, Spot>();

  constructor(private readonly cdp: Cdp) {}

  /** Answers with where V8 put it: there or at the next code, if there is any. */
  async add(
    owner: object,
    location: Debugger.Location,
    condition: string,
  ): Promise<Debugger.Location | undefined> {
    const spot = this.#spots.get(keyOf(location)) ?? { location, conditions: new Map<object, string>() };
    this.#spots.set(keyOf(location), spot);
    const earlier = spot.conditions.get(owner);
    spot.conditions.set(owner, earlier ? `${earlier}, ${condition}` : condition);
    return this.#apply(spot);
  }

  async remove(owner: object, only?: Debugger.Location): Promise<void> {
    const spots = only ? [this.#spots.get(keyOf(only))] : [...this.#spots.values()];
    await Promise.all(spots.flatMap((spot) => (spot?.conditions.delete(owner) ? [this.#apply(spot)] : [])));
  }

  async #apply(spot: Spot): Promise<Debugger.Location | undefined> {
    const { location, conditions, breakpointId } = spot;
    if (breakpointId) this.cdp.post('Debugger.removeBreakpoint', { breakpointId });
    spot.breakpointId = undefined;
    if (conditions.size === 0) {
      this.#spots.delete(keyOf(location));
      return undefined;
    }
    try {
      const condition = `[${[...conditions.values()].join()}].includes(true)`;
      const set = await this.cdp.request<Debugger.SetBreakpointReturnType>('Debugger.setBreakpoint', {
        location,
        condition,
      });
      spot.breakpointId = set.breakpointId;
      return set.actualLocation;
    } catch {
      return undefined;
    }
  }
}
