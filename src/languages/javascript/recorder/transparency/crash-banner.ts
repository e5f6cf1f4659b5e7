// Above an uncaught error, Node prints the line that threw it. For instrumented code, we print the original instead.
import { readFileSync, writeSync } from 'node:fs';
import Module from 'node:module';
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';
import vm from 'node:vm';
import { Lines } from '../positions.js';
import { isObject } from '../runtime/properties.js';
import { OriginalCode } from './original-code.js';
import type { Origin } from './stack-traces.js';

const { runInNewContext } = vm;

/** `thrownAt` is the project's `throw` statement, and `madeAt` the top of the error's stack. */
export function printCrashBanner(
  error: unknown,
  fromPromise: boolean,
  thrownAt?: Origin,
  madeAt?: Origin,
): void {
  // What the project only made, a library has thrown, and Node is right to name the library's line.
  const onlyMade = madeAt?.file.code().startsWith('new ', madeAt.offset);
  const place = fromPromise && isObject(error) ? madeAt : (thrownAt ?? (onlyMade ? undefined : madeAt));
  if (!place) return;
  if (types.isNativeError(error)) suppressBanner(error);
  writeSync(2, types.isNativeError(error) ? `${banner(place)}\n` : `\n${banner(place)}`);
}

/** Node prints none for an error into whose stack `vm` has put one. That one is then taken out again. */
function suppressBanner(error: Error): void {
  const { stack } = error;
  try {
    runInNewContext('throw error', { error }, { displayErrors: true });
  } catch {
    Reflect.set(error, 'stack', stack);
  }
}

function banner({ file, offset }: Origin): string {
  const { script } = file.tables;
  const { lines } = OriginalCode.of(file);
  const line = lines.lineAt(offset);
  const column = offset - lines.start(line);
  const map = process.sourceMapsEnabled ? Module.findSourceMap(script) : undefined;
  const entry = map?.findEntry(line - 1, column);
  if (!entry || !('originalSource' in entry)) return pointAt(script, lines, line, column);
  const source = entry.originalSource.startsWith('file:')
    ? fileURLToPath(entry.originalSource)
    : entry.originalSource;
  try {
    return `${pointAt(source, new Lines(readFileSync(source, 'utf8')), entry.originalLine + 1, entry.originalColumn)}\n`;
  } catch {
    return pointAt(script, lines, line, column);
  }
}

function pointAt(name: string, lines: Lines, line: number, column: number): string {
  const text = lines.line(line);
  return `${name}:${line}\n${text}\n${text.slice(0, column).replace(/[^\t]/g, ' ')}^\n`;
}
