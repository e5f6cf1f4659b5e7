import { statSync } from 'node:fs';
import type { Debugger } from 'node:inspector';
import path from 'node:path';
import { isDependency, isUserScript } from './agent/contract.js';
import type { Cdp } from './cdp.js';
import type { ScriptNames } from './names/script-names.js';
import {
  fileOf,
  linesIn,
  readText,
  SourceMap,
  type FileLine,
  type Position,
  type ToLocal,
} from './source-map.js';
import type { FunctionOutline, Handler, Outline } from './syntax.js';

export interface Place {
  /** A local file, or else a label such as `node:fs`. */
  file: string;
  line: number;
  library: boolean;
}

/** Parsing takes about a second for this many characters, so a larger script's names stay as they are. */
const MAX_NAMED_CHARS = 3_000_000;

/** One script that V8 has compiled. All that is costly about it is worked out on first use. */
export class Script {
  readonly id: string;
  readonly url: string;
  /** A breakpoint is on the generated file itself, so that is the file to show. */
  showGenerated = false;
  /** It has a file's name but other lines, and no map that leads back. Known once `compare` has resolved. */
  rewritten = false;
  readonly #loadedAt = Date.now();
  #compared: Promise<void> | undefined;
  #names: Promise<ScriptNames | undefined> | undefined;
  #file: { value?: string } | undefined;
  #map: { value?: SourceMap } | undefined;
  #text: Promise<ScriptText> | undefined;
  #outline: Promise<Outline> | undefined;

  constructor(
    private readonly parsed: Debugger.ScriptParsedEventDataType,
    private readonly cdp: Cdp,
    private readonly toLocal: ToLocal,
  ) {
    this.id = parsed.scriptId;
    this.url = parsed.url;
  }

  get user(): boolean {
    return isUserScript(this.url);
  }

  get contextId(): number {
    return this.parsed.executionContextId;
  }

  /** It names a source map that cannot be read, or whose sources are not here. */
  get lacksMap(): boolean {
    return Boolean(this.parsed.sourceMapURL) && !this.map;
  }

  get file(): string | undefined {
    return (this.#file ??= { value: fileOf(this.url, this.toLocal) }).value;
  }

  get map(): SourceMap | undefined {
    const url = this.parsed.sourceMapURL;
    this.#map ??= { value: url ? SourceMap.load(url, this.file ?? process.cwd(), this.toLocal) : undefined };
    return this.#map.value;
  }

  /** Whether code from this file is in it. A dependency's map is read only for a dependency's file. */
  holds(file: string): boolean {
    return (
      this.file === file || ((this.user || isDependency(file)) && (this.map?.files.includes(file) ?? false))
    );
  }

  /** Nothing for code that no file holds: Node's own, and what a compiler added. */
  original(position: Position, loosely = true): FileLine | undefined {
    if (this.map && !this.showGenerated) return this.map.original(position, loosely);
    return this.file === undefined || this.rewritten
      ? undefined
      : { file: this.file, line: position.lineNumber + 1 };
  }

  place(position: Position): Place {
    const found = this.original(position);
    if (found) return { ...found, library: isDependency(found.file) || !this.user };
    // The line is one of generated code, which the file does not hold.
    const generated = this.rewritten || this.map?.files.includes(this.file ?? '');
    const file = generated ? `<generated from ${path.basename(this.file ?? '')}>` : (this.file ?? this.url);
    return { file, line: position.lineNumber + 1, library: true };
  }

  /** Finds out whether a script without a map has its file's lines. */
  compare(): Promise<void> {
    return (this.#compared ??= (async () => {
      const { file } = this;
      if (!file || this.map) return;
      // An edit since the load is no rewriting, and the report tells of it.
      if ((statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > this.#loadedAt) return;
      const [written, { source }] = [readText(file), await this.text()];
      this.rewritten = written !== undefined && !hasLinesOf(source, written, this.parsed.startLine);
    })());
  }

  /** V8 puts a return just past its statement, which in dense code maps to whatever comes next. */
  async insideReturn<P extends Position>(position: P): Promise<P> {
    if (!this.map || !position.columnNumber) return position;
    const [text, { returnEnds }] = await Promise.all([this.text(), this.outline()]);
    return returnEnds.has(text.offset(position))
      ? { ...position, columnNumber: position.columnNumber - 1 }
      : position;
  }

  names(): Promise<ScriptNames | undefined> {
    return (this.#names ??= Promise.all([this.text(), import('./names/script-names.js')]).then(
      ([text, { ScriptNames }]) => {
        if (text.source.length > MAX_NAMED_CHARS) return undefined;
        const map = this.showGenerated ? undefined : this.map;
        return ScriptNames.of(text.source, {
          mapped: map !== undefined,
          originAt(offset) {
            const position = text.position(offset);
            return map ? map.origin(position) : { file: '', line: position.lineNumber + 1, exact: true };
          },
          textOf: (file) => map?.linesOf(file).join('\n') ?? '',
        });
      },
    ));
  }

