// Where a failing run first parts from a passing one.
import { Kind } from './log.js';
import { functionKey, type Recording } from './recording.js';

/** Each is a step of its own recording. */
export interface Parting {
  /** The last step that both runs took alike, or the one at which a value first differs. */
  failing: number;
  passing: number;
  /** Where each went next, if their ways part there. 0 is the end. */
  next?: { failing: number; passing: number };
}

/** By the lines run, since times and random names differ in every run. By values only if the lines never do. */
export function findParting(
  failing: Recording,
  passing: Recording,
  failingStep = Infinity,
): Parting | undefined {
  const [ours, theirs] = [stepsOf(failing), stepsOf(passing)];
  const keys = new Map(
    [failing, passing].flatMap(({ functions }) => [...functions].map(([key, fn]) => [fn, key] as const)),
  );
  const alike = (a: number, b: number): boolean =>
    failing.log.line(a) === passing.log.line(b) &&
    keys.get(failing.callAt(a).fn) === keys.get(passing.callAt(b).fn);
  let common = 0;
  while (
    common < Math.min(ours.length, theirs.length) &&
    alike(ours[common] as number, theirs[common] as number)
  )
    common++;
  if (common === 0) return undefined;

  const last = { failing: ours[common - 1] as number, passing: theirs[common - 1] as number };
  const next = ours[common];
  // That the failing run leaves its test at the failure says nothing new.
  const afterFailure =
    next === undefined || (last.failing >= failingStep && !isUnder(failing, next, failingStep));
  if (!afterFailure) return { ...last, next: { failing: next, passing: theirs[common] ?? 0 } };
  const index = ours
    .slice(0, common)
    .findIndex((step, at) => valuesOf(failing, step) !== valuesOf(passing, theirs[at] as number));
  return index < 0 ? undefined : { failing: ours[index] as number, passing: theirs[index] as number };
}

function stepsOf(recording: Recording): number[] {
  const { log } = recording;
  const steps = [];
  for (let at = 1; at < log.end; at++)
    if (log.kind(at) === Kind.line && !recording.callAt(at).importing) steps.push(at);
  return steps;
}

/** Whether an entry is part of a call that this step made. */
function isUnder(recording: Recording, at: number, step: number): boolean {
  const call = recording.callAt(at);
  return [call, ...recording.ancestors(call)].some(({ calledAt }) => calledAt === step);
}

/** What a step read, changed and returned, but for objects, whose texts may hold addresses. */
function valuesOf(recording: Recording, step: number): string {
  const { log } = recording;
  return recording
    .effectsOf(step)
    .filter((at) => log.object(at) === 0 && log.kind(at) !== Kind.raise && log.kind(at) !== Kind.throw)
    .map((at) => log.text(at))
    .join('\n');
}

/** The function and the line of a step. */
export function placeOf(recording: Recording, step: number): { key: string; line: number } {
  return { key: functionKey(recording.callAt(step).fn), line: recording.log.line(step) };
}
