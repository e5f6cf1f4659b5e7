// The call tree, folded by relevance: chosen calls are shown, and the calls between and beside them are counted.
import { branchKey, type Branch } from './coverage.js';
import { Kind } from './log.js';
import { functionKey, statementLine, type CallRecord, type Recording } from './recording.js';

/** No reply has room for more. */
const MOST_CHOSEN = 70;
const FAILING_FRAMES = 4;
const STATEMENT_CALLS = 5;
const CHECKED_CALLS = 3;
/** Further calls of one function by one caller are only counted. */
const REPEATS_SHOWN = 3;
/** The search for a function's telling call looks at no more of its calls. */
const CALLS_SEARCHED = 5000;

export interface TreeRow {
  call: CallRecord;
  /** How many of its callers are shown. */
  depth: number;
  /** How many callers between it and the nearest shown one are not. */
  via: number;
  /** Its own calls that are not shown and lead to none that is, with their function if they share one. */
  hidden: number;
  hiddenName?: string;
}

/** Rows in the order of the run, each under its nearest shown caller. */
export function foldTree(
  recording: Recording,
  chosen: readonly CallRecord[],
  children = childrenCache(recording),
): TreeRow[] {
  const shown = new Set(chosen);
  const onPath = new Set<CallRecord>(chosen);
  const below = new Map<CallRecord | undefined, { call: CallRecord; via: number }[]>();
  for (const call of [...shown].sort((a, b) => a.id - b.id)) {
    let via = 0;
    let nearest: CallRecord | undefined;
    for (const ancestor of recording.ancestors(call)) {
      if (shown.has(ancestor)) {
        nearest = ancestor;
        break;
      }
      onPath.add(ancestor);
      via++;
    }
    below.set(nearest, [...(below.get(nearest) ?? []), { call, via }]);
  }
  const rowsBelow = (parent: CallRecord | undefined, depth: number): TreeRow[] =>
    (below.get(parent) ?? []).flatMap(({ call, via }) => {
      const hidden = children(call).filter((child) => !onPath.has(child));
      const [first] = hidden;
      const hiddenName = hidden.every(({ fn }) => fn === first?.fn) ? first?.fn.name : undefined;
      return [{ call, depth, via, hidden: hidden.length, hiddenName }, ...rowsBelow(call, depth + 1)];
    });
  return rowsBelow(undefined, 0);
}

/** The calls that each call made, but for imports. */
export function childrenCache(recording: Recording): (call: CallRecord) => CallRecord[] {
  const known = new Map<CallRecord, CallRecord[]>();
  return (call) => {
    const children =
      known.get(call) ??
      recording
        .entriesOf(call, Kind.call)
        .map((at) => recording.call(recording.log.object(at)))
        .filter((child) => child.importing === call.importing);
    known.set(call, children);
    return children;
  };
}

/**
 * A call that took this branch, since the last passed check if one did. Of several, it is the one whose other
 * branches weigh most; of equals, the one nearest to that check.
 */
export function tellingCall(
  recording: Recording,
  branch: Branch,
  weights?: ReadonlyMap<Branch, number>,
): CallRecord | undefined {
  const recorded = recording.functions.get(functionKey(branch.fn));
  if (!recorded) return undefined;
  const calls = recorded.calls.map((id) => recording.call(id)).filter(({ importing }) => !importing);
  const failing = calls.filter(({ began }) => began >= recording.failingFrom);
  const earlier = calls.slice(0, calls.length - failing.length).reverse();
  const keyOf = ({ from, to }: Branch): number =>
    branchKey(statementLine(recorded, from), statementLine(recorded, to));
  const wanted = keyOf(branch);
  const weightOf = new Map([...(weights ?? [])].map(([each, weight]) => [keyOf(each), weight]));

  const bestOf = (candidates: CallRecord[]): CallRecord | undefined => {
    let best: { call: CallRecord; weight: number } | undefined;
    for (const call of candidates.slice(0, CALLS_SEARCHED)) {
      const taken = branchesOf(recording, call);
      if (!taken.has(wanted)) continue;
      if (!weights) return call;
      const weight = [...taken].reduce((sum, key) => sum + (weightOf.get(key) ?? 0), 0);
      if (!best || weight > best.weight) best = { call, weight };
    }
    return best?.call;
  };
  return bestOf(failing) ?? bestOf(earlier) ?? failing[0] ?? earlier[0];
}

/** By `branchKey`. */
function branchesOf({ log }: Recording, call: CallRecord): Set<number> {
  const taken = new Set<number>();
  let previous = 0;
  for (let at = call.first; at !== 0; at = log.next(at)) {
    if (log.kind(at) !== Kind.line) continue;
    taken.add(branchKey(previous, log.line(at)));
    previous = log.line(at);
  }
  return taken.add(branchKey(previous, 0));
}

export interface Focus {
  /** The steps at which the failure, or the hang, stands: innermost first. */
  steps: number[];
  /** One call of each function, most suspect first. */
  ranked: CallRecord[];
  /** How many of those are named as suspects. */
  suspects: number;
}

/** Calls in the order in which they deserve room. */
export function chooseCalls(
  recording: Recording,
  { steps, ranked, suspects }: Focus,
): { chosen: CallRecord[]; essential: number } {
  const { log } = recording;
  const frames = steps.map((step) => recording.callAt(step));
  const roots = recording.calls.filter(({ parent, importing }) => parent === 0 && !importing);
  const lastOwn = recording.ownStep(steps);
  const madeBy = (step: number | undefined): CallRecord[] => {
    const made = (step === undefined ? [] : recording.effectsOf(step)).filter(
      (at) => log.kind(at) === Kind.call,
    );
    return sampleRepeats(made.map((at) => recording.call(log.object(at)))).slice(-STATEMENT_CALLS);
  };
  const chosen = new Set([
    ...(frames.length > 0 ? frames.slice(-1) : roots.slice(0, 1)),
    ...ranked.slice(0, suspects),
    ...frames.slice(0, FAILING_FRAMES),
    ...madeBy(steps[0]),
    ...madeBy(lastOwn),
    ...ranked.slice(suspects, MOST_CHOSEN),
  ]);
  const essential = chosen.size;
  // What room is left goes to the rest, level by level.
  const children = childrenCache(recording);
  const queue = new Set([...frames.toReversed(), ...sampleRepeats(roots)]);
  for (const call of queue) {
    if (chosen.size >= MOST_CHOSEN) break;
    chosen.add(call);
    const made = sampleRepeats(children(call));
    // Of the calls whose results have passed a check, the last few give enough context.
    const checked = made.filter(({ began }) => began < recording.failingFrom);
    const older = frames.length > 0 ? checked.slice(0, -CHECKED_CALLS) : [];
    for (const child of made) if (!older.includes(child)) queue.add(child);
  }
  return { chosen: [...chosen].slice(0, MOST_CHOSEN), essential };
}

/** Of each function, the first calls and the last. */
function sampleRepeats(calls: readonly CallRecord[]): CallRecord[] {
  const last = new Map(calls.map((call) => [call.fn, call]));
  const seen = new Map<CallRecord['fn'], number>();
  return calls.filter((call) => {
    const count = (seen.get(call.fn) ?? 0) + 1;
    seen.set(call.fn, count);
    return count < REPEATS_SHOWN || last.get(call.fn) === call;
  });
}
