// Xdebug breaks at statements, and a breakpoint is about a line. These settle what the one means for the other.
import { outlineOf, type BreakPosition, type Outline } from './outline.js';
import type { Lines } from './syntax.js';

export interface LinePlacement {
  /** Where Xdebug is to break. Absent where no statement can stand for the line. */
  line?: number;
  message?: string;
}

const LOOPS = /^(for|foreach|while|do)$/;
const JUMPS = /^(return|throw|break|continue|goto)$/;

export class SourceLines {
  readonly #outlines = new Map<string, Outline>();

  /** Xdebug would move a breakpoint inside a statement on to the next one, which runs whether the line did or not. */
  place(file: string, line: number): LinePlacement {
    const { spans, branches } = this.#outline(file);
    const holds = ({ first, last }: Lines): boolean => first <= line && line <= last;
    const positions = this.#positionsOn(file, line);
    const statement = spans.findLast(holds);
    if (positions.length === 0 && statement && !statement.isBlock) {
      if (!branches.some(holds)) {
        return { line: statement.first, message: 'PHP stops only once in a statement, as it begins' };
      }
      return {
        message: `PHP cannot stop in one branch of an expression. Use line ${statement.first}, where the statement starts, with a condition`,
      };
    }
    if (!this.#hidesPasses(file, line)) return { line };
    return {
      line,
      message: 'each statement on this line counts as a hit, since Xdebug cannot tell them apart',
    };
  }

  /** How many times in a row Xdebug may break in one pass of the line. 1 where each break has to count. */
  breaksPerPass(file: string, line: number): number {
    const positions = this.#positionsOn(file, line);
    const repeats = positions.some(({ kind, scope }) => LOOPS.test(kind) || scope !== positions[0]?.scope);
    if (repeats || this.#hidesPasses(file, line)) return 1;
    const path = positions.filter(({ inElse }) => !inElse);
    return path.findIndex(({ kind }) => JUMPS.test(kind)) + 1 || Math.max(path.length, 1);
  }

  /** `foreach` has no statement between its turns, so the body of an `if` looks just like the next turn. */
  #hidesPasses(file: string, line: number): boolean {
    const positions = this.#positionsOn(file, line);
    return (
      this.#outline(file).foreachBodies.has(line) &&
      positions.length > 1 &&
      positions.some(({ kind }) => kind === 'if')
    );
  }

  #positionsOn(file: string, line: number): BreakPosition[] {
    return this.#outline(file).positions.filter((position) => position.line === line);
  }

  #outline(file: string): Outline {
    const outline = this.#outlines.get(file) ?? outlineOf(file);
    this.#outlines.set(file, outline);
    return outline;
  }
}
