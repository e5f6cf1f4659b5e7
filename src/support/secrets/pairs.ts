// Secrets that are known by the name before them: `password='x'`, `"api_key": "x"`, `--password x`.
import { isBlank, isSecret, kindOf, secrecyInQuery, secrecyOf, type Secrecy } from './names.js';
import type { Secret, Span } from './span.js';

/** How far a decision may look either way. The bound keeps the whole pass linear. */
const REACH = 200;
const ITEMS_REACH = 1000;
const ITEMS_DEPTH = 4;
const HINT = /pass|pw|secret|token|key|auth|credential|cookie|[?&](?:[\w-]{0,20}sig|jwt|code|session|sid)/gi;
const REST_OF_NAME = /[\w-]*/y;
const NAME_CHARACTER = /[\w-]/;
/** The name's closing quote or bracket, any declared type, and the operator. */
const SEPARATOR =
  /^(?:\\?["'])?(?:\[\d*\]|\]|: ?&?[\w.]+(?= = ))?(?:[ \t]*(?:=>\s*|:=|[=!]==?|=|:(?!:))[ \t]*|(?<=["']), ?(?=b?["']))/;
/** What debuggers and languages put before a string's opening quote. */
export const BEFORE_QUOTE =
  /^(?:\([\w *]+\) ?)?(?:0x[\da-f]+ |string\(\d+\) |(?:Some|Ok|String::from|\[\]byte|bytearray)\()?(?:[bruLU@]|u8)?(\\?["'`])/;
const AUTH_SCHEME = /^(?:Bearer|Basic|Token|Digest|Negotiate) +/i;
/** What a template has where the secret will go: `$PW`, `${pw}`, `{pw}`, `#{pw}`, `%s:%s`. */
const PLACEHOLDER = /^(?:\$\{.*|\$[A-Za-z_]+|(?:#?\{[\w.@]*\}|%[sv]|:)+|<masked.*|)$/;

/** Where a quoted value ends. One that was cut short ends with its line. */
function endOfQuoted(text: string, start: number, quote: string): number {
  let at = start;
  while (at < text.length && text[at] !== '\n' && !text.startsWith(quote, at)) {
    at += text[at] === '\\' ? 2 : 1;
  }
  return Math.min(at, text.length);
}

function endOfBare(text: string, start: number, inQuery: boolean): number {
  // Punctuation may be part of a password; before a space or another pair it is the list's.
  const end = inQuery
    ? /[\s"'`&#<>\\)]|$/g
    : /[\s"'`]|\\[nr"']|[,;)}\]]{1,9}:?(?=[\s"']|$)|[,;&]\w{1,40}=|$/g;
  end.lastIndex = start;
  return end.exec(text)?.index ?? text.length;
}

/** In `input("Password: ")`, the quote after the name closes a string. */
function closesString(text: string, at: number, quote: string): boolean {
  const line =
    text
      .slice(Math.max(0, at - REACH), at)
      .split('\n')
      .at(-1) ?? '';
  return line.split(quote).length % 2 === 0 && !/^\w/.test(text.charAt(at + quote.length));
}

/** Source code says `password=password` and `password: str`, and prose says `password: too short`. */
function isCodeOrProse(value: string, spaced: boolean): boolean {
  if (/^(?:[<{[(&*:]|\/\/$|#$|[\w.:$>-]+[([<{])/.test(value)) return true;
  const reference = /^[$@]?(?:\w+(?:\.|->))*([A-Za-z_]+)$/.exec(value)?.[1];
  return reference !== undefined && (spaced || secrecyOf(reference) !== 'none');
}

function quotedSecret(text: string, start: number, quote: string, secrecy: Secrecy): Span | undefined {
  const ahead = text.slice(start, start + REACH);
  const value = ahead.slice(0, endOfQuoted(ahead, 0, quote));
  if (PLACEHOLDER.test(value.replace(AUTH_SCHEME, '')) || !isSecret(secrecy, value)) return undefined;
  return { start, end: endOfQuoted(text, start, quote) };
}

/** The quoted items and values of the list or map that follows `from`. Keys and subscripts are none. */
export function findItems(text: string, from: number, limit = Infinity): Secret[] {
  const token = /(\\?["'`])|[[({]|([\])}])/g;
  const items: Secret[] = [];
  let depth = 0;
  token.lastIndex = from;
  const part = text.slice(0, from + limit);
  for (let match = token.exec(part); match; match = token.exec(part)) {
    const [, quote, closing] = match;
    if (quote === undefined) {
      depth += closing === undefined ? 1 : -1;
      // In a whole value, a type's brackets may come first: `[]string{"a"}`.
      if (limit !== Infinity && (depth <= 0 || depth > ITEMS_DEPTH)) break;
      continue;
    }
    const start = token.lastIndex;
    const end = endOfQuoted(text, start, quote);
    token.lastIndex = end + quote.length;
    const isKey = /^\]?\s*(?::|=>)/.test(text.slice(token.lastIndex, token.lastIndex + 8));
    const isArgument =
      limit !== Infinity && /\w[[(]$/.test(text.slice(Math.max(match.index - 2, 0), match.index));
    if (!isKey && !isArgument && !PLACEHOLDER.test(text.slice(start, end))) items.push({ start, end });
  }
  return items;
}

/** Whether a name and the text after its comma are a pair, as a header's tuple is, and not two names of a list. */
function isListedPair(word: string, rest: string): boolean {
  const value = /^b?["']([^"']*)/.exec(rest)?.[1] ?? '';
  return (
    word.startsWith('--') || AUTH_SCHEME.test(value) || (/\d/.test(value) && secrecyOf(value) === 'none')
  );
}

function secretsAfter(text: string, name: Span): Secret[] {
  const word = text.slice(name.start, name.end);
  const after = text.slice(name.end, name.end + REACH);
  const isFlag = word.startsWith('--');
  const separator = (SEPARATOR.exec(after) ?? (isFlag ? /^ +(?!-)/.exec(after) : null))?.[0];
  if (separator === undefined) return [];
  const rest = after.slice(separator.length);
  if (separator.includes(',') && !isListedPair(word, rest)) return [];
  const before = separator === '=' ? text.charAt(name.start - 1) : '';
  const inQuery = /[?&]/.test(before);
  const secrecy = inQuery
    ? secrecyInQuery(word, rest.slice(0, endOfBare(rest, 0, true)))
    : secrecyOfPair(word, before, rest);
  if (secrecy === 'none') return [];

  let start = name.end + separator.length;
  const kind = kindOf(word);
  if (secrecy !== 'possible' && /^[[({]\s*(?:[[({]|b?\\?["']|\w+: )/.test(rest))
    return findItems(text, start, ITEMS_REACH);
  const [opening, quote] = BEFORE_QUOTE.exec(rest) ?? [];
  if (opening !== undefined && quote !== undefined) {
    start += opening.length;
    const secret =
      !closesString(text, start - quote.length, quote) && quotedSecret(text, start, quote, secrecy);
    return secret ? [{ ...secret, kind }] : [];
  }

  const scheme = AUTH_SCHEME.exec(rest)?.[0] ?? '';
  start += scheme.length;
  const ahead = text.slice(start, start + REACH);
  const value = ahead.slice(0, endOfBare(ahead, 0, inQuery));
  if (!isSecret(secrecy, value) || PLACEHOLDER.test(value) || (!inQuery && isBlank(value))) return [];
  const literal = inQuery || isFlag || (separator === '=' && word === word.toUpperCase());
  if (!literal && isCodeOrProse(value, separator.includes(' ') && scheme === '')) return [];
  return [{ start, end: endOfBare(text, start, inQuery), kind }];
}

/** In a connection string, `;Pwd=` is the password. In a list of variables, `PWD=/` is a folder. */
function secrecyOfPair(word: string, before: string, rest: string): Secrecy {
  return before === ';' && /^(?:pwd|pass)$/i.test(word) && !rest.startsWith('/')
    ? 'certain'
    : secrecyOf(word);
}

function nameAround(text: string, inside: number): Span {
  let start = inside;
  while (start > inside - REACH && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  REST_OF_NAME.lastIndex = inside;
  REST_OF_NAME.test(text);
  return { start, end: REST_OF_NAME.lastIndex };
}

export function findPairs(text: string): Secret[] {
  const secrets: Secret[] = [];
  HINT.lastIndex = 0;
  while (HINT.test(text)) {
    const name = nameAround(text, HINT.lastIndex);
    const found = secretsAfter(text, name);
    secrets.push(...found);
    HINT.lastIndex = found.at(-1)?.end ?? name.end;
  }
  return secrets;
}
