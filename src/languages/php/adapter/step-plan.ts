import type { Location } from './stack.js';

export type Move = 'continue' | 'next' | 'stepIn' | 'stepOut';
export type Command = 'run' | 'step_into' | 'step_over' | 'step_out';

/** Where the engine has broken. `statement` is false at a throw, a return, and inside the helper. */
export interface Position {
  top: Location;
  depth: number;
  statement: boolean;
}

/** Library statements that a step goes through in search of a callback, before it leaves the library's call. */
const SEARCHED_STATEMENTS = 500;

/** One move of the client's. Xdebug forgets a step when anything else breaks, so each break decides the next command anew. */
export class StepPlan {
  #searched = 0;

  constructor(
    private move: Move,
    private depth: number,
    private readonly skips: (file: string) => boolean,
  ) {}

  get stepping(): boolean {
    return this.move !== 'continue';
  }

  /** Whether a call that returns to this depth is the one to be left. */
  leaves(depth: number): boolean {
    return this.move === 'stepOut' && depth < this.depth;
  }

  first(atStatement: boolean, engineDepth: number): Command {
    if (this.move === 'continue') return 'run';
    if (this.move === 'stepIn') return 'step_into';
    if (engineDepth > this.depth) return 'step_into';
    if (this.move === 'stepOut') return 'step_out';
    return atStatement ? 'step_over' : 'step_into';
  }

  /** The next command, or none when the move is complete. */
  from({ top, depth, statement }: Position): Command | undefined {
    if (this.move === 'continue') return 'run';
    if (this.leaves(depth)) this.move = 'next';
    if (this.move === 'stepOut' || (this.move === 'next' && depth > this.depth)) return 'step_out';
    this.depth = Math.min(this.depth, depth);
    if (!statement) return 'step_into';
    if (!this.skips(top.file)) return undefined;
    this.move = 'stepIn';
    return ++this.#searched < SEARCHED_STATEMENTS ? 'step_into' : 'step_out';
  }
}
