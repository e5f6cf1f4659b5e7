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

type Replacer = (whole: string, lead: string, value: string) => string;

const maskAfterLead: Replacer = (_, lead) => lead + MASK;
const maskIfCredential: Replacer = (whole, lead, value) => (looksLikeCredential(value) ? lead + MASK : whole);

/** In the order in which they are masked. */
const SHAPES: [RegExp, Replacer][] = [
  [PRIVATE_KEY, maskAfterLead],
  [TOKEN, () => MASK],
  [URL_PASSWORD, maskAfterLead],
  [URL_USER, maskIfCredential],
  [WEBHOOK, maskAfterLead],
  [BEARER, maskIfCredential],
];
/** Most texts hold none, and one search is cheaper than one for each. */
const ANY = new RegExp(SHAPES.map(([shape]) => shape.source).join('|'));

export function maskShapes(text: string): string {
  return ANY.test(text) ? SHAPES.reduce((masked, [shape, mask]) => masked.replace(shape, mask), text) : text;
}
