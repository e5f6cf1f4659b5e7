// Secrets that are known by the name before them: `password='x'`, `"api_key": "x"`, `--password x`.
import { isBlank, isSecret, secrecyInQuery, secrecyOf, type Secrecy } from './names.js';
import { MASK } from './shapes.js';

/** How far a decision may look either way. The bound keeps the whole pass linear. */
const REACH = 200;
const HINT = /pass|pw|secret|token|key|auth|credential|cookie|[?&](?:[\w-]{0,20}sig|jwt|code|session|sid)/gi;
const REST_OF_NAME = /[\w-]*/y;
const NAME_CHARACTER = /[\w-]/;
/** The name's closing quote or bracket, any declared type, and the operator. */
const SEPARATOR =
  /^(?:\\?["'])?(?:\[\d*\]|\]|: ?&?[\w.]+(?= = ))?(?:[ \t]*(?:=>\s*|:=|[=!]==?|=|:(?!:))[ \t]*|(?<=["']), ?(?=["']))/;
/** What debuggers and languages put before a string's opening quote. */
export const BEFORE_QUOTE =
  /^(?:\([\w *]+\) ?)?(?:0x[\da-f]+ |string\(\d+\) |(?:Some|Ok|String::from|\[\]byte|bytearray)\()?(?:[bruLU@]|u8)?(\\?["'`])/;
const AUTH_SCHEME = /^(?:Bearer|Basic|Token|Digest|Negotiate) +/i;
/** What a template has where the secret will go: `$PW`, `${pw}`, `{pw}`, `#{pw}`, `%s:%s`. */
const PLACEHOLDER = /^(?:\$\{.*|\$[A-Za-z_]+|(?:#?\{[\w.@]*\}|%[sv]|:)+|<masked>|)$/;

interface Span {
  start: number;
  end: number;
}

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

function secretAfter(text: string, name: Span): Span | undefined {
  const word = text.slice(name.start, name.end);
  const after = text.slice(name.end, name.end + REACH);
  const isFlag = word.startsWith('--');
  const separator = (SEPARATOR.exec(after) ?? (isFlag ? /^ +(?!-)/.exec(after) : null))?.[0];
  if (separator === undefined) return undefined;
  const inQuery = separator === '=' && /[?&]/.test(text.charAt(name.start - 1));
  const secrecy = inQuery ? secrecyInQuery(word) : secrecyOf(word);
  // A list of names is no pair, but a flag and its value in an argv are, and so is a header's tuple.
  const listed = separator.includes(',') && !isFlag && !AUTH_SCHEME.test(after.slice(separator.length + 1));
  if (secrecy === 'none' || listed) return undefined;

  let start = name.end + separator.length;
  const [opening, quote] = BEFORE_QUOTE.exec(after.slice(separator.length)) ?? [];
  if (opening !== undefined && quote !== undefined) {
    start += opening.length;
    return closesString(text, start - quote.length, quote)
      ? undefined
      : quotedSecret(text, start, quote, secrecy);
  }

  const scheme = AUTH_SCHEME.exec(after.slice(separator.length))?.[0] ?? '';
  start += scheme.length;
  const ahead = text.slice(start, start + REACH);
  const value = ahead.slice(0, endOfBare(ahead, 0, inQuery));
  if (!isSecret(secrecy, value) || PLACEHOLDER.test(value) || (!inQuery && isBlank(value))) return undefined;
  const literal = inQuery || isFlag || (separator === '=' && word === word.toUpperCase());
  if (!literal && isCodeOrProse(value, separator.includes(' ') && scheme === '')) return undefined;
  return { start, end: endOfBare(text, start, inQuery) };
}

function nameAround(text: string, inside: number): Span {
  let start = inside;
  while (start > inside - REACH && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  REST_OF_NAME.lastIndex = inside;
  REST_OF_NAME.test(text);
  return { start, end: REST_OF_NAME.lastIndex };
}

export function maskPairs(text: string): string {
  let masked = '';
  let copied = 0;
  HINT.lastIndex = 0;
  while (HINT.test(text)) {
    const name = nameAround(text, HINT.lastIndex);
    const secret = secretAfter(text, name);
    if (secret) {
      masked += text.slice(copied, secret.start) + MASK;
      copied = secret.end;
    }
    HINT.lastIndex = secret?.end ?? name.end;
  }
  return masked + text.slice(copied);
}
