import { INSERTION_END, INSERTION_START } from '../tables.js';

export interface Insertion {
  at: number;
  text: string;
}

const COMMENT_OR_TOKEN = /\/\/.*|\/\*[^]*?\*\/|=>|\S/g;

/** Text to insert into code. Insertions at one offset keep their order, so open before descending and close after. */
export class Edits {
  readonly #insertions: Insertion[] = [];

  constructor(readonly code: string) {}

  /** The text may still be changed through the result. */
  insert(at: number, text: string): Insertion {
    const insertion = { at, text };
    this.#insertions.push(insertion);
    return insertion;
  }

  /** The offset just after the next `token`. Only punctuation, keywords and comments may come before it. */
  after(token: string, from: number): number {
    COMMENT_OR_TOKEN.lastIndex = from;
    for (let found; (found = COMMENT_OR_TOKEN.exec(this.code));) {
      if (found[0] === token) return COMMENT_OR_TOKEN.lastIndex;
    }
    throw new Error(`no ${token} after offset ${from}`);
  }

  /** The code up to `end` with the insertions, and the offset and length of each. */
  apply(end: number): { text: string; insertions: number[] } {
    const joined = new Map<number, string>();
    for (const { at, text } of this.#insertions.sort((a, b) => a.at - b.at)) {
      if (text) joined.set(at, (joined.get(at) ?? '') + text);
    }
    const insertions: number[] = [];
    let text = '';
    let done = 0;
    for (const [at, inserted] of joined) {
      const marked = INSERTION_START + inserted + INSERTION_END;
      text += this.code.slice(done, at) + marked;
      insertions.push(at, marked.length);
      done = at;
    }
    return { text: text + this.code.slice(done, end), insertions };
  }
}
