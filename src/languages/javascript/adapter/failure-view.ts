import type { ExceptionInfo } from '../../../protocol/results.js';
import type { ErrorText, Failure } from './agent/contract.js';
import type { ShownFrame, Stacks } from './stacks.js';

const COMPILERS = /^(TransformError|TSError)$|^Error: Transform failed|^SyntaxError\b/;
const LOADER = /^node:(internal\/(modules|vm|deps\/amaro)|vm)/;

export function exceptionInfo(
  { type, message, causes }: ErrorText & Pick<Failure, 'causes'>,
  stacks: Stacks,
): ExceptionInfo {
  const located = causes.map(({ stack, ...cause }) => {
    const origin = stacks.parse(stack).find(({ library }) => !library);
    return { ...cause, file: origin?.file, line: origin?.line };
  });
  return { type, message, ...(located.length > 0 && { causes: located }) };
}

/** The frames at the throw. Where none is the user's, those at the error's making may do better. */
export function failureFrames({ thrownAt, stack }: Failure, stacks: Stacks): ShownFrame[] {
  const seen = thrownAt ? stacks.show(thrownAt) : [];
  const written = stacks.parse(stack);
  const hasUser = (frames: ShownFrame[]): boolean => frames.some(({ library }) => !library);
  return hasUser(seen) || (seen.length > 0 && !hasUser(written)) ? seen : written;
}

/** The compiler's words, if the failure is that a file does not compile. */
export function compileError({ type, message, stack = '' }: Failure, stacks: Stacks): string | undefined {
  if (!COMPILERS.test(type) && !COMPILERS.test(`${type}: ${message}`)) return undefined;
  // JSON.parse and eval throw SyntaxErrors too, from the program's own frames.
  if (type === 'SyntaxError' && !LOADER.test(stacks.parse(stack)[0]?.file ?? 'node:vm')) return undefined;
  return stack.replace(/\n\s+at .*/g, '').trim() || `${type}: ${message}`;
}
