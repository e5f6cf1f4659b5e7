import type { SourcePlace, TestFailure } from '../../../protocol/test-events.js';
import { projectPath } from './project.js';
import type { Recorder } from './runtime/recorder.js';
import { OriginalCode } from './transparency/original-code.js';
import type { StackTraces } from './transparency/stack-traces.js';

/**
 * The failure with a stack of the project's own source. The error's text is the last resort: some runners have not
 * applied source maps to it yet, and mocha has shortened its paths.
 */
export function inProjectSource(
  failure: TestFailure,
  error: unknown,
  recorder: Recorder,
  stacks: StackTraces,
): TestFailure {
  const made = stacks.framesOf(error);
  const printed = failure.stack.filter(({ file }) => projectPath(file, recorder.request.roots) !== undefined);
  if (made.length === 0 && printed.length > 0) return { ...failure, stack: printed };
  // What is no error has no stack.
  const frames = made.length > 0 ? made : [recorder.throwSiteOf(error)];
  const stack = frames.flatMap((frame): SourcePlace[] => {
    const place = frame && OriginalCode.of(frame.file).placeInSource(frame.offset);
    return place ? [place] : [];
  });
  return { ...failure, stack };
}
