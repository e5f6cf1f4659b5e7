import type { Debugger } from 'node:inspector';
import { ignore } from '../../support/async.js';
import type { StepParameters } from './agent-calls.js';
import type { AgentLink } from './agent-link.js';
import type { Cdp } from './cdp.js';
import { pauseCondition } from './conditions.js';
import type { Scripts } from './script.js';
import type { FileLine } from './source-map.js';
import { keyOf, type Spots } from './spots.js';

export type StepKind = 'stepOver' | 'stepInto' | 'stepOut';

/**
 * - `own`: the end of V8's step.
 * - `aside`: it came for another cause, but the step may end there.
 * - `passing`: a throw or a script's load, which is no place to end.
 */
export type PauseKind = 'own' | 'aside' | 'passing';

export interface StepTools {
  cdp: Cdp;
  agent: AgentLink;
  scripts: Scripts;
  spots: Spots;
  /** Makes V8 itself step through Node's code, to whatever of the program's it calls. */
  skipInternals(): void;
  /** Whether the locals at the step's end are likely to be asked for. */
  localsWanted: boolean;
}

/** Istanbul calls this before every statement, and its source maps do not always leave it out. */
const COVERAGE_COUNTER = /^cov_[a-z\d]{6,}$/;

type Frames = Debugger.CallFrame[];

function functionOf(frame: Debugger.CallFrame | undefined): string | undefined {
  return frame && keyOf(frame.functionLocation ?? frame.location);
}

/**
 * One step by the source's lines. V8 steps by generated statements, and forgets its step at any other pause,
 * such as one for a script that loads or an exception that is caught; so a step here is as many of V8's as it takes.
 */
export class Step {
  /** What the function that the step left has returned. */
  returned: string | undefined;
  #depth: number;
  readonly #function: string | undefined;
  readonly #line: FileLine | undefined;
  readonly #visited = new Set<string>();
  /** Stepping out of deeper frames, back to where the step was. */
  #climbing = false;
  #left = false;

  constructor(
    private readonly kind: StepKind,
    private readonly origin: Frames,
    private readonly tools: StepTools,
  ) {
    this.#depth = origin.length;
    this.#function = functionOf(origin[0]);
    this.#line = this.#lineOf(origin[0]);
  }

  async start(): Promise<void> {
    if (this.kind === 'stepInto') this.tools.skipInternals();
    await this.#noteReturn(this.origin);
    if (this.origin[0]) this.#visited.add(keyOf(this.origin[0].location));
    await this.#proceed();
  }

  /** Takes a pause that is no stop in its own right. Says whether the step ends there; if not, it has moved on. */
  async advance(frames: Frames, pause: PauseKind): Promise<boolean> {
    const interrupted = pause !== 'own';
    const [top] = frames;
    if (!top) return true;
    const onStack = functionOf(frames[frames.length - this.#depth]) === this.#function;
    if (interrupted && !onStack && !this.#left) {
      // The function is suspended at an await, and V8 still means to stop when it goes on.
      return this.#send('resume');
    }
    this.#climbing = (interrupted || this.#climbing) && frames.length > this.#depth - Number(this.#left);
    if (this.#climbing && this.kind !== 'stepInto') {
      await this.end();
      return this.#send('stepOut');
    }
    const inOrigin =
      !this.#left &&
      functionOf(top) === this.#function &&
      (frames.length === this.#depth || this.kind !== 'stepInto');
    if (inOrigin) {
      this.#depth = frames.length;
      await this.#noteReturn(frames);
    }
    const line = this.#lineOf(top);
    if (!line) {
      this.tools.skipInternals();
      return this.#send(this.#wayThrough(frames));
    }
    if (!inOrigin) return pause !== 'passing' || this.#send(this.kind);
    const sameLine = line.line === this.#line?.line && line.file === this.#line.file;
    // A place met twice is a loop on one line, and a step is one turn of it.
    const fresh = this.#visited.size < this.#visited.add(keyOf(top.location)).size;
    if (this.kind !== 'stepOut' && pause !== 'passing' && !(sameLine && (fresh || interrupted))) {
      this.returned = undefined;
      return true;
    }
    await this.#proceed();
    return false;
  }

  end(): Promise<void> {
    return this.tools.spots.remove(this);
  }

  /** Out of code that no file shows. With no caller to return to, the step goes to whatever runs next. */
  #wayThrough(frames: Frames): StepKind {
    const inFile = frames.map(
      ({ location }) => this.tools.scripts.get(location.scriptId)?.file !== undefined,
    );
    if (this.kind === 'stepInto' || !inFile.includes(true)) return 'stepInto';
    return inFile[0] ? 'stepOver' : 'stepOut';
  }

  async #proceed(): Promise<void> {
    const { scripts, spots, agent } = this.tools;
    const [frame] = this.origin;
    await this.end();
    if (this.kind === 'stepOut' && !this.#left && frame) {
      // V8 shows a return value only while paused at the return.
      const stops = await scripts.get(frame.location.scriptId)?.stopsFrom(frame.location).catch(ignore);
      const returns = stops?.filter(({ type }) => type === 'return') ?? [];
      await Promise.all(returns.map((stop) => spots.add(this, stop, pauseCondition(agent.name, 'return'))));
    }
    this.#send(this.kind);
  }

  async #noteReturn([top]: Frames): Promise<void> {
    if (!top?.returnValue) return;
    this.#left = true;
    const beside = top.scopeChain.at(-1)?.object;
    this.returned = await this.tools.agent
      .askWith<string>([top.returnValue], beside, 'previews.line(values[0])')
      .catch(ignore);
  }

  #lineOf(frame: Debugger.CallFrame | undefined): FileLine | undefined {
    if (!frame || COVERAGE_COUNTER.test(frame.functionName)) return undefined;
    return this.tools.scripts.get(frame.location.scriptId)?.original(frame.location, false);
  }

  #send(command: StepKind | 'resume'): false {
    const { cdp, agent, localsWanted } = this.tools;
    const parameters: StepParameters = localsWanted ? { localsFrom: agent.name } : {};
    cdp.post(`Debugger.${command}`, parameters);
    return false;
  }
}
