// Orders the functions that a failing test ran by how likely each is to hold the fault.
import type { UncommittedChanges } from '../protocol/recording.js';
import { plural } from '../support/text.js';
import type { Branch, Counts, Coverage, CoveredFunction } from './coverage.js';
import { functionKey } from './recording.js';

const SIZE_POWER = 0.25;
const WEIGHTS = {
  namedByTest: 1.5,
  raised: 1.5,
  /** Uncommitted lines that the test ran, or elsewhere in the function, or a file that git does not know. */
  changedLine: 6,
  changedFunction: 3,
  newFile: 2,
  /** A failing run and a passing one first part here. */
  parted: 4,
  testCode: 0.1,
  /** A file's top level mostly declares things, so its many lines say little. */
  topLevel: 0.4,
};
/** Words that say nothing of what a test is about. */
const COMMON_WORDS = new Set([
  'test',
  'tests',
  'should',
  'the',
  'and',
  'for',
  'with',
  'not',
  'init',
  'get',
  'anonymous',
  'lambda',
]);

export interface Evidence {
  coverage: Coverage;
  /** What the failing test took. */
  branches: Iterable<Branch>;
  testName?: string;
  changes: UncommittedChanges;
  /** By `functionKey`: where the exception was raised, and where a passing run went another way. */
  raisedIn?: { key: string; line: number };
  partedIn?: { key: string; line: number };
}

export interface Ranked {
  fn: CoveredFunction;
  score: number;
  /** The branch that sets it apart most. */
  branch: Branch;
  line: number;
  /** What was observed. */
  why: string;
}

/** Best first. */
export function rank(evidence: Evidence): Ranked[] {
  const taken = new Map<CoveredFunction, Branch[]>();
  for (const branch of evidence.branches) {
    const others = taken.get(branch.fn);
    if (others) others.push(branch);
    else taken.set(branch.fn, [branch]);
  }
  const testWords = wordsOf(evidence.testName?.replace(/^\S+\.\w+(::| > )/, '') ?? '');
  return [...taken]
    .map(([fn, branches]) => rankFunction(fn, branches, testWords, evidence))
    .sort((a, b) => b.score - a.score || a.fn.file.localeCompare(b.fn.file) || a.fn.line - b.fn.line);
}

function rankFunction(
  fn: CoveredFunction,
  branches: Branch[],
  testWords: Set<string>,
  evidence: Evidence,
): Ranked {
  const { coverage, changes, raisedIn, partedIn } = evidence;
  // Of equals, the first line comes first: that is where the test left the passing tests' way.
  const ordered = branches.toSorted((a, b) => lineOf(a) - lineOf(b) || a.from - b.from);
  const branch = ordered.reduce((best, each) =>
    suspicion(each, coverage) > suspicion(best, coverage) ? each : best,
  );
  const lines = new Set(branches.map(lineOf));
  const ranked = { fn, branch, line: lineOf(branch), why: describe(branch, lines.size, coverage) };
  // Where coverage is by function, only its entry is known.
  const isEntryOnly = branches.length === 1 && branch.from === 0 && branch.to === fn.line;
  const size = isEntryOnly ? fn.end - fn.line + 1 : lines.size;
  let score = suspicion(branch, coverage) * size ** SIZE_POWER;
  if ([...wordsOf(fn.name)].some((word) => testWords.has(word))) score *= WEIGHTS.namedByTest;
  if (fn.test) score *= WEIGHTS.testCode;
  if (fn.kind !== undefined) score *= WEIGHTS.topLevel;

  const key = functionKey(fn);
  const leads = [
    key === raisedIn?.key && {
      weight: WEIGHTS.raised,
      line: raisedIn.line,
      why: 'the exception was raised here',
    },
    uncommitted(fn, lines, changes),
    key === partedIn?.key && {
      weight: WEIGHTS.parted,
      line: partedIn.line,
      why: 'a passing run first differs here',
    },
  ];
  for (const lead of leads) {
    if (!lead) continue;
    score *= lead.weight;
    ranked.why = lead.line === undefined ? `${lead.why}; ${ranked.why}` : lead.why;
    ranked.line = lead.line ?? ranked.line;
  }
  return { ...ranked, score };
}

/** The Ochiai coefficient, over tests and over checks. */
function suspicion(branch: Branch, coverage: Coverage): number {
  return (ochiai(branch.tests, coverage.tests) + ochiai(branch.checks, coverage.checks)) / 2;
}

function ochiai({ failed, passed }: Counts, all: Counts): number {
  return failed === 0 ? 0 : failed / Math.sqrt(all.failed * (failed + passed));
}

function lineOf({ from, to }: Branch): number {
  return to || from;
}

function describe(branch: Branch, lines: number, coverage: Coverage): string {
  const { tests, checks, from, to, fn } = branch;
  if (coverage.tests.passed === 0 && coverage.checks.passed === 0)
    return lines === 1 && from === 0
      ? 'the failing run called it'
      : `the failing run ran ${lines} of its lines`;
  const entered = [...fn.branches.values()].some((each) => each.tests.passed > 0);
  let deed = `reached this line from line ${from}`;
  if (to === 0) deed = 'left it from this line';
  if (from === 0 || (!entered && coverage.tests.passed > 0)) deed = 'called it';
  if (tests.passed === 0 && checks.passed === 0 && coverage.tests.passed === 0)
    return `no passing assertion ${deed}`;
  if (coverage.tests.passed === 0)
    return `${checks.failed} failing and ${plural(checks.passed, 'passing assertion')} ${deed}`;
  const failing =
    coverage.tests.failed > 1 ? `; ${tests.failed} of ${coverage.tests.failed} failing did` : '';
  if (tests.passed === 0) return `no passing test ${deed}${failing}`;
  return `${tests.passed} of ${plural(coverage.tests.passed, 'passing test')} ${deed}${failing}`;
}

function uncommitted(
  fn: CoveredFunction,
  lines: Set<number>,
  changes: UncommittedChanges,
): { weight: number; line?: number; why: string } | undefined {
  const ranges = changes[fn.file] ?? [];
  if (ranges === 'new') return { weight: WEIGHTS.newFile, why: 'its file is not committed' };
  const line = [...lines]
    .sort((a, b) => a - b)
    .find((each) => ranges.some(([first, last]) => first <= each && each <= last));
  if (line !== undefined)
    return { weight: WEIGHTS.changedLine, line, why: 'this line ran, and has an uncommitted change' };
  const within = fn.kind === undefined && ranges.find(([first, last]) => first <= fn.end && fn.line <= last);
  if (!within) return undefined;
  return {
    weight: WEIGHTS.changedFunction,
    line: Math.max(within[0], fn.line),
    why: 'it ran, and has an uncommitted change here',
  };
}

function wordsOf(name: string): Set<string> {
  const words = name.match(/[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])/g) ?? [];
  const meaningful = words.map((word) => word.toLowerCase()).filter((word) => !COMMON_WORDS.has(word));
  return new Set(meaningful.map((word) => word.replace(/s$/, '')));
}
