// Orders the functions that a failing test ran by how likely each is to hold the fault.
import type { UncommittedChanges } from '../protocol/recording.js';
import { clip, plural } from '../support/text.js';
import type { Branch, Counts, Coverage, CoveredFunction } from './coverage.js';
import { functionKey } from './recording.js';

/** More lines hold more faults: those that ran, and once more those that are about as suspect as the best. */
const SIZE_POWERS = { ran: 0.2, suspect: 0.1 };
const ABOUT_AS_SUSPECT = 0.95;
const WEIGHTS = {
  /** What is left of a branch's suspicion if every passing test took it too. */
  takenByAll: 0.5,
  /** No branch that most passing tests avoid is more suspect than its best. */
  standsOut: 1.5,
  /** It ran right up to the failure. This falls to 1 for what last ran at the start. */
  ranLast: 1.5,
  namedByTest: 1.5,
  raised: 1.5,
  /** It set what the line that raised read. */
  wrote: 3,
  /** Uncommitted lines that the test ran, or elsewhere in the function, or a file that git does not know. */
  changedLine: 16,
  changedFunction: 6,
  newFile: 3,
  /** A failing run and a passing one first part here. */
  parted: 8,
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

export const RAISED_HERE = 'the exception was raised here';

export interface Evidence {
  coverage: Coverage;
  /** What the failing test took. */
  branches: Iterable<Branch>;
  testName?: string;
  changes: UncommittedChanges;
  /** By `functionKey`: where the exception was raised, and where a passing run went another way. */
  raisedIn?: { key: string; line: number };
  partedIn?: { key: string; line: number };
  /** The writes to attributes and entries that the line that raised read, each with its target as written. */
  writers?: { key: string; line: number; target: string }[];
  /** How far into the failing run a function last ran, from 0 to 1. */
  lastRan?: (key: string) => number | undefined;
}

export interface Ranked {
  fn: CoveredFunction;
  score: number;
  /** The branch that sets it apart most. */
  branch: Branch;
  /** How suspect each branch is that the failing test took in it. */
  suspicions: Map<Branch, number>;
  line: number;
  /** What was observed. */
  why: string;
}

/** Best first. */
export function rank(evidence: Evidence): Ranked[] {
  const taken = new Map<CoveredFunction, Map<Branch, number>>();
  let highest = 0;
  for (const branch of evidence.branches) {
    const value = suspicion(branch, evidence.coverage);
    taken.set(branch.fn, (taken.get(branch.fn) ?? new Map<Branch, number>()).set(branch, value));
    if (!branch.fn.test && isRare(branch, evidence.coverage)) highest = Math.max(highest, value);
  }
  const testWords = wordsOf(evidence.testName?.replace(/^\S+\.\w+(::| > )/, '') ?? '');
  return [...taken]
    .map(([fn, suspicions]) => rankFunction(fn, suspicions, { ...evidence, testWords, highest }))
    .sort((a, b) => b.score - a.score || a.fn.file.localeCompare(b.fn.file) || a.fn.line - b.fn.line);
}

/** `highest` is the suspicion of the most suspect branch that most passing tests avoid. */
function rankFunction(
  fn: CoveredFunction,
  suspicions: Map<Branch, number>,
  evidence: Evidence & { testWords: Set<string>; highest: number },
): Ranked {
  const { coverage, changes, raisedIn, partedIn, testWords, highest } = evidence;
  const key = functionKey(fn);
  // Of equals, the first line comes first: that is where the test left the passing tests' way.
  const ordered = [...suspicions].sort(([a], [b]) => lineOf(a) - lineOf(b) || a.from - b.from);
  const [branch, best] = ordered.reduce((most, each) => (each[1] > most[1] ? each : most));
  const linesFrom = (least: number): Set<number> =>
    new Set(ordered.filter(([, value]) => value >= least).map(([each]) => lineOf(each)));
  const lines = linesFrom(0);
  const why = describe(branch, lines.size, coverage);
  const ranked = { fn, branch, suspicions, line: lineOf(branch), why };
  // Where coverage is by function, only its entry is known.
  const isEntryOnly = suspicions.size === 1 && branch.from === 0 && branch.to === fn.line;
  const sizeOf = ({ size }: Set<number>): number => (isEntryOnly ? fn.end - fn.line + 1 : size);
  let score =
    best *
    sizeOf(lines) ** SIZE_POWERS.ran *
    sizeOf(linesFrom(best * ABOUT_AS_SUSPECT)) ** SIZE_POWERS.suspect *
    partOf(WEIGHTS.ranLast, evidence.lastRan?.(key) ?? 0.5);
  if (ordered.some(([each, value]) => value >= highest && isRare(each, coverage))) score *= WEIGHTS.standsOut;
  if ([...wordsOf(fn.name)].some((word) => testWords.has(word))) score *= WEIGHTS.namedByTest;
  if (fn.test) score *= WEIGHTS.testCode;
  if (fn.kind !== undefined) score *= WEIGHTS.topLevel;

  const write = evidence.writers?.find((each) => each.key === key);
  const leads = [
    key === raisedIn?.key && {
      weight: WEIGHTS.raised,
      line: raisedIn.line,
      why: RAISED_HERE,
    },
    write && {
      weight: WEIGHTS.wrote,
      line: write.line,
      why: `it set ${clip(write.target, 40)}, which the line that raised read`,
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

/**
 * The Ochiai coefficient, over tests and over checks. Alone, it would favour the code that every test runs
 * whenever most tests fail, or several fail for different reasons.
 */
function suspicion(branch: Branch, coverage: Coverage): number {
  const mean = (ochiai(branch.tests, coverage.tests) + ochiai(branch.checks, coverage.checks)) / 2;
  return mean * partOf(WEIGHTS.takenByAll, branch.tests.passed / Math.max(coverage.tests.passed, 1));
}

/** 1 for a share of 0, and the whole weight for a share of 1. */
function partOf(weight: number, share: number): number {
  return 1 + (weight - 1) * share;
}

function isRare({ tests }: Branch, coverage: Coverage): boolean {
  return tests.passed <= coverage.tests.passed / 2;
}

function ochiai({ failed, passed }: Counts, all: Counts): number {
  return failed === 0 ? 0 : failed / Math.sqrt(all.failed * (failed + passed));
}

/** A function with an empty body has only its header. */
function lineOf({ fn, from, to }: Branch): number {
  return to || from || fn.line;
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
