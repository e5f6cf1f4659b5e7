import type { Debugger } from 'node:inspector';
import { ignore, Sequence } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import type { Cdp } from './cdp.js';
import { lendVariables } from './names/at-position.js';
import type { Borrowed } from './names/resolve.js';
import type { Scripts } from './script.js';

interface SharedBreakpoint {
  location: Debugger.Location;
  conditions: Map<object, { code: string; borrows: Borrowed[] }>;
  breakpointId?: string;
  /** V8 refuses a second request for a location until the first breakpoint there is removed. */
  changes: Sequence;
  /** The joint condition, where V8 is to pause first and the adapter then evaluates it. */
  atPause?: string;
}

type V8Breakpoint = Pick<SharedBreakpoint, 'location' | 'breakpointId'>;

export function keyOf({ scriptId, lineNumber, columnNumber = 0 }: Debugger.Location): string {
  return `${scriptId}:${lineNumber}:${columnNumber}`;
}

/**
 * V8 allows one breakpoint at a location, so all who want that location share it.
 *
 * When a statement throws, V8 before 13 (Node 20 and 22) evaluates its breakpoint's condition once more, and hides the exception if that is
 * false. The agent tells such a repeat from a pass by its position. A `throw` has only one position, so there
 * V8 always pauses, and the condition is evaluated from here. So is one that needs a variable of another frame.
 */
export class SharedBreakpoints {
  readonly #byLocation = new Map<string, SharedBreakpoint>();
  /** Where V8 has put a breakpoint that was asked for at a location. */
  readonly #actual = new Map<string, Debugger.Location>();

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
    borrows: Borrowed[] = [],
  ): Promise<Debugger.Location | undefined> {
    const breakpoint: SharedBreakpoint = this.#byLocation.get(keyOf(location)) ?? {
      location,
      conditions: new Map(),
      changes: new Sequence(),
    };
    this.#byLocation.set(keyOf(location), breakpoint);
    const earlier = breakpoint.conditions.get(owner);
    breakpoint.conditions.set(owner, {
      code: earlier ? `${earlier.code}, ${condition}` : condition,
      borrows: [...(earlier?.borrows ?? []), ...borrows],
    });
    return this.#update(breakpoint);
  }

  /** Where V8 would put a breakpoint, without leaving one. */
  async locate(location: Debugger.Location): Promise<Debugger.Location | undefined> {
    const known = this.#actual.get(keyOf(location));
    if (known) return known;
    const trial = { location };
    const actual = await this.#set(trial, 'false').catch(ignore);
    this.#clear(trial);
    return actual;
  }

  async remove(owner: object, only?: Debugger.Location): Promise<void> {
    const shared = only ? [this.#byLocation.get(keyOf(only))] : [...this.#byLocation.values()];
    await Promise.all(
      shared.flatMap((breakpoint) =>
        breakpoint?.conditions.delete(owner) ? [this.#update(breakpoint)] : [],
      ),
    );
  }

  /** Evaluates the conditions that V8 was not given, for the breakpoints of this pause. */
  async runConditionsAtPause({
    hitBreakpoints = [],
    callFrames,
  }: Debugger.PausedEventDataType): Promise<void> {
    const [top] = callFrames;
    const script = top && this.scripts.get(top.location.scriptId);
    if (!top || !script || hitBreakpoints.length === 0) return;
    for (const { breakpointId = '', atPause, conditions } of [...this.#byLocation.values()]) {
      if (!atPause || !hitBreakpoints.includes(breakpointId)) continue;
      const borrowed = [...conditions.values()].flatMap(({ borrows }) => borrows);
      const frames = callFrames.map(({ callFrameId, location }) => ({
        at: location.scriptId === script.id ? { ...location, script } : undefined,
        lend: (variable: string) =>
          this.agent
            .askInFrame(callFrameId, `unreadable.lend('${variable}', () => ${variable})`)
            .catch(ignore),
      }));
      await lendVariables(borrowed, script, frames);
      await this.agent.askInFrame(top.callFrameId, atPause);
      if (borrowed.length > 0) this.agent.tell('unreadable.forget()');
    }
  }

  #update(breakpoint: SharedBreakpoint): Promise<Debugger.Location | undefined> {
    return breakpoint.changes.run(() => this.#apply(breakpoint)).catch(ignore);
  }

  async #apply(breakpoint: SharedBreakpoint): Promise<Debugger.Location | undefined> {
    const key = keyOf(breakpoint.location);
    if (breakpoint.conditions.size === 0) {
      this.#clear(breakpoint);
      if (this.#byLocation.get(key) === breakpoint) this.#byLocation.delete(key);
      return undefined;
    }
    // The condition depends on the position, which is mostly the one asked for.
    const expected = this.#actual.get(key) ?? breakpoint.location;
    const actual = await this.#setFor(breakpoint, expected);
    return keyOf(actual) === keyOf(expected) ? actual : this.#setFor(breakpoint, actual);
  }

  async #setFor(breakpoint: SharedBreakpoint, at: Debugger.Location): Promise<Debugger.Location> {
    const text = await this.scripts.get(at.scriptId)?.text();
    const { name } = this.agent;
    const parts = [...breakpoint.conditions.values()];
    const condition = `any(${parts.map(({ code }) => code).join()})`;
    const needsPause = text?.hasWordAt(at, 'throw') || parts.some(({ borrows }) => borrows.length > 0);
    breakpoint.atPause = needsPause ? condition : undefined;
    // No pause is possible inside a caller's expression, so there the condition runs as it is.
    if (needsPause) return this.#set(breakpoint, `!${name}.outbox.skipped || ${name}.${condition}`);
    const code = `${name}.reevaluations.isRepeat('${keyOf(at)}') || ${name}.${condition}`;
    // V8 takes some 20 µs to find a name outside the frame, so the condition has the agent in a variable of its own.
    return this.#set(breakpoint, `{ const ${name}_ = ${name}; { const ${name} = ${name}_; ${code} } }`);
  }

  async #set(breakpoint: V8Breakpoint, condition: string): Promise<Debugger.Location> {
    this.#clear(breakpoint);
    const request = { location: breakpoint.location, condition };
    const set = await this.cdp.request<Debugger.SetBreakpointReturnType>('Debugger.setBreakpoint', request);
    breakpoint.breakpointId = set.breakpointId;
    this.#actual.set(keyOf(breakpoint.location), set.actualLocation);
    return set.actualLocation;
  }

  #clear(breakpoint: V8Breakpoint): void {
    if (breakpoint.breakpointId)
      this.cdp.post('Debugger.removeBreakpoint', { breakpointId: breakpoint.breakpointId });
    breakpoint.breakpointId = undefined;
  }
}
