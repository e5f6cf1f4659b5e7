// Which names say that their value is a secret, and which values are worth hiding.

/**
 * - `certain`: any value under this name is a secret.
 * - `possible`: only one that looks like a credential.
 * - `items`: the name is a plural, and the texts in its list or map are secrets.
 */
export type Secrecy = 'certain' | 'possible' | 'items' | 'none';

const KEY_KINDS = 'api|app|secret|private|priv|access|account|signing|encryption|master|license|auth';
const TOKEN_KINDS = 'api|access|auth|oauth|refresh|bearer|session|secret|private|bot|github|gitlab|slack|npm';
const CERTAIN = new RegExp(
  '(?:password|passwd|passphrase|secret|secret_key_base' +
    `|(?:^|_)(?:(?:${KEY_KINDS})_?key|(?:${TOKEN_KINDS})_?token|authorization` +
    '|(?:db|mysql|smtp|redis|mail|user|admin)_(?:pass|pwd)))$',
);
const POSSIBLE = /(?:token|(?:^|_)(?:auth|credentials?|cookie|pass|pwd|pw))$/;
const IDENTIFIER_PART = /^(?:[A-Z]?[a-z]*|[A-Z]*)\d{0,4}$/;
const IN_QUERY = /(?:^|_)(?:key|sig|signature|jwt|code|session|sessionid|sid)$/;

/** `dbPassword2`, `DB-PASSWORD` and `db_password_b64` are all `db_password`. */
function normalised(name: string): string {
  return name
    .slice(-64)
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replaceAll('-', '_')
    .toLowerCase()
    .replace(/(?:_(?:value|str|string|bytes|b64|hex|pem|plain|confirm|confirmation|header))?[_\d]*$/, '');
}

/** Names that a reader would compare are of one kind: `password2`, `expected_password` and `oldPassword`. */
export function kindOf(name: string): string {
  return normalised(name).replace(/^_*(?:(?:expected|actual|want|got|old|new)_)?/, '');
}

/** The last word decides, so `password_file` and `max_tokens` name no secret. */
export function secrecyOf(name: string): Secrecy {
  const words = normalised(name);
  if (CERTAIN.test(words)) return 'certain';
  if (words.endsWith('s') && CERTAIN.test(words.slice(0, -1))) return 'items';
  // A variable like MAPS_KEY may hold a credential; a `key` or a `cache_key` in code is a dictionary's.
  return POSSIBLE.test(words) || name.endsWith('_KEY') ? 'possible' : 'none';
}

/** In a URL's query, short and vague names are the usual ones for credentials, though not with a plain word. */
export function secrecyInQuery(name: string, value: string): Secrecy {
  if (secrecyOf(name) !== 'none') return 'certain';
  const isPlain = /^(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,6}|\d{1,3})$/.test(value);
  return IN_QUERY.test(normalised(name)) && !isPlain ? 'certain' : 'none';
}

/** Long, unbroken, and mixed as random text is: not a word, a number, an identifier or a path. */
export function looksLikeCredential(value: string): boolean {
  const sample = value.slice(0, 200);
  if (!/^[\w+][\w+/=.~:|%-]{15,}/.test(sample) || /^0x[\da-f]+$|^\w:\/|\s/i.test(sample)) return false;
  const parts = sample.split(/[_.-]/);
  const hasWord = parts.some((part) => /^[a-z]{4,}$/i.test(part));
  if (parts.length > 2 && hasWord && parts.every((part) => IDENTIFIER_PART.test(part))) return false;
  const switches = sample.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0;
  return switches >= 2 || (switches === 1 && /\d{4}/.test(sample));
}

/** Whether a value is absent, or too small a number to be a PIN. To hide that would hide the bug. */
export function isBlank(value: string): boolean {
  return /^(?:none|null|nullptr|nil|undefined|true|false|nan|0x0+|-?\d{1,3}|\[\]|\{\}|\*+|)$/i.test(value);
}

export function isSecret(secrecy: Secrecy, value: string): boolean {
  if (secrecy === 'certain') return value !== '';
  return secrecy !== 'none' && looksLikeCredential(value);
}
