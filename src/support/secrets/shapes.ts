// Secrets that are known by their look, whatever they are called.
import { looksLikeCredential } from './names.js';

export const MASK = '<masked>';

/** The least that each token has. The rest of its word is masked with it. */
const TOKENS = [
  /(?:AKIA|ASIA)[A-Z\d]{16}/, // AWS
  /AIza[\w-]{35}|ya29\.[\w-]{20}|GOCSPX-[\w-]{20}/, // Google
  /gh[pousr]_[A-Za-z\d]{20}|github_pat_\w{20}|glpat-[\w-]{20}/, // GitHub, GitLab
  /xox[abeoprs]-[\w-]{10}|xapp-\d-[\w-]{10}/, // Slack
  /[sr]k_(?:live|test)_[A-Za-z\d]{10}|whsec_[A-Za-z\d]{20}/, // Stripe
  /sk-(?:proj-|ant-|svcacct-|admin-|or-)[\w-]{16}|sk-[A-Za-z\d]{20}/, // OpenAI and the like
  /(?:npm|hf)_[A-Za-z\d]{30}|pypi-AgE[\w-]{20}|do[opr]_v1_[a-f\d]{40}|shpat_[a-f\d]{32}/,
  /SG\.[\w-]{16,32}\.[\w-]{16}/, // SendGrid
  /eyJ[\w-]{8}[\w-]*\.[\w-]{2}[\w-]*(?:\.|(?<=\.eyJ[\w-]*))/, // JSON Web Tokens, also cut short
];
// Starting only where a word starts keeps the search linear. In a quoted value, one starts after `\n` too.
const TOKEN = new RegExp(
  `(?<=^|[^\\w-]|\\\\[nrt])(?:${TOKENS.map((token) => token.source).join('|')})[\\w-]*`,
  'g',
);
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)[\w+/=\s\\:,]{6}[^]*?(?=-----|[^\w+/=\s\\:,-]|$)/g;
const URL_PASSWORD = /(:\/\/[^\s:/'"]*:)[^\s/'"]+(?=@)/g;
const URL_USER = /(:\/\/)([^\s:/@'"]+)(?=@)/g;
const WEBHOOK = /(hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]+/g;
const BEARER = /(\b[Bb]earer )([\w+/=.~-]+)/g;
/** Most texts hold none, and one search is cheaper than six. */
const ANY = new RegExp(
  [PRIVATE_KEY, TOKEN, URL_PASSWORD, URL_USER, WEBHOOK, BEARER].map(({ source }) => source).join('|'),
);

function maskIfCredential(whole: string, lead: string, value: string): string {
  return looksLikeCredential(value) ? lead + MASK : whole;
}

export function maskShapes(text: string): string {
  if (!ANY.test(text)) return text;
  return text
    .replace(PRIVATE_KEY, `$1${MASK}`)
    .replace(TOKEN, MASK)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(URL_USER, maskIfCredential)
    .replace(WEBHOOK, `$1${MASK}`)
    .replace(BEARER, maskIfCredential);
}
