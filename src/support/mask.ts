// Hides secrets in what leaves the server. It guards against accidents: a caller can still evaluate its way to one.
import { isBlank, isSecret, kindOf, secrecyOf } from './secrets/names.js';
import { BEFORE_QUOTE, findItems, findPairs } from './secrets/pairs.js';
import { findHeadlessKey, findPrivateKeys } from './secrets/private-keys.js';
import { findShapes } from './secrets/shapes.js';
import { MASK, merged, type Secret } from './secrets/span.js';

export { MASK };

/** Calls that tell of a value without showing it. */
const MEASURE = /^\s*(?:(?:len|strlen|sizeof|type|id|hash|bool|count|gettype)\s*\(|typeof\b)/;
/** Calls that hand their receiver's text on. */
const CONVERSION =
  /^(?:strip|trim|encode|decode|clone|unwrap|c_str|as_str|to_s|to_string|toString|get_secret_value)$/;
const CODE =
  /^(?:<(?:function|class|module|bound|built-in|optimized|not )|\[?(?:async )?(?:function|class)\b|ƒ)/i;
const EXCEPTION = /^(?:\[|#<)?[\w.:\\]*(?:Error|Exception)(?:[(>]|: | [({])/;
/** Up to four small numbers. More of them could be a secret's bytes. */
const FEW_NUMBERS = /^[^'"`]{0,30}?[[({] ?-?\d{1,3}(?:,? -?\d{1,3}){0,3},? ?[\])}]$/;

/** Well-known kinds of secret, and the values of secret-named pairs. Takes linear time. */
export function findSecrets(text: string): Secret[] {
  return merged([...findPrivateKeys(text), ...findShapes(text), ...findPairs(text)]);
}

/** In the value of a variable or an expression, given in its language's notation. */
export function findSecretsOfValue(expression: string, value: string): Secret[] {
  const name = nameOf(expression);
  const secrecy = secrecyOf(name);
  const head = value.slice(0, 200);
  const inside = (): Secret[] => merged([...findSecrets(value), ...findHeadlessKey(value)]);
  const opening = BEFORE_QUOTE.exec(head)?.[0];
  const whole = [{ start: 0, end: value.length, kind: kindOf(name) }];
  if (secrecy === 'none') return inside();
  if (opening !== undefined)
    return isSecret(secrecy, head.slice(opening.length).replace(/["'`]\)?$/, '')) ? whole : inside();
  if (isBlank(head) || [CODE, EXCEPTION, FEW_NUMBERS].some((harmless) => harmless.test(head)))
    return inside();
  if (secrecy === 'items') return merged([...findItems(value, 0), ...inside()]);
  return isSecret(secrecy, head) ? whole : inside();
}

/** Whether the name is a plural such as `passwords`. */
export function namesManySecrets(expression: string): boolean {
  return secrecyOf(nameOf(expression)) === 'items';
}

/** An expression is named by its last word: `cfg.db_password`, `os.environ['API_KEY']`, `getPassword()`. */
function nameOf(expression: string): string {
  if (MEASURE.test(expression)) return '';
  const tail = expression.slice(-200);
  const lookedUp = /\(\s*["']([\w-]+)["']\s*,/.exec(tail)?.[1];
  const last = tail.match(/[A-Za-z_]\w*(?:-\w+)*/g)?.findLast((word) => !CONVERSION.test(word)) ?? '';
  // `passwords[0]` is a password.
  return lookedUp ?? (secrecyOf(last) === 'items' && tail.endsWith(']') ? last.replace(/s$/i, '') : last);
}

/** Masks the texts of one reply. Where two secrets of one kind differ, so do their masks. */
export class Masker {
  readonly #seen = new Map<string, Map<string, number>>();

  mask(text: string, secrets = findSecrets(text)): string {
    let masked = '';
    let copied = 0;
    for (const secret of secrets) {
      masked += text.slice(copied, secret.start) + this.#maskFor(text, secret);
      copied = secret.end;
    }
    return masked + text.slice(copied);
  }

  #maskFor(text: string, { start, end, kind }: Secret): string {
    const secret = text.slice(start, end);
    // Of one that was cut short, or masked before, nothing can be said.
    const isPartial = /…|\.\.\.|<masked/.test(text.slice(start, end + 3));
    if (kind === undefined || isPartial) return MASK;
    // The same secret reads differently in source, in a value and in output.
    const plain = secret
      .replace(BEFORE_QUOTE, '')
      .replace(/["'`]\)?$/, '')
      .replaceAll('\n', '\\n')
      .replaceAll('\\', '');
    const numbers = this.#seen.get(kind) ?? new Map<string, number>();
    const number = numbers.get(plain) ?? numbers.size + 1;
    this.#seen.set(kind, numbers.set(plain, number));
    return number === 1 ? MASK : `<masked: different value ${number}>`;
  }
}

export function maskText(text: string): string {
  return new Masker().mask(text);
}

/** Masks a message that was made from a template, in which each value is still known by its expression. */
export function maskFilled(template: ({ text: string } | { expression: string })[], message: string): string {
  const isSensitive = (expression: string): boolean => secrecyOf(nameOf(expression)) !== 'none';
  if (!template.some((part) => 'expression' in part && isSensitive(part.expression))) return message;

  // A value may hold the text that follows it. So each secret is given the earliest start and the latest end.
  const starts = [0];
  for (const part of template) {
    const from = starts.at(-1) ?? 0;
    starts.push('text' in part ? message.indexOf(part.text, from) + part.text.length : from);
  }
  const ends = [message.length];
  for (const part of template.toReversed()) {
    const [to = 0] = ends;
    ends.unshift('text' in part ? message.lastIndexOf(part.text, to - part.text.length) : to);
  }
  const secrets = template.flatMap((part, at) => {
    if ('text' in part || !isSensitive(part.expression)) return [];
    const start = starts[at] ?? 0;
    const found = findSecretsOfValue(part.expression, message.slice(start, ends[at + 1]));
    return found.map((secret) => ({ start: start + secret.start, end: start + secret.end }));
  });
  return new Masker().mask(message, merged(secrets));
}
