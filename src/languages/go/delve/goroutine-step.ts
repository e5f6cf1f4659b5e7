import { ONE_LINE, type Command, type StackFrame, type State, type Value } from './api.js';
import type { DelveClient } from './client.js';
import type { Sources } from './sources.js';

export type StepMotion = 'next' | 'step_in' | 'step_out';

/** How far down a stack the user's frame is looked for. */
export const SEARCH_DEPTH = 200;
const PANIC = 'runtime.gopanic';
const COMMANDS = { next: 'next', step_in: 'step', step_out: 'stepOut' } as const;

/**
 * One step of one goroutine, which may take many commands: Delve steps into libraries, and forgets a step as
 * soon as the program is halted or the goroutine passes a breakpoint, even one that only records.
 */
export class GoroutineStep {
  /** The last command was the motion itself, not a way back to its frame. */
  #direct = false;
  /** Of the frame where it began, which may have returned to a library. */
  results: Value[] | undefined;

  /** `origin` is the frame that the caller sees as the current one. */
  constructor(
    private readonly client: DelveClient,
    private readonly sources: Sources,
    private readonly motion: StepMotion,
    readonly goroutine: number,
    private readonly origin: StackFrame,
    private readonly watchRecovery: () => Promise<void>,
  ) {}

  first(top: StackFrame): Command {
    return top.FrameOffset < this.origin.FrameOffset ? this.#climb() : this.#move();
  }

  /** The next command; none when the step is done; `continue` when no user code is left to step to. */
  async after(state: State, interrupted: boolean): Promise<Command | undefined> {
    const here = state.Threads?.find(({ goroutineID }) => goroutineID === this.goroutine);
    const arrived = this.#direct && !interrupted;
    if (arrived && here?.ReturnValues?.length) this.results ??= here.ReturnValues;
    if (arrived && here && this.#isWanted(here.file)) return undefined;

    const stack = await this.client.stack(this.goroutine, SEARCH_DEPTH);
    const [top] = stack;
    if (!top || (stack.length < SEARCH_DEPTH && !stack.some(({ file }) => this.#isWanted(file)))) {
      return { name: 'continue' };
    }
    // A panic never returns, so no step out of it ends. If it is recovered, the goroutine goes on elsewhere.
    if (top.function?.name === PANIC) await this.watchRecovery();
    if (!this.#isWanted(top.file)) return this.#climb();
    // Delve 1.27 loses a step that climbs on from a deferred call into a panic's recovery.
    const unwinding = !interrupted && stack.slice(1, 3).some((frame) => frame.function?.name === PANIC);
    if (top.FrameOffset < this.origin.FrameOffset)
      return this.motion === 'step_in' || unwinding ? undefined : this.#climb();
    if (top.FrameOffset > this.origin.FrameOffset) return undefined;
    return this.motion === 'step_out' || top.line === this.origin.line ? this.#move() : undefined;
  }

  /** Libraries are passed through, unless the step began in one. */
  #isWanted(file: string): boolean {
    return !this.sources.isLibrary(file) || this.sources.isLibrary(this.origin.file);
  }

  #move(): Command {
    this.#direct = true;
    return { name: COMMANDS[this.motion], ReturnInfoLoadConfig: ONE_LINE };
  }

  #climb(): Command {
    this.#direct = false;
    return { name: 'stepOut' };
  }
}
