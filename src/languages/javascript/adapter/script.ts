import type { Debugger } from 'node:inspector';
import { isDependency, isUserScript } from './agent/contract.js';
import type { Cdp } from './cdp.js';
import { fileOf, SourceMap, type FileLine, type Position, type ToLocal } from './source-map.js';
import type { FunctionOutline, Outline } from './syntax.js';

export interface Place {
  /** A local file, or else a label such as `node:fs`. */
  file: string;
  line: number;
  library: boolean;
}

/** One script that V8 has compiled. All that is costly about it is worked out on first use. */
export class Script {
  readonly id: string;
  readonly url: string;
  /** A breakpoint is on the generated file itself, so that is the file to show. */
  showGenerated = false;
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

  get lastLine(): number {
    return this.parsed.endLine + 1;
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
    return this.file === undefined ? undefined : { file: this.file, line: position.lineNumber + 1 };
  }

  place(position: Position): Place {
    const found = this.original(position);
    if (found) return { ...found, library: isDependency(found.file) || !this.user };
    return { file: this.file ?? this.url, line: position.lineNumber + 1, library: true };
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
    const line = this.#lineStarts.findLastIndex((start) => start <= offset);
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
