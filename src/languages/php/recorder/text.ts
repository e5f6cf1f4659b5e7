// A PHP file's tokens, and insertions between them. php-parser's own positions leave out parentheses.
import { parser, type Node } from '../syntax.js';

export interface Token {
  /** As `T_RETURN`, or the character itself. */
  type: string;
  text: string;
  start: number;
}

const IGNORED = /^T_(WHITESPACE|COMMENT|DOC_COMMENT)$/;
const OPENING = /^([([{]|T_CURLY_OPEN|T_DOLLAR_OPEN_CURLY_BRACES|T_ATTRIBUTE)$/;
const CLOSING = /^[)\]}]$/;
const ENDING = /^([;,]|T_CLOSE_TAG|T_AS)$/;
/** The head of a closure or an anonymous class may hold a colon or a comma. It lasts up to this token. */
const BODY_STARTS: Partial<Record<string, string>> = {
  T_FUNCTION: '{',
  T_CLASS: '{',
  T_FN: 'T_DOUBLE_ARROW',
};

export class Text {
  readonly tokens: Token[] = [];
  readonly #indexes = new Map<number, number>();
  readonly #insertions: { at: number; text: string }[] = [];

  /** `code` has one character for each byte. */
  constructor(readonly code: string) {
    let start = 0;
    for (const token of parser.tokenGetAll(code)) {
      const [type = '', text = ''] = typeof token === 'string' ? [token, token] : token;
      if (!IGNORED.test(type)) this.tokens.push({ type, text, start });
      start += text.length;
    }
    this.tokens.forEach((token, index) => this.#indexes.set(token.start, index));
  }

  type(index: number): string {
    return this.tokens[index]?.type ?? ';';
  }

  /** The index of a node's first token. */
  indexOf(node: Node): number {
    const index = this.#indexes.get(node.loc.start.offset);
    if (index === undefined)
      throw new Error(`the ${node.kind} at line ${node.loc.start.line} is not understood`);
    return index;
  }

  /** The same for a statement, which may begin with parentheses. */
  startOf(statement: Node): number {
    let index = this.indexOf(statement);
    while (/^[(@]$/.test(this.type(index - 1))) index--;
    return index;
  }

  /** The first token of this type, from `index` on, that is in no brackets opened since. */
  find(index: number, type: string): number {
    let at = index;
    while (at < this.tokens.length && this.type(at) !== type) at = this.#next(at);
    return at;
  }

  /** The token that closes the bracket at `index`. */
  closing(index: number): number {
    let at = index + 1;
    while (at < this.tokens.length && !CLOSING.test(this.type(at))) at = this.#next(at);
    return at;
  }

  /** The token after an expression that reaches as far as it can, as that of an `include` does. */
  endOfExpression(index: number): number {
    let at = index;
    for (
      let questions = 0;
      !ENDING.test(this.type(at)) && !CLOSING.test(this.type(at));
      at = this.#next(at)
    ) {
      const bodyStart = BODY_STARTS[this.type(at)];
      if (bodyStart && this.type(at - 1) !== 'T_DOUBLE_COLON') at = this.find(at, bodyStart);
      if (this.type(at) === '?') questions++;
      if (this.type(at) === ':' && questions-- === 0) break;
    }
    return at;
  }

  /** Insertions at one place keep their order. */
  before(index: number, text: string): void {
    this.#insertions.push({ at: this.tokens[index]?.start ?? this.code.length, text });
  }

  after(index: number, text: string): void {
    const token = this.tokens[index];
    if (token) this.#insertions.push({ at: token.start + token.text.length, text });
  }

  edited(): string {
    let from = 0;
    const parts = this.#insertions
      .toSorted((a, b) => a.at - b.at)
      .map(({ at, text }) => this.code.slice(from, (from = at)) + text);
    return parts.join('') + this.code.slice(from);
  }

  #next(index: number): number {
    return (OPENING.test(this.type(index)) ? this.closing(index) : index) + 1;
  }
}
