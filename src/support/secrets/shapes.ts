// Secrets that are known by their look, whatever they are called.
import { looksLikeCredential } from './names.js';
import type { Secret } from './span.js';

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

interface Shape {
  kind: string;
  /** Its group, or else all of it, is the secret, which ends the match. */
  pattern: RegExp;
  onlyIfCredential?: boolean;
}

const SHAPES: Shape[] = [
  { kind: 'token', pattern: TOKEN },
  { kind: 'password in a URL', pattern: /:\/\/[^\s:/'"]*:([^\s/'"]+)(?=@)/g },
  { kind: 'user in a URL', pattern: /:\/\/([^\s:/@'"]+)(?=@)/g, onlyIfCredential: true },
  { kind: 'webhook', pattern: /(?:hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)([\w/-]+)/g },
  { kind: 'token', pattern: /\b[Bb]earer ([\w+/=.~-]+)/g, onlyIfCredential: true },
];
/** Most texts hold none, and one search is cheaper than one for each. */
const ANY = new RegExp(SHAPES.map(({ pattern }) => pattern.source).join('|'));

export function findShapes(text: string): Secret[] {
  if (!ANY.test(text)) return [];
  return SHAPES.flatMap(({ kind, pattern, onlyIfCredential }) =>
    [...text.matchAll(pattern)].flatMap(({ 0: whole, 1: secret = whole, index }) => {
      const end = index + whole.length;
      return onlyIfCredential && !looksLikeCredential(secret)
        ? []
        : { start: end - secret.length, end, kind };
    }),
  );
}
