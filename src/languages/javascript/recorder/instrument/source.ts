// Where a piece of the running code stands in the user's own source, and what it is called there.
import { readFileSync } from 'node:fs';
import type { Identifier, Node } from 'acorn';
import { SourceMap } from '../../adapter/source-map.js';
import { lastAtMost, Lines } from '../positions.js';
import { isTestFile, projectPath } from '../project.js';
import type { InstrumentOptions, LineMapping } from '../tables.js';

const WORD = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const MAP_COMMENT = /^\s*\/\/[#@] sourceMappingURL=(\S+)\s*$/gm;

export interface SourceFile {
  file: string;
  test: boolean;
  lines: Lines;
  words?: Set<string>;
}

export interface Place {
  source: SourceFile;
  line: number;
  column: number;
  /** The source map gives a name here. */
  named?: boolean;
}

type Range = Pick<Node, 'start' | 'end'>;

export class Source {
  readonly #code: Lines;
  readonly #own: SourceFile | undefined;
  readonly #files = new Map<string, SourceFile | undefined>();
  readonly #offsets: number[] = [];
  readonly #places: (Place | undefined)[] = [];

  /** The source map's first line begins at `start`, after a runner's wrapper. */
  constructor(
    code: string,
    start: number,
    private readonly options: Pick<InstrumentOptions, 'file' | 'roots' | 'sourceMap'>,
  ) {
    this.#code = new Lines(code);
    const url = [...code.matchAll(MAP_COMMENT)].at(-1)?.[1] ?? options.sourceMap;
    const map = url === undefined ? undefined : SourceMap.load(url, options.file, (file) => file);
    this.#own = map ? undefined : this.#describe(options.file, this.#code, code.slice(start));
    map?.eachSegment(({ lineNumber, columnNumber = 0 }, original) => {
      this.#offsets.push((lineNumber === 0 ? start : this.#code.start(lineNumber + 1)) + columnNumber);
      const source = original && this.#read(original.file);
      this.#places.push(
        source && { source, line: original.line, column: original.column, named: original.named },
      );
    });
  }

  /** Where this code begins. Nowhere, if a compiler added it or it comes from a bundled dependency. */
  start({ start, end }: Range): Place | undefined {
    if (this.#own) {
      const line = this.#code.lineAt(start);
      return { source: this.#own, line, column: start - this.#code.start(line) };
    }
    for (let index = lastAtMost(this.#offsets, start - 1) + 1; (this.#offsets[index] ?? end) < end; index++) {
      if (this.#places[index]) return this.#places[index];
    }
    return undefined;
  }

  /** The place of the code at this offset. */
  at(offset: number): Place | undefined {
    return this.#own
      ? this.start({ start: offset, end: offset })
      : this.#places[lastAtMost(this.#offsets, offset)];
  }

  lineMapping(): LineMapping | undefined {
    if (this.#own) return undefined;
    const files = [...this.#files.keys()];
    const mapping: LineMapping = { files, offsets: [], places: [] };
    for (const [index, place] of this.#places.entries()) {
      const before = this.#places[index - 1];
      if (place?.line === before?.line && place?.source === before?.source) continue;
      mapping.offsets.push(this.#offsets[index] as number);
      mapping.places.push(place ? [files.indexOf(place.source.file), place.line] : [-1, 0]);
    }
    return mapping;
  }

  lastLine({ end }: Range, first: Place): number {
    const last = this.at(end - 1);
    return last?.source === first.source ? Math.max(last.line, first.line) : first.line;
  }

  /** The source's text from here to the end of the line. */
  textAt({ source, line, column }: Place): string {
    const start = source.lines.start(line) + column;
    return source.lines.text.slice(start, Math.min(start + 200, source.lines.start(line + 1)));
  }

  /** Whether a compiler made this name up. */
  isGenerated(name: string, source: SourceFile): boolean {
    if (this.#own) return false;
    source.words ??= new Set(source.lines.text.match(WORD));
    return !source.words.has(name);
  }

  /** A variable's name in the source. One that a compiler added has none. */
  nameOf(node: Identifier, source: SourceFile): string | undefined {
    if (this.#own) return node.name;
    const place = this.start(node);
    const word = place && this.wordAt(place);
    // Compilers rename `total` to `total2`, `_total` or `total_1`, and minifiers to anything.
    if (word && (place.named || node.name.replace(/^_|[_$]?\d+$/g, '') === word)) return word;
    return this.isGenerated(node.name, source) ? undefined : node.name;
  }

  wordAt(place: Place): string | undefined {
    const text = this.textAt(place);
    const word = text.match(WORD)?.[0];
    return word && text.startsWith(word) ? word : undefined;
  }

  #read(file: string): SourceFile | undefined {
    if (!this.#files.has(file)) {
      const inProject = projectPath(file, this.options.roots) !== undefined;
      const text = inProject ? readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : undefined;
      this.#files.set(file, text === undefined ? undefined : this.#describe(file, new Lines(text), text));
    }
    return this.#files.get(file);
  }

  #describe(file: string, lines: Lines, text: string): SourceFile {
    return { file, lines, test: isTestFile(projectPath(file, this.options.roots) ?? '', text) };
  }
}
