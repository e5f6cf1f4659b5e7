import type { Debugger } from 'node:inspector';
import { ignore } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import type { Cdp } from './cdp.js';
import type { Scripts } from './script.js';

interface Spot {
  location: Debugger.Location;
  conditions: Map<object, string>;
  breakpointId?: string;
  /** The condition of a spot on a `throw`, which V8 is not given. */
  withheld?: string;
}

export function keyOf({ scriptId, lineNumber, columnNumber = 0 }: Debugger.Location): string {
  return `${scriptId}:${lineNumber}:${columnNumber}`;
}

/**
 * V8 allows one breakpoint at a location, so all who want that location share it.
 *
 * When a statement throws, V8 evaluates its breakpoint's condition once more, and hides the exception if that is
 * false. The agent tells such an echo from a pass by its position. A `throw` has only one position, so there
 * V8 always pauses, and the condition is evaluated from here.
 */
export class Spots {
  readonly #spots = new Map<string, Spot>();

  constructor(
    private readonly cdp: Cdp,
    private readonly agent: AgentLink,
    private readonly scripts: Scripts,
  ) {}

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
    return this.#apply(spot).catch(ignore);
  }

  async remove(owner: object, only?: Debugger.Location): Promise<void> {
    const spots = only ? [this.#spots.get(keyOf(only))] : [...this.#spots.values()];
    await Promise.all(
      spots.flatMap((spot) => (spot?.conditions.delete(owner) ? [this.#apply(spot).catch(ignore)] : [])),
    );
  }

  /** Evaluates the conditions that V8 was not given, for the breakpoints of this pause. */
  async runWithheld({ hitBreakpoints = [], callFrames: [top] }: Debugger.PausedEventDataType): Promise<void> {
    for (const { breakpointId = '', withheld } of hitBreakpoints.length > 0 ? this.#spots.values() : []) {
      if (!withheld || !top || !hitBreakpoints.includes(breakpointId)) continue;
      await this.cdp.request('Debugger.evaluateOnCallFrame', {
        callFrameId: top.callFrameId,
        expression: withheld,
        silent: true,
      });
    }
  }

  async #apply(spot: Spot): Promise<Debugger.Location | undefined> {
    const key = keyOf(spot.location);
    if (spot.conditions.size === 0) {
      this.#clear(spot);
      this.#spots.delete(key);
      return undefined;
    }
    const condition = `[${[...spot.conditions.values()].join()}].includes(true)`;
    const actual = await this.#set(spot, `${this.agent.name}.echoes.isEcho('${key}') || ${condition}`);
    this.agent.tell(`echoes.expect('${key}', ${actual.lineNumber}, ${actual.columnNumber ?? 0})`);
    const text = await this.scripts.get(actual.scriptId)?.text();
    spot.withheld = text?.hasWordAt(actual, 'throw') ? condition : undefined;
    return spot.withheld ? this.#set(spot, '') : actual;
  }

  async #set(spot: Spot, condition: string): Promise<Debugger.Location> {
    this.#clear(spot);
    const request = { location: spot.location, condition };
    const set = await this.cdp.request<Debugger.SetBreakpointReturnType>('Debugger.setBreakpoint', request);
    spot.breakpointId = set.breakpointId;
    return set.actualLocation;
  }

  #clear(spot: Spot): void {
    if (spot.breakpointId) this.cdp.post('Debugger.removeBreakpoint', { breakpointId: spot.breakpointId });
    spot.breakpointId = undefined;
  }
}
