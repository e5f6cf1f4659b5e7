import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type { BreakpointSpec, Place } from '../../protocol/breakpoints.js';
import { findText } from '../../support/find-text.js';
import { realPath } from '../../support/paths.js';
import { plural, splitLines } from '../../support/text.js';

const SEARCHED_FOLDERS = 500;

/** Where a breakpoint goes, or why it cannot be set. Both, for a file that a build may yet write. */
export interface Placement {
  place?: Place;
  problem?: string;
  file?: string;
  /** When the file was last changed, as it was read for this placement. */
  modified?: number;
}

export function place(spec: BreakpointSpec, cwd: string): Placement {
  const file = spec.file === undefined ? undefined : realPath(path.resolve(cwd, spec.file));
  if (spec.data !== undefined) return { place: { kind: 'data', name: spec.data } };
  if (spec.function !== undefined) return { file, place: { kind: 'function', name: spec.function, file } };
  if (file === undefined) return { problem: 'it names no file' };

  const source = readSource(file);
  if (!source) {
    const early = spec.text === undefined && spec.line !== undefined;
    return {
      file,
      problem: missingFile(file, cwd),
      place: early ? { kind: 'line', file, line: spec.line as number } : undefined,
    };
  }
  const { lines, modified } = source;
  const line = spec.text === undefined ? (spec.line ?? 1) : findText(lines, spec.text, spec.line);
  if (typeof line === 'string') return { file, problem: line };
  if (line < 1) return { file, problem: 'lines count from 1' };
  if (line > lines.length) return { file, problem: `the file has ${plural(lines.length, 'line')}` };
  return { file, modified, place: { kind: 'line', file, line } };
}

function readSource(file: string): { lines: string[]; modified: number } | undefined {
  try {
    const info = statSync(file);
    return info.isFile()
      ? { lines: splitLines(readFileSync(file, 'utf8')), modified: info.mtimeMs }
      : undefined;
  } catch {
    return undefined;
  }
}

function missingFile(file: string, cwd: string): string {
  const name = path.basename(file);
  const found: string[] = [];
  const folders = [cwd];
  for (let at = 0; at < Math.min(folders.length, SEARCHED_FOLDERS) && found.length < 3; at++) {
    const folder = folders[at] as string;
    for (const entry of entriesOf(folder)) {
      if (entry.name === name && !entry.isDirectory())
        found.push(path.relative(cwd, path.join(folder, name)));
      if (entry.isDirectory() && !/^(\.|node_modules$|venv$|target$)/.test(entry.name))
        folders.push(path.join(folder, entry.name));
    }
  }
  return `there is no such file${found.length > 0 ? `; did you mean ${found.join(' or ')}?` : ' (paths are relative to cwd)'}`;
}

function entriesOf(folder: string): { name: string; isDirectory(): boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
