import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  AnyMap,
  eachMapping,
  LEAST_UPPER_BOUND,
  originalPositionFor,
  type TraceMap,
} from '@jridgewell/trace-mapping';
import { ancestors, realPath } from '../../../support/paths.js';

/** In generated code, counted from 0 as V8 does. */
export interface Position {
  lineNumber: number;
  columnNumber?: number;
}

/** In a file that the user can open, counted from 1. */
export interface FileLine {
  file: string;
  line: number;
}

export type ToLocal = (file: string) => string;

/** The local file that a script's or a source's URL names, if it names one. */
export function fileOf(url: string, toLocal: ToLocal): string | undefined {
  try {
    const file = url.startsWith('file:') ? fileURLToPath(url) : url;
    return /^(\/|[a-z]:[\\/])/i.test(file) ? realPath(toLocal(file)) : undefined;
  } catch {
    return undefined;
  }
}

/** A script's source map, as far as it leads to files that exist here. */
export class SourceMap {
  readonly #files = new Map<string, string>();

  private constructor(
    private readonly map: TraceMap,
    folder: string,
    toLocal: ToLocal,
  ) {
    for (const source of map.resolvedSources) {
      const file = candidates(source, folder, toLocal).find((each) => existsSync(each));
      if (file) this.#files.set(source, realPath(file));
    }
  }

  /** A map that is missing or broken leaves the script as it is. */
  static load(url: string, script: string, toLocal: ToLocal): SourceMap | undefined {
    try {
      const inline = /^data:[^,]*?(;base64)?,/.exec(url);
      const file = inline
        ? script
        : (fileOf(url, toLocal) ?? path.resolve(path.dirname(script), decodeURI(url)));
      const data = url.slice(inline?.[0].length);
      const inlined = (): string =>
        inline?.[1] ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data);
      const map = new SourceMap(
        new AnyMap(inline ? inlined() : readFileSync(file, 'utf8')),
        path.dirname(file),
        toLocal,
      );
      return map.#files.size > 0 ? map : undefined;
    } catch {
      return undefined;
    }
  }

  get files(): string[] {
    return [...this.#files.values()];
  }

  /** With `loosely`, code before a line's first mapping belongs to that mapping. */
  original({ lineNumber, columnNumber = 0 }: Position, loosely = false): FileLine | undefined {
    const needle = { line: lineNumber + 1, column: Math.max(columnNumber, 0) };
    let found = originalPositionFor(this.map, needle);
    if (found.source === null && loosely)
      found = originalPositionFor(this.map, { ...needle, bias: LEAST_UPPER_BOUND });
    const file = found.source === null ? undefined : this.#files.get(found.source);
    return file && found.line !== null ? { file, line: found.line } : undefined;
  }

  /** The code made from this line and those after it, in the source's order. */
  generated({ file, line }: FileLine, limit: number): Position[] {
    const found: (Position & { line: number; column: number })[] = [];
    eachMapping(this.map, (each) => {
      if (each.source === null || each.originalLine < line || this.#files.get(each.source) !== file) return;
      const position = { lineNumber: each.generatedLine - 1, columnNumber: each.generatedColumn };
      found.push({ ...position, line: each.originalLine, column: each.originalColumn });
    });
    return found
      .sort((a, b) => a.line - b.line || a.column - b.column)
      .slice(0, limit)
      .map(({ lineNumber, columnNumber }) => ({ lineNumber, columnNumber }));
  }
}

function candidates(source: string, folder: string, toLocal: ToLocal): string[] {
  const absolute = fileOf(source, toLocal);
  if (absolute) return [absolute];
  // Bundlers name sources from the project's root, under a scheme and a namespace of their own.
  const bundled = /^[\w-]+:\/\/[^/]*\/(.*?)(\?.*)?$/.exec(source)?.[1];
  if (bundled) return ancestors(folder).map((root) => path.resolve(root, bundled));
  const unescaped = source.replace(/(%[\da-f]{2})+/gi, (escape) =>
    Buffer.from(escape.replaceAll('%', ''), 'hex').toString(),
  );
  return [path.resolve(folder, source), path.resolve(folder, unescaped)];
}