  text(): Promise<ScriptText> {
    return (this.#text ??= this.cdp
      .request<Debugger.GetScriptSourceReturnType>('Debugger.getScriptSource', { scriptId: this.id })
      .then(({ scriptSource }) => new ScriptText(scriptSource, this.parsed)));
  }

  outline(): Promise<Outline> {
    return (this.#outline ??= Promise.all([this.text(), import('./syntax.js')]).then(
      ([{ source }, { outlineOf }]) => outlineOf(source),
    ));
  }

  /** The innermost function around a position. */
  async functionAt(position: Position): Promise<FunctionOutline | undefined> {
    const offset = (await this.text()).offset(position);
    // Inner functions are listed before the ones around them.
    return (await this.outline()).functions.find(({ start, end }) => start <= offset && offset <= end);
  }

  /** The `catch` and `finally` blocks of the same function that a throw at this position leads to. */
  async handlersAround(position: Position): Promise<Handler[]> {
    const offset = (await this.text()).offset(position);
    const from = (await this.functionAt(position))?.start ?? 0;
    return (await this.outline()).handlers.filter(
      ({ start, entry }) => from <= start && start <= offset && offset < entry,
    );
  }

  /** Where V8 can stop in the function around `start`, from there on. */
  async stopsFrom(start: Position): Promise<Debugger.BreakLocation[]> {
    const range = { start: { ...start, scriptId: this.id }, restrictToFunction: true };
    const answer = await this.cdp.request<Debugger.GetPossibleBreakpointsReturnType>(
      'Debugger.getPossibleBreakpoints',
      range,
    );
    return answer.locations;
  }
}

/** Wrappers and type stripping change lines but keep them in place, so each must share a word with the file's. */
function hasLinesOf(source: string, written: string, startLine: number): boolean {
  if (source === written) return true;
  const running = linesIn(source);
  const wordsIn = (line: string): string[] => line.match(/\w+/g) ?? [];
  return linesIn(written).every((line, index) => {
    const words = wordsIn(line);
    const counterpart = running[index - startLine];
    if (words.length === 0 || index < startLine) return true;
    if (counterpart === undefined) return false;
    const others = new Set(wordsIn(counterpart));
    return others.size === 0 || words.some((word) => others.has(word));
  });
}

/** Converts between offsets in a script's text and V8's positions, which may start anywhere. */
export class ScriptText {
  readonly #lineStarts = [0];

  constructor(
    readonly source: string,
    private readonly origin: { startLine: number; startColumn: number },
  ) {
    for (const match of source.matchAll(/\r\n|[\r\n\u2028\u2029]/g))
      this.#lineStarts.push(match.index + match[0].length);
  }

  position(offset: number): Position {
    let line = 0;
    for (let past = this.#lineStarts.length; past - line > 1;) {
      const middle = (line + past) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) line = middle;
      else past = middle;
    }
    const column = offset - (this.#lineStarts[line] ?? 0) + (line === 0 ? this.origin.startColumn : 0);
    return { lineNumber: line + this.origin.startLine, columnNumber: Math.max(column, 0) };
  }

  hasWordAt(position: Position, word: string): boolean {
    const offset = this.offset(position);
    return this.source.startsWith(word, offset) && !/[\w$]/.test(this.source.charAt(offset + word.length));
  }

  offset({ lineNumber, columnNumber = 0 }: Position): number {
    const line = lineNumber - this.origin.startLine;
    return (this.#lineStarts[line] ?? 0) + columnNumber - (line === 0 ? this.origin.startColumn : 0);
  }
}

export type Scripts = ReadonlyMap<string, Script>;
