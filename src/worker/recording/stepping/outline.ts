// Where functions and statements begin and end, which debuggers do not tell. It goes by brackets and indentation.
import { readFileSync } from 'node:fs';
import type { RecordedStatement } from '../../../protocol/recording.js';
import { splitLines } from '../../../support/text.js';
import { namesOn } from '../../report/line-variables.js';

const TEXT_OR_COMMENT =
  /\/\/.*|\/\*[^]*?\*\/|(?<!\S)# .*|\br(#+)"[^]*?"\1|"(?:[^"\\]|\\[^])*"|`[^`]*`|'(?:[^'\\\n]|\\.[^'\n]{0,8})'/g;
const NO_STATEMENT = /^[\s{}()[\];,]*(?:(?:else|end)[\s{:]*)?$/;
const GOES_ON_BELOW = /(?:&&|\|\||[=.]|\s[-+*/|&])\s*$/;
const GOES_ON_FROM_ABOVE = /^\s*(?:\.\w|&&|\|\||[-+*/|&?:]\s)/;
const WORD = /[$@]*[\p{L}_][\p{L}\p{N}_]*/gu;
const LOOP = /\b(?:for|foreach|while|until|loop|do)\b/;
const HEADER_LINES = 12;

/** One source file, without its comments and the insides of its strings. */
export class Outline {
  readonly #code: string[];

  constructor(text: string) {
    const blank = (found: string): string => (/^[/#]/.test(found) ? '' : '""') + found.replace(/[^\n]/g, '');
    this.#code = splitLines(text.replace(TEXT_OR_COMMENT, blank));
  }

  static of(file: string): Outline {
    try {
      return new Outline(readFileSync(file, 'utf8'));
    } catch {
      return new Outline('');
    }
  }

  get length(): number {
    return this.#code.length;
  }

  /** Whether the line holds more than brackets. */
  hasStatement(line: number): boolean {
    return !NO_STATEMENT.test(this.#at(line));
  }

  /** Whether the line begins a loop, or is one. */
  hasLoop(line: number): boolean {
    return LOOP.test(this.#at(line));
  }

  /** Whether a line is C's `for (int name = …`, whose variable exists before it is set. */
  declaresCounter(line: number, name: string): boolean {
    return /\bfor\s*\(([^;]*)/.exec(this.#at(line))?.[1]?.match(WORD)?.includes(name) === true;
  }

  words(first: number, last: number): Set<string> {
    return new Set(
      this.#code
        .slice(first - 1, last)
        .join(' ')
        .match(WORD),
    );
  }

  /** The line that declares the function in whose body `line` is. */
  declarationOf(name: string, line: number): number | undefined {
    const word = /[\p{L}\p{N}_$]+$/u.exec(name)?.[0];
    const indent = this.#indent(line);
    for (let at = line; word !== undefined && at > 0; at--) {
      const isOutside = at === line || this.#indent(at) < indent;
      if (
        isOutside &&
        this.#at(at)
          .split(/[^\p{L}\p{N}_$]+/u)
          .includes(word)
      ) {
        if (at < line || this.#indent(at + 1) > indent || this.#at(at).includes('{')) return at;
      }
    }
    return undefined;
  }

  /** A C compiler places a function at its opening brace, which may be below its name. */
  headerStart(line: number): number {
    for (let at = line, depth = 0; at > 0 && at > line - HEADER_LINES; at--) {
      depth += balance(this.#at(at));
      if (depth >= 0 && !/^\s*[{:,]/.test(this.#at(at))) return at;
    }
    return line;
  }

  /** The words of a function's header, among which are its parameters. */
  headerWords(line: number, isClosure = false): Set<string> {
    const lines = this.#code.slice(line - 1, this.#headerEnd(line));
    // A closure's header follows whatever else is on its line.
    const header = lines
      .join(' ')
      .replace(isClosure ? /^.*?(?=\bfunc\(|\|[^|]*\|)/ : /^/, '')
      .replace(/\{[^{}]*$|\)\s*\{.*\}\s*$/, '');
    return new Set(header.match(WORD));
  }

  /** The last line of the function that is declared at `line`. */
  endOf(line: number): number {
    const headerEnd = this.#headerEnd(line);
    const next = this.#at(headerEnd + 1);
    if (this.#at(headerEnd).includes('{') || /^\s*(?:\{|where\b|:\s)/.test(next)) {
      let depth = 0;
      for (let at = headerEnd, opened = false; at <= this.length; at++) {
        for (const brace of this.#at(at).match(/[{}]/g) ?? []) {
          opened ||= brace === '{';
          depth = Math.max(depth + (brace === '{' ? 1 : -1), 0);
        }
        if (opened && depth === 0) return at;
      }
    }
    let end = headerEnd;
    for (let at = end + 1; at <= this.length; at++) {
      if (this.#at(at).trim() === '') continue;
      if (this.#indent(at) <= this.#indent(line)) break;
      end = at;
    }
    return end;
  }

  /** The statements of a function's body, each with all of its lines. */
  statements(line: number, end: number): RecordedStatement[] {
    const found: RecordedStatement[] = [];
    const headerEnd = this.#headerEnd(line);
    for (let first = headerEnd < end ? headerEnd + 1 : line; first <= end; first++) {
      if (!this.hasStatement(first)) continue;
      const last = this.#statementEnd(first, end);
      const reads = namesOn(
        this.#code
          .slice(first - 1, last)
          .join(' ')
          .replace(/^[^=(]*[\w\s]:?=(?!=)/, ''),
      );
      found.push({ line: first, ...(last > first && { end: last }), reads });
      first = last;
    }
    return found;
  }

  #headerEnd(line: number): number {
    for (let at = line, depth = 0; at < line + HEADER_LINES; at++) {
      depth += balance(this.#at(at));
      if (depth <= 0 || /\{\s*$/.test(this.#at(at))) return at;
    }
    return line;
  }

  #statementEnd(first: number, limit: number): number {
    let last = first;
    for (let depth = balance(this.#at(last)); last < limit; depth += balance(this.#at(++last))) {
      const goesOn = GOES_ON_BELOW.test(this.#at(last)) || GOES_ON_FROM_ABOVE.test(this.#at(last + 1));
      if (depth <= 0 && !goesOn) break;
    }
    return last;
  }

  #at(line: number): string {
    return this.#code[line - 1] ?? '';
  }

  #indent(line: number): number {
    return this.#at(line).search(/\S|$/);
  }
}

/** How many more round and square brackets the text opens than it closes. */
function balance(text: string): number {
  return text.replace(/[^([]/g, '').length - text.replace(/[^)\]]/g, '').length;
}
