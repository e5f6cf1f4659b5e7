import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  AnyMap,
  eachMapping,
  LEAST_UPPER_BOUND,
  originalPositionFor,
  sourceContentFor,
  traceSegment,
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

/** What a piece of generated code was made from. */
export interface Origin extends FileLine {
  /** The variable that stands there in the source, if one does. */
  word?: string;
  /** A mapping begins at this very position, so the word is this code's own. */
  exact: boolean;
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

const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*/u;

export function readText(file: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch {
    return undefined;
  }
}

/** Lines as JavaScript counts them. */
export function linesIn(text: string): string[] {
  return text.split(/\r\n|[\r\n\u2028\u2029]/);
}

/** A script's source map, as far as it leads to files that exist here. */
export class SourceMap {
  readonly #files = new Map<string, string>();
  readonly #lines = new Map<string, string[]>();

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

  /** Nothing for a map that is missing or broken, or none of whose sources is here. */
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

  origin({ lineNumber, columnNumber = 0 }: Position): Origin | undefined {
    const segment = traceSegment(this.map, lineNumber, columnNumber);
    if (!segment || segment.length === 1) return undefined;
    const [generatedColumn, source, line, column] = segment;
    const file = this.#files.get(this.map.resolvedSources[source] ?? '');
    if (!file) return undefined;
    const text = this.linesOf(file)[line] ?? '';
    const isProperty = text[column - 1] === '.' && text[column - 2] !== '.';
    const word = isProperty ? undefined : IDENTIFIER.exec(text.slice(column, column + 200))?.[0];
    return { file, line: line + 1, word, exact: generatedColumn === columnNumber };
  }

  /** A source's text as it was compiled, where the map holds it. */
  linesOf(file: string): string[] {
    let lines = this.#lines.get(file);
    if (!lines) {
      const [source = ''] = [...this.#files].find(([, local]) => local === file) ?? [];
      lines = linesIn(sourceContentFor(this.map, source) ?? readText(file) ?? '');
      this.#lines.set(file, lines);
    }
    return lines;
  }

  /** Every mapping, in the generated code's order. `named` is whether the map gives a name with it. */
  eachSegment(visit: (at: Position, original?: FileLine & { column: number; named: boolean }) => void): void {
    eachMapping(this.map, (each) => {
      const at = { lineNumber: each.generatedLine - 1, columnNumber: each.generatedColumn };
      const file = each.source === null ? undefined : this.#files.get(each.source);
      if (each.source === null || !file) visit(at);
      else
        visit(at, { file, line: each.originalLine, column: each.originalColumn, named: each.name !== null });
    });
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
