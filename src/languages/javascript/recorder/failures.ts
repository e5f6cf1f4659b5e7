import type { SourcePlace, TestFailure } from '../../../protocol/test-events.js';
import { projectFrames } from '../runners/failure.js';
import { instrumenter } from './instrumenting.js';
import { projectPath } from './project.js';
import type { RecordedFile } from './runtime/recorded-file.js';
import type { Recorder } from './runtime/recorder.js';
import { OriginalCode } from './transparency/original-code.js';

const POSITION = /((?:file:\/\/|\/|[a-z]:\\)[^\n(]*?):(\d+):(\d+)/gi;

/** The failure with a stack of the project's own source, also where nothing applied a compiled file's source map. */
export function inProjectSource(failure: TestFailure, error: unknown, recorder: Recorder): TestFailure {
  const { roots } = recorder.request;
  const placeOf = (file: RecordedFile, offset: number): SourcePlace | undefined =>
    instrumenter().placeInSource(file.code(), offset, file.tables.file, roots);

  let stack = failure.stack;
  if (
    stack.some(({ file }) =>
      [...recorder.files.values()].some(({ tables }) => tables.compiled && tables.file === file),
    )
  ) {
    const text = String((error as Error).stack).replace(POSITION, (whole, script: string, line, column) => {
      const file = recorder.files.get(script);
      const place =
        file?.tables.compiled && placeOf(file, OriginalCode.of(file).offset(Number(line), Number(column)));
      return place ? `${place.file}:${place.line}:1` : whole;
    });
    stack = projectFrames(text);
  }
  stack = stack.filter(({ file }) => projectPath(file, roots) !== undefined);
  // What is no error has no stack.
  const thrown = stack.length === 0 ? recorder.throwSiteOf(error) : undefined;
  const place = thrown && placeOf(thrown.file, thrown.offset);
  return { ...failure, stack: place ? [place] : stack };
}
