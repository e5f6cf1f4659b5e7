// The little Go syntax that Delve leaves to its client.
import { badInput } from '../../../protocol/errors.js';

const LITERAL = /"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])*'/g;

/** The same length, with nothing in its strings that looks like code. */
function blankLiterals(code: string): string {
  return code.replace(LITERAL, (literal) => '"'.repeat(literal.length));
}

/** Those who know Delve write its commands. In Go, no name is followed by another. */
export function withoutCommand(code: string): string {
  return code.replace(/^\s*(call|print|p)\s+(?=\w)/, '');
}

/** `x = 1`, `x += 1` or `x++` as a plain assignment; undefined for an expression. */
export function parseAssignment(code: string): { target: string; value: string } | undefined {
  const blank = blankLiterals(code);
  const step = /(\+\+|--)\s*$/.exec(blank);
  if (step) {
    const target = code.slice(0, step.index).trim();
    return { target, value: `${target} ${step[0].charAt(0)} 1` };
  }
  const operator = /(<<|>>|&\^|[-+*/%&|^:]|(?<![=!<>]))=(?!=)/.exec(blank);
  if (!operator) return undefined;
  const [whole, operation] = operator;
  if (operation === ':') {
    throw badInput('A running Go program cannot get new variables. Use = to change one that exists.');
  }
  const target = code.slice(0, operator.index).trim();
  const value = code.slice(operator.index + whole.length).trim();
  return { target, value: operation ? `${target} ${operation} (${value})` : value };
}

/** Delve runs calls in a goroutine's top frame. This makes `locals` mean those of the frame `index` below it. */
export function qualifyLocals(code: string, locals: ReadonlySet<string>, index: number): string {
  const blank = blankLiterals(code);
  return code.replace(/(?<![.\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*/gu, (name, at: number) =>
    blank[at] !== '"' && locals.has(name) ? `runtime.frame(${index}).${name}` : name,
  );
}

/** Whether Delve refused only because the program would have to run: for a call, or to allocate a string. */
export function needsCall(refusal: string): boolean {
  return refusal.includes('function calls not allowed') || refusal.includes('function calls are not allowed');
}
