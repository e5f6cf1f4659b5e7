import { badInput } from '../../protocol/errors.js';

/** A word keeps its quotes in `text`. `start` and `end` are its place in the line. */
export interface Token {
  kind: 'word' | 'operator' | 'redirect';
  text: string;
  start: number;
  end: number;
}

const REDIRECT = /^(?:&>>?|\d?(?:<<<|<<|>>|>&|<&|>\||<|>))/;
const OPERATOR = /^(?:&&|\|\||\|&|[|;&\n()])/;
const CLOSERS: Record<string, string> = { "'": "'", '"': '"', '`': '`', '$(': ')', '${': '}', '(': ')' };
// On Windows a backslash is part of a path.
const ESCAPES = process.platform !== 'win32';

/** Splits a shell line at its spaces and operators, minding quotes and substitutions. It expands nothing. */
export function tokenise(line: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < line.length;) {
    const rest = line.slice(start);
    const blank = /^(?:[ \t\r]+|\\\r?\n|#.*)/.exec(rest)?.[0];
    if (blank) {
      start += blank.length;
      continue;
    }
    const redirect = REDIRECT.exec(rest)?.[0];
    const symbol = redirect ?? OPERATOR.exec(rest)?.[0];
    const end = symbol ? start + symbol.length : endOfWord(line, start);
    tokens.push({
      kind: redirect ? 'redirect' : symbol ? 'operator' : 'word',
      text: line.slice(start, end),
      start,
      end,
    });
    start = end;
  }
  return tokens;
}

function endOfWord(line: string, start: number): number {
  const open: string[] = [];
  let at = start;
  for (; at < line.length; at++) {
    const char = line.charAt(at);
    const inside = open.at(-1);
    const pair = line.slice(at, at + 2);
    if (inside === undefined && /[ \t\r\n|&;<>()]/.test(char)) break;
    if (inside !== undefined && char === CLOSERS[inside]) open.pop();
    else if (inside === "'") continue;
    else if (char === '\\' && ESCAPES) at++;
    else if (pair === '$(' || pair === '${') open.push(line.slice(at++, at + 1));
    else if (char === '`' || (inside !== '"' && (char === '"' || char === "'" || char === '(')))
      open.push(char);
  }
  if (open.length > 0) {
    throw badInput(
      `The command has a ${open.at(-1) ?? ''} that is never closed: ${line.slice(start, start + 60)}. Close it.`,
    );
  }
  return Math.min(at, line.length);
}

/** The word without its quotes, or undefined when only a shell can say: it holds a variable, a glob or the like. */
export function literal(word: string): string | undefined {
  if (word.startsWith('~')) return undefined;
  const parts = ESCAPES
    ? /'([^']*)'|"((?:[^"\\$`]|\\[^])*)"|\\([^])|([^'"\\$`*?[{]+)/y
    : /'([^']*)'|"([^"]*)"|(\b\B)|([^'"]+)/y;
  let value = '';
  while (parts.lastIndex < word.length) {
    const match = parts.exec(word);
    if (!match) return undefined;
    const [, single, double, escaped, plain] = match;
    const unescaped = ESCAPES ? double?.replace(/\\([$`"\\])|\\\n/g, '$1') : double;
    value += single ?? unescaped ?? escaped?.replace('\n', '') ?? plain ?? '';
  }
  return value;
}
