import type { SourceLines } from '../lines.js';
import type { Location } from './stack.js';
import type { Command } from './step-plan.js';

interface OpenPass {
  file: string;
  line: number;
  depth: number;
  breaksLeft: number;
}

/** Xdebug breaks at each statement of a line. This tells the first of a pass from the rest. */
export class LinePasses {
  /** One for each call on the stack that is in the middle of a line, outermost first. */
  #open: OpenPass[] = [];

  constructor(private readonly lines: SourceLines) {}

  get unfinished(): boolean {
    return this.#open.length > 0;
  }

  /** Takes a break at a statement, and says whether it begins a pass. A line that is only stepped through needs no count. */
  begins({ file, line }: Location, depth: number, counted: boolean): boolean {
    const same = this.#open.find((pass) => pass.depth === depth && pass.file === file && pass.line === line);
    const breaksLeft = (same?.breaksLeft ?? (counted ? this.lines.breaksPerPass(file, line) : 1)) - 1;
    this.#open = this.#open.filter((pass) => pass.depth < depth);
    if (breaksLeft > 0) this.#open.push({ file, line, depth, breaksLeft });
    return same === undefined;
  }

  /** In place of `run`. Only a step shows that a line was left early, as by an `if` that is false. */
  runCommand(depth: number, atStatement: boolean): Command {
    const pass = this.#open.at(-1);
    if (!pass) return 'run';
    if (!atStatement) return 'step_into';
    return depth > pass.depth ? 'step_out' : 'step_over';
  }
}
