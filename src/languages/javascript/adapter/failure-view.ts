import path from 'node:path';
import type { DriverCause, DriverException } from '../../driver.js';
import type { ErrorText, Failure } from './agent/contract.js';
import type { Scripts } from './script.js';
import { toAgentFrame, type ShownFrame, type Stacks } from './stacks.js';
import type { StopView } from './stop-view.js';

const COMPILERS = /^(TransformError|TSError)$|^Error: Transform failed|^SyntaxError\b/;
const LOADER = /^node:(internal\/(modules|vm|deps\/amaro)|vm)/;
const CAUSE_FRAMES = 50;

/** The frames of the causes get their ids from `view`. */
export function exceptionInfo(
  { type, message, expected, actual, details, causes }: Omit<Failure, 'fatal'>,
  stacks: Stacks,
  view: StopView,
): DriverException {
  const located = causes.map((cause, index): DriverCause => {
    const frames = failureFrames(cause, stacks, index + 1)
      .slice(0, CAUSE_FRAMES)
      .map((frame) => toAgentFrame(frame, frame.values && view.add(frame)));
    const origin = frames.find(({ library }) => !library);
    return { type: cause.type, message: cause.message, file: origin?.file, line: origin?.line, frames };
  });
  return { type, message, expected, actual, details, ...(located.length > 0 && { causes: located }) };
}

/** The frames at the throw. Where none is the user's, those at the error's making may do better. */
export function failureFrames({ thrownAt, stack }: ErrorText, stacks: Stacks, error = 0): ShownFrame[] {
  const seen = thrownAt ? stacks.show(thrownAt, error) : [];
  const written = stacks.parse(stack);
  const hasUser = (frames: ShownFrame[]): boolean => frames.some(({ library }) => !library);
  if (!hasUser(seen) && (seen.length === 0 || hasUser(written))) return written;
  // Where V8 kept no calls that scheduled it, the error's own stack still has those that await it.
  const awaiting = thrownAt?.earlier.length
    ? []
    : written.filter(({ name, library }) => !library && name.startsWith('async '));
  return [...seen, ...awaiting];
}

/** The stop comes after the throw, and the copies of the variables point to objects that the user's handlers may have changed. */
export async function handlersRunNote(frames: ShownFrame[], scripts: Scripts): Promise<string | undefined> {
  for (const { raw, library, values } of frames) {
    const [, scriptId = '', lineNumber = 0, columnNumber] = raw ?? [];
    const script = library || values === undefined ? undefined : scripts.get(scriptId);
    const handlers = (await script?.handlersAround({ lineNumber, columnNumber })) ?? [];
    const handler = handlers.find(({ rethrows }) => rethrows) ?? handlers[0];
    if (!script || !handler) continue;
    const { file, line } = script.place((await script.text()).position(handler.entry));
    return `The \`${handler.rethrows ? 'finally' : 'catch'}\` at ${path.basename(file)}:${line} has run since the throw, so objects may have changed. To see them as they were, set a breakpoint on the failing line and restart.`;
  }
  return undefined;
}

/** The compiler's words, if the failure is that a file does not compile. */
export function compileError({ type, message, stack = '' }: Failure, stacks: Stacks): string | undefined {
  if (!COMPILERS.test(type) && !COMPILERS.test(`${type}: ${message}`)) return undefined;
  // JSON.parse and eval throw SyntaxErrors too, from the program's own frames.
  if (type === 'SyntaxError' && !LOADER.test(stacks.parse(stack)[0]?.file ?? 'node:vm')) return undefined;
  return stack.replace(/\n\s+at .*/g, '').trim() || `${type}: ${message}`;
}
