import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import type { BreakpointSpec, Place } from '../../protocol/breakpoints.js';
import { findText } from '../../support/find-text.js';
import { plural, splitLines } from '../../support/text.js';
import { findFile } from './find-file.js';

/** Where a breakpoint goes, or why it cannot be set. Both, for a file that a build may yet write. */
export interface Placement {
  place?: Place;
  problem?: string;
  file?: string;
  /** When the file was last changed, as it was read for this placement. */
  modified?: number;
}

export function place(spec: BreakpointSpec, cwd: string): Placement {
  const { file, namesakes = [] } = spec.file === undefined ? {} : findFile(spec.file, cwd);
  if (spec.data !== undefined) return { place: { kind: 'data', name: spec.data } };
  if (spec.function !== undefined) return { file, place: { kind: 'function', name: spec.function, file } };
  if (file === undefined) return { problem: 'it names no file' };

  const source = readSource(file);
  if (!source) {
    const early = spec.text === undefined && spec.line !== undefined;
    return {
      file,
      problem: describeMissing(namesakes),
      place: early ? { kind: 'line', file, line: spec.line as number } : undefined,
    };
  }
  const { lines, modified } = source;
  const line = spec.text === undefined ? (spec.line ?? 1) : findText(lines, spec.text, spec.line);
  if (typeof line === 'string') {
    const encoding = source.isUtf8
      ? ''
      : '. The file is not UTF-8, so only plain ASCII text can be found in it';
    return { file, problem: line + encoding };
  }
  if (line < 1) return { file, problem: 'lines count from 1' };
  if (line > lines.length) return { file, problem: `the file has ${plural(lines.length, 'line')}` };
  return { file, modified, place: { kind: 'line', file, line } };
}

function readSource(file: string): { lines: string[]; modified: number; isUtf8: boolean } | undefined {
  try {
    const info = statSync(file);
    if (!info.isFile()) return undefined;
    const bytes = readFileSync(file);
    return { lines: splitLines(bytes.toString()), modified: info.mtimeMs, isUtf8: isUtf8(bytes) };
  } catch {
    return undefined;
  }
}

function describeMissing(namesakes: string[]): string {
  if (namesakes.length === 0) return 'there is no such file (paths are relative to cwd)';
  return `there is no such file; did you mean ${namesakes.join(' or ')}?`;
}
