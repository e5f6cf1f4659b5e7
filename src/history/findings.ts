// All that a recording says of its subject: where it failed or stands, and which functions to suspect.
import type { UncommittedChanges } from '../protocol/recording.js';
import type { TestFailure } from '../protocol/test-events.js';
import { findParting, placeOf, type Parting } from './compare.js';
import type { Branch, Coverage } from './coverage.js';
import { findStandstill, type Standstill } from './hang.js';
import { Kind } from './log.js';
import { rank, type Ranked } from './rank.js';
import type { CallRecord, Recording } from './recording.js';
import { chooseCalls, tellingCall } from './tree.js';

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
  const raised = failure && innermost !== undefined && !recording.callAt(innermost).fn.test;
  const ranked = rank({
    ...observed,
    testName: test,
    raisedIn: raised && hasRaise(recording, innermost) ? placeOf(recording, innermost) : undefined,
    partedIn: parting && placeOf(recording, parting.failing),
  })
    .slice(0, RANKED_CALLS)
    .map((each) => ({ ...each, call: tellingCall(recording, each.branch) }));
  // Tests and fixtures are suspects only where they are all that ran.
  const product = ranked.filter(({ fn }) => !fn.test);
  const suspects = failure ? (product.length > 0 ? product : ranked).slice(0, SUSPECTS) : [];
  const calls = new Set([...suspects, ...ranked].flatMap(({ call }) => call ?? []));
  return {
    recording,
    test,
    failure,
    steps,
    standstill,
    parting: parting && { ...parting, recording: passing },
    suspects,
    ...chooseCalls(recording, { steps, ranked: [...calls], suspects: suspects.length }),
  };
}

function hasRaise(recording: Recording, step: number): boolean {
  return recording
    .effectsOf(step)
    .some((at) => recording.log.kind(at) === Kind.raise || recording.log.kind(at) === Kind.throw);
}
