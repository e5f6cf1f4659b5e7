import type { Debugger } from 'node:inspector';
import { ignore } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import type { Cdp } from './cdp.js';
import type { Scripts } from './script.js';

interface SharedBreakpoint {
  location: Debugger.Location;
  conditions: Map<object, string>;
  breakpointId?: string;
  /** The condition of a breakpoint on a `throw`, which V8 is not given. */
  conditionAtThrow?: string;
}

export function keyOf({ scriptId, lineNumber, columnNumber = 0 }: Debugger.Location): string {
  return `${scriptId}:${lineNumber}:${columnNumber}`;
}

/**
 * V8 allows one breakpoint at a location, so all who want that location share it.
 *
 * When a statement throws, V8 before 13 (Node 20 and 22) evaluates its breakpoint's condition once more, and hides the exception if that is
 * false. The agent tells such a repeat from a pass by its position. A `throw` has only one position, so there
 * V8 always pauses, and the condition is evaluated from here.
 */
export class SharedBreakpoints {
  readonly #byLocation = new Map<string, SharedBreakpoint>();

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
    const breakpoint = this.#byLocation.get(keyOf(location)) ?? {
      location,
      conditions: new Map<object, string>(),
    };
    this.#byLocation.set(keyOf(location), breakpoint);
    const earlier = breakpoint.conditions.get(owner);
    breakpoint.conditions.set(owner, earlier ? `${earlier}, ${condition}` : condition);
    return this.#apply(breakpoint).catch(ignore);
  }

  async remove(owner: object, only?: Debugger.Location): Promise<void> {
    const shared = only ? [this.#byLocation.get(keyOf(only))] : [...this.#byLocation.values()];
    await Promise.all(
      shared.flatMap((breakpoint) =>
        breakpoint?.conditions.delete(owner) ? [this.#apply(breakpoint).catch(ignore)] : [],
      ),
    );
  }

  /** Evaluates the conditions that V8 was not given, for the breakpoints of this pause. */
  async runConditionsAtThrow({
    hitBreakpoints = [],
    callFrames: [top],
  }: Debugger.PausedEventDataType): Promise<void> {
    for (const { breakpointId = '', conditionAtThrow } of hitBreakpoints.length > 0
      ? this.#byLocation.values()
      : []) {
      if (!conditionAtThrow || !top || !hitBreakpoints.includes(breakpointId)) continue;
      await this.cdp.request('Debugger.evaluateOnCallFrame', {
        callFrameId: top.callFrameId,
        expression: conditionAtThrow,
        silent: true,
      });
    }
  }

  async #apply(breakpoint: SharedBreakpoint): Promise<Debugger.Location | undefined> {
    const key = keyOf(breakpoint.location);
    if (breakpoint.conditions.size === 0) {
      this.#clear(breakpoint);
      this.#byLocation.delete(key);
      return undefined;
    }
    const condition = `[${[...breakpoint.conditions.values()].join()}].includes(true)`;
    const actual = await this.#set(
      breakpoint,
      `${this.agent.name}.reevaluations.isRepeat('${key}') || ${condition}`,
    );
    this.agent.tell(`reevaluations.expect('${key}', ${actual.lineNumber}, ${actual.columnNumber ?? 0})`);
    const text = await this.scripts.get(actual.scriptId)?.text();
    breakpoint.conditionAtThrow = text?.hasWordAt(actual, 'throw') ? condition : undefined;
    return breakpoint.conditionAtThrow ? this.#set(breakpoint, '') : actual;
  }

  async #set(breakpoint: SharedBreakpoint, condition: string): Promise<Debugger.Location> {
    this.#clear(breakpoint);
    const request = { location: breakpoint.location, condition };
    const set = await this.cdp.request<Debugger.SetBreakpointReturnType>('Debugger.setBreakpoint', request);
    breakpoint.breakpointId = set.breakpointId;
    return set.actualLocation;
  }

  #clear(breakpoint: SharedBreakpoint): void {
    if (breakpoint.breakpointId)
      this.cdp.post('Debugger.removeBreakpoint', { breakpointId: breakpoint.breakpointId });
    breakpoint.breakpointId = undefined;
  }
}
