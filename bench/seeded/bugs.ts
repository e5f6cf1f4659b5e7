// Ten seeded bugs. A model wrote them and their plans, knowing each answer, so these are the shortest paths.
import type { Language } from '../programs.js';

export interface Bug {
  /** The program, in the programs folder. */
  file: string;
  language: Language;
  /** Where to look. Without it, the program stops by itself. */
  breakpoint?: { text: string; condition?: string };
  /** Notes this expression at every pass of the breakpoint, instead of stopping. */
  record?: string;
  /** Reads this expression at the stop, instead of the locals. */
  expression?: string;
  /** The bug is found once the replies match all of these. */
  evidence: RegExp[];
}

export const BUGS: Bug[] = [
  { file: 'price.py', language: 'python', evidence: [/TypeError/, /total/, /price\W[^}]*?'4\.50'/] },
  {
    file: 'ledger.py',
    language: 'python',
    breakpoint: { text: 'history.append', condition: 'balance < 0' },
    evidence: [/day\W[^}]*?70\b/, /amount\W[^}]*?-9000/],
  },
  {
    file: 'tags.py',
    language: 'python',
    breakpoint: { text: 'tags.append' },
    record: 'len(tags)',
    evidence: [/(=|: )0\b[^]*(=|: )1\b[^]*(=|: )2\b/],
  },
  {
    file: 'grid.py',
    language: 'python',
    breakpoint: { text: 'return grid' },
    expression: 'grid[0] is grid[1]',
    evidence: [/True/],
  },
  {
    file: 'owner.js',
    language: 'javascript',
    evidence: [/TypeError|Cannot read/, /ownerName/, /ownerId: '2'/],
  },
  {
    file: 'median.js',
    language: 'javascript',
    breakpoint: { text: 'return sorted' },
    evidence: [/\[10, 100, 25, 3, 9\]/],
  },
  { file: 'stock.js', language: 'javascript', breakpoint: { text: 'return count' }, evidence: [/Promise/] },
  { file: 'pairs.go', language: 'go', evidence: [/out of range/, /gaps/, /\[3, ?8, ?20\]|\{3, 8, 20\}/] },
  {
    file: 'raise.go',
    language: 'go',
    breakpoint: { text: 'count++' },
    expression: 'person.Pay - staff[0].Pay',
    evidence: [/(= |")10\b/],
  },
  {
    file: 'sizes.go',
    language: 'go',
    breakpoint: { text: 'seen++', condition: 'total < 0' },
    evidence: [/total\W[^}]*?-32536/, /seen\W[^}]*?32\b/],
  },
];
