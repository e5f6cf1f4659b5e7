// Hides secrets in what leaves the server. It guards against accidents: a caller can still evaluate its way to one.
import { isBlank, isSecret, secrecyOf, type Secrecy } from './secrets/names.js';
import { BEFORE_QUOTE, maskPairs } from './secrets/pairs.js';
import { MASK, maskShapes } from './secrets/shapes.js';

export { MASK };

/** Calls that tell of a value without showing it. */
const MEASURE = /^\s*(?:(?:len|strlen|sizeof|type|id|hash|bool|count|gettype)\s*\(|typeof\b)/;
/** Calls that hand their receiver's text on. */
const CONVERSION =
  /^(?:strip|trim|encode|decode|clone|unwrap|c_str|as_str|to_s|to_string|toString|get_secret_value)$/;
const CODE =
  /^(?:<(?:function|class|module|bound|built-in|optimized|not )|\[?(?:async )?(?:function|class)\b|ƒ)/i;

/** Masks well-known kinds of secret, and the values of secret-named pairs. Takes linear time. */
export function maskText(text: string): string {
  return maskPairs(maskShapes(text));
}

/** An expression is named by its last word: `cfg.db_password`, `os.environ['API_KEY']`, `getPassword()`. */
function secrecyOfExpression(expression: string): Secrecy {
  if (MEASURE.test(expression)) return 'none';
  const tail = expression.slice(-200);
  const lookedUp = /\(\s*["']([\w-]+)["']\s*,/.exec(tail)?.[1];
  const last = tail.match(/[A-Za-z_]\w*(?:-\w+)*/g)?.findLast((word) => !CONVERSION.test(word));
  return secrecyOf(lookedUp ?? last ?? '');
}

/** Masks the value of a variable or an expression, given in its language's notation. */
export function maskNamed(name: string, value: string): string {
  const secrecy = secrecyOfExpression(name);
  if (secrecy === 'none') return maskText(value);
  const head = value.slice(0, 200);
  const opening = BEFORE_QUOTE.exec(head)?.[0];
  const secret =
    opening === undefined
      ? isSecret(secrecy, head) && !isBlank(head) && !CODE.test(head)
      : isSecret(secrecy, head.slice(opening.length).replace(/["'`]\)?$/, ''));
  return secret ? MASK : maskText(value);
}
