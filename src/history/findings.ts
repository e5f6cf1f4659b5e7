// All that a recording says of its subject: where it failed or stands, and which functions to suspect.
import type { UncommittedChanges } from '../protocol/recording.js';
import type { TestFailure } from '../protocol/test-events.js';
import { findParting, placeOf, type Parting } from './compare.js';
import type { Branch, Coverage } from './coverage.js';
import { findStandstill, type Standstill } from './hang.js';
import { Kind } from './log.js';
import { RAISED_HERE, rank, type Ranked } from './rank.js';
import { functionKey, type CallRecord, type Recording } from './recording.js';
import { chooseCalls, tellingCall } from './tree.js';
import { holdsAny, Variables } from './variables.js';

const SUSPECTS = 5;
/** A call is looked for in no more functions than a reply has room for. */
const RANKED_CALLS = 70;

export interface Observed {
  recording: Recording;
  /** The same test in a run in which it passed. */
  passing?: Recording;
  test?: string;
  failure?: TestFailure;
  /** It was cut short, or is still running. */
  unfinished: boolean;
  coverage: Coverage;
  branches: Set<Branch>;
  changes: UncommittedChanges;
}

export interface Findings {
  recording: Recording;
  test?: string;
  failure?: TestFailure;
  /** Where the failure, or else the standstill, is: innermost first. */
  steps: number[];
  standstill?: Standstill;
  parting?: Parting & { recording: Recording };
  /** None where nothing failed. */
  suspects: (Ranked & { call?: CallRecord })[];
  /** Calls in the order in which they deserve room in a tree. */
  chosen: CallRecord[];
  /** How many of those are there for a reason of their own. The others only fill the tree in. */
  essential: number;
}

export function conclude(observed: Observed): Findings {
  const { recording, passing, test, failure, unfinished } = observed;
  const standstill = unfinished && !failure ? findStandstill(recording) : undefined;
  const steps = standstill?.open ?? recording.stepsAt(failure?.stack ?? []);
  const parting =
    passing &&
    findParting(
      recording,
      passing,
      steps.findLast((step) => recording.callAt(step).fn.test),
    );
  const [innermost] = steps;
  const raised =
    failure &&
    innermost !== undefined &&
    !recording.callAt(innermost).fn.test &&
    hasRaise(recording, innermost);
  const writes = raised ? writesReadBy(recording, innermost) : [];
  const ranked = rank({
    ...observed,
    testName: test,
    raisedIn: raised ? placeOf(recording, innermost) : undefined,
    writers: writes.map((at) => ({ ...placeOf(recording, at), target: recording.log.name(at) })),
    lastRan: (key) => lastRan(recording, key),
    partedIn: parting && placeOf(recording, parting.failing),
  });
  const writerOf = ({ fn }: Ranked): CallRecord | undefined =>
    writes.map((at) => recording.callAt(at)).find((call) => functionKey(call.fn) === functionKey(fn));
  const raiserOf = ({ why }: Ranked): CallRecord | undefined =>
    raised && why.endsWith(RAISED_HERE) ? recording.callAt(innermost) : undefined;
  const own = recording.ownStep(steps);
  const testKey = own === undefined ? undefined : placeOf(recording, own).key;
  const suspects = (failure ? chooseSuspects(ranked, ranked.find(writerOf), testKey) : []).map((each) => ({
    ...each,
    call: writerOf(each) ?? raiserOf(each) ?? tellingCall(recording, each.branch, each.suspicions),
  }));
  const others = ranked.slice(0, RANKED_CALLS).filter(({ fn }) => !suspects.some((each) => each.fn === fn));
  const calls = [
    ...suspects.flatMap(({ call }) => call ?? []),
    ...others.flatMap(({ branch }) => tellingCall(recording, branch) ?? []),
  ];
  return {
    recording,
    test,
    failure,
    steps,
    standstill,
    parting: parting && { ...parting, recording: passing },
    suspects,
    ...chooseCalls(recording, { steps, ranked: calls, suspects: suspects.length }),
  };
}

/** `writer` set what the line that raised read. It is often a constructor that every test runs, and so ranks low. */
function chooseSuspects(ranked: Ranked[], writer: Ranked | undefined, testKey: string | undefined): Ranked[] {
  const product = ranked.filter(({ fn }) => !fn.test).slice(0, SUSPECTS);
  if (writer && !writer.fn.test && !product.includes(writer)) return [...product.slice(0, -1), writer];
  if (product.length > 0) return product;
  // Tests and fixtures are suspects only where they are all that ran, and the test itself then comes last.
  const isTest = ({ fn }: Ranked): number => Number(functionKey(fn) === testKey);
  return ranked.toSorted((a, b) => isTest(a) - isTest(b)).slice(0, SUSPECTS);
}

/** The writes, by other calls, that gave the attributes and entries which a step read their values. */
function writesReadBy(recording: Recording, step: number): number[] {
  const { log } = recording;
  const call = recording.callAt(step);
  const reads = call.fn.statements.get(log.line(step))?.reads ?? [];
  const end = recording.effectsOf(step).at(-1) ?? step;
  const variables = new Variables(recording);
  return reads
    .filter((name) => !holdsAny(name, reads))
    .flatMap((name) => variables.source(call, name, end + 1) ?? [])
    .filter((at) => log.kind(at) === Kind.write && recording.callAt(at) !== call);
}

/** As a share of the entries up to the failure. */
function lastRan(recording: Recording, key: string): number | undefined {
  const end = Math.min(recording.failedAt, recording.log.end);
  const calls = (recording.functions.get(key)?.calls ?? []).map((id) => recording.call(id));
  const last = calls.reduce(
    (latest, call) => (call.began < end ? Math.max(latest, call.lastStep) : latest),
    0,
  );
  return last === 0 ? undefined : Math.min(last / end, 1);
}

function hasRaise(recording: Recording, step: number): boolean {
  return recording
    .effectsOf(step)
    .some((at) => recording.log.kind(at) === Kind.raise || recording.log.kind(at) === Kind.throw);
}
