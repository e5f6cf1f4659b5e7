import type { Debugger } from 'node:inspector';
import { ignore } from '../../../support/async.js';
import type { AgentLink } from './agent-link.js';
import type { Cdp } from './cdp.js';
import { pauseCondition } from './conditions.js';
import { StepCatchBreakpoints } from './step-catch-breakpoints.js';
import type { Scripts } from './script.js';
import type { FileLine } from './source-map.js';
import { keyOf, type SharedBreakpoints } from './shared-breakpoints.js';
import { isThrow, type Paused } from './stacks.js';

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
  shared: SharedBreakpoints;
  /** Makes V8 itself step through Node's code, to whatever of the program's it calls. */
  skipInternals(): void;
}

/** Istanbul calls this before every statement, and its source maps do not always leave it out. */
const COVERAGE_COUNTER = /^cov_[a-z\d]{6,}$/;
const RUNNER_CODE = /[\\/]node_modules[\\/](@?vitest|vite|chai|expect|jest-circus)[\\/]/;

type Frames = Debugger.CallFrame[];

function functionOf(frame: Debugger.CallFrame | undefined): string | undefined {
  return frame && keyOf(frame.functionLocation ?? frame.location);
}

/**
 * One step by the source's lines. V8 steps by generated statements, and forgets its step at any other pause,
 * such as one for a script that loads or an exception that is caught; so a step here is as many of V8's as it takes.
 */
export class LineStep {
  /** What the function that the step left has returned. */
  returned: string | undefined;
  #depth: number;
  readonly #origin: Frames;
  readonly #catches: StepCatchBreakpoints;
  readonly #function: string | undefined;
  readonly #line: FileLine | undefined;
  readonly #visited = new Set<string>();
  /** Stepping out of deeper frames, back to where the step was. */
  #steppingBackOut = false;
  #left = false;
  #atThrow: boolean;

  constructor(
    private readonly kind: StepKind,
    from: Paused,
    private readonly tools: StepTools,
  ) {
    const origin = (this.#origin = from.callFrames);
    this.#catches = new StepCatchBreakpoints(tools.scripts, tools.shared);
    this.#atThrow = isThrow(from);
    this.#depth = origin.length;
    this.#function = functionOf(origin[0]);
    this.#line = this.#lineOf(origin[0]);
  }

  async start(): Promise<void> {
    if (this.kind === 'stepInto') this.tools.skipInternals();
    const origin = this.#origin;
    await this.#noteReturn(origin);
    await (this.#atThrow ? this.#catches.atThrow(origin) : this.#catches.atStart(origin));
    if (origin[0]) this.#visited.add(keyOf(origin[0].location));
    await this.#proceed();
  }

  /** Takes a pause that is no stop in its own right. Says whether the step ends there; if not, it has moved on. */
  async advance(paused: Paused, pause: PauseKind): Promise<boolean> {
    const frames = paused.callFrames;
    this.#atThrow = isThrow(paused);
    const [top] = frames;
    if (!top) return true;
    const onStack = functionOf(frames[frames.length - this.#depth]) === this.#function;
    this.#left ||= !onStack && this.#catches.cannotSuspend;
    const inStepFunction = functionOf(top) === this.#function;
    // After an await, the function goes on at another depth, and a temporary breakpoint there is as good as V8's own stop.
    const interrupted =
      pause !== 'own' && !(pause === 'aside' && inStepFunction && !onStack && this.#catches.waiting);
    if (interrupted && !onStack && !this.#left) {
      // The function is suspended at an await, and V8 still means to stop when it goes on.
      return this.#send('resume');
    }
    if (this.#atThrow && onStack && !this.#left) await this.#catches.atThrow(frames.slice(-this.#depth));
    else if (inStepFunction) await this.#catches.backInFunction();
    this.#steppingBackOut =
      (interrupted || this.#steppingBackOut) && frames.length > this.#depth - Number(this.#left);
    if (this.#steppingBackOut && this.kind !== 'stepInto') {
      await this.tools.shared.remove(this);
      return this.#send(this.#catches.suffice ? 'resume' : 'stepOut');
    }
    const inOrigin =
      !this.#left && inStepFunction && (frames.length === this.#depth || this.kind !== 'stepInto');
    if (inOrigin) {
      this.#depth = frames.length;
      await this.#noteReturn(frames);
    }
    if (frames.length > this.#depth && (await this.#isInTheWay(top))) return this.#send('stepOut');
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

  async end(): Promise<void> {
    await Promise.all([this.tools.shared.remove(this), this.#catches.end()]);
  }

  /** Whether `step_in` has gone from the user's code into a compiler's getter, or a test runner's own code. */
  async #isInTheWay({ location }: Debugger.CallFrame): Promise<boolean> {
    const { scripts } = this.tools;
    const script = scripts.get(location.scriptId);
    if (this.kind !== 'stepInto' || !script || !scripts.get(this.#origin[0]?.location.scriptId ?? '')?.user)
      return false;
    if (!script.user) return RUNNER_CODE.test(script.url);
    const within = script.map && (await script.functionAt(location));
    // A helper such as `__awaiter` calls the user's code, so only a getter is left at once.
    return Boolean(within?.generated && within.parameters.length === 0);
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
    const { scripts, shared, agent } = this.tools;
    const [frame] = this.#origin;
    await shared.remove(this);
    if (this.kind === 'stepOut' && !this.#left && frame) {
      // V8 shows a return value only while paused at the return.
      const stops = await scripts.get(frame.location.scriptId)?.stopsFrom(frame.location).catch(ignore);
      const returns = stops?.filter(({ type }) => type === 'return') ?? [];
      await Promise.all(returns.map((stop) => shared.add(this, stop, pauseCondition(agent.name, 'return'))));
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
    // Told to step out at a throw, V8 also leaves the function that catches it.
    const sent = command === 'stepOut' && this.#atThrow ? 'stepOver' : command;
    this.tools.cdp.post(`Debugger.${sent}`);
    return false;
  }
}
