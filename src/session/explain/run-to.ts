// Finds a recorded call again in a live run.
import { Kind } from '../../history/log.js';
import type { CallRecord, Recording } from '../../history/recording.js';
import { findSteps } from '../../history/search.js';
import { toCall } from '../../history/views.js';
import type { PlacedBreakpoint } from '../../protocol/breakpoints.js';
import type { Snapshot } from '../../protocol/messages.js';
import { clip } from '../../support/text.js';
import type { DebugSession } from '../debug-session.js';
import type { Destination } from '../destination.js';
import { recordedCall } from './history.js';
import { findingsOf } from './reply.js';

/** Beyond the ids of the caller's own breakpoints. */
const RUN_TO_PROBE = 1_000_000;
const RIVALS =
  'Its function ran in several processes or threads, and the first to make as many calls has stopped.';

/** Where a live run counts calls, and which entries of the recording lie there. */
interface Scope {
  test?: string;
  has: (entry: number) => boolean;
}

export async function destinationOf(session: DebugSession, id: number): Promise<Destination> {
  const { recording } = await findingsOf(session);
  const call = recordedCall(recording, id);
  const marks = recording.marks.filter(({ at }) => at <= call.began);
  const via = marks.map(({ place, condition, hit }, index): PlacedBreakpoint => ({
    place,
    probe: { id: RUN_TO_PROBE + index + 1, stops: true, condition, hit: { op: '==', n: hit } },
  }));
  const last = marks.at(-1);
  const { subtest, siblingsFrom } = recording;
  const inSubtest = (at: number): boolean =>
    subtest?.spans.some(({ from, to }) => from <= at && at < to) === true;
  let scope: Scope = { test: (await session.explainer?.explain())?.outermostTest, has: () => true };
  if (inSubtest(call.began)) scope = { test: subtest?.name, has: inSubtest };
  if (last) scope = { has: (at) => at >= last.at };
  // A live run counts the hits of each process by themselves.
  const processOf = (at: number): number => recording.fileStarts.findLastIndex((start) => start <= at);
  const inProcess = (at: number): boolean => processOf(at) === processOf(call.began);
  const own = { ...scope, has: (at: number) => scope.has(at) && inProcess(at) };
  const hasRivals = call.fn.calls.some((each) => !inProcess(recording.call(each).began));
  const isCertain = last !== undefined || inSubtest(call.began) || call.began < siblingsFrom;
  const isMarked = last?.place.kind === 'function' && last.place.name === call.fn.name && call.parent === 0;
  const sharing = `Call #${id} shares its line with other code, and the debugger did not stop for it alone. Run to its caller, #${call.parent}, and step in.`;
  const isShared = sharesFirstLine(recording, call);
  return {
    breakpoint: (isMarked && via.pop()) || breakpointFor(recording, call, own),
    via,
    arrived: (snapshot) =>
      isShared && !hasArguments(recording, call, snapshot)
        ? sharing
        : compareArguments(recording, call, snapshot, isCertain, hasRivals),
    missed: isShared
      ? sharing
      : `This run did not come to call #${id}: it went another way than the recorded one, or the code has changed.`,
  };
}

/** As a callback of one expression does. Some debuggers stop only at the first code of a line. */
function sharesFirstLine(recording: Recording, call: CallRecord): boolean {
  const [first] = recording.entriesOf(call, Kind.line);
  if (first === undefined || call.fn.column === undefined || call.parent === 0) return false;
  const steps = findSteps(recording, call.fn.file, recording.log.line(first));
  return steps.some((step) => recording.callAt(step).fn !== call.fn);
}

function hasArguments(recording: Recording, call: CallRecord, { locals }: Snapshot): boolean {
  const names = Object.keys(toCall(recording, call).arguments);
  return names.every((wanted) => locals.some(({ name }) => name === wanted));
}

/** The nth call of its function in the scope; for a function without a name of its own, the nth pass of its first line. */
function breakpointFor(recording: Recording, call: CallRecord, { test, has }: Scope): PlacedBreakpoint {
  const { log, functions } = recording;
  const { fn } = call;
  const probe = { id: RUN_TO_PROBE, stops: true, ...(test !== undefined && { test, wholeTestName: true }) };
  const namesakes = [...functions.values()].filter(
    ({ file, name }) => file === fn.file && `.${name}`.endsWith(`.${fn.name}`),
  );
  const [first] = recording.entriesOf(call, Kind.line);
  if (first !== undefined && (fn.kind !== undefined || /[<{]/.test(fn.name) || namesakes.length > 1)) {
    const line = log.line(first);
    const n = findSteps(recording, fn.file, line).filter(has).indexOf(first) + 1;
    return { place: { kind: 'line', file: fn.file, line }, probe: { ...probe, hit: { op: '==', n } } };
  }
  let n = fn.calls.filter((id) => has(recording.call(id).began)).indexOf(call.id) + 1;
  for (let at = 1; fn.skipped > 0 && at < call.began; at++) {
    if (log.kind(at) === Kind.skipped && log.owner(at) === fn.id && has(at)) n += log.object(at);
  }
  return {
    place: { kind: 'function', name: fn.name, file: fn.file },
    probe: { ...probe, hit: { op: '==', n } },
  };
}

/** Only numbers, strings and the like are compared: the debugger shows objects in another way than the recorder. */
function compareArguments(
  recording: Recording,
  call: CallRecord,
  { locals }: Snapshot,
  isCertain: boolean,
  hasRivals: boolean,
): string {
  const { log } = recording;
  const recorded = toCall(recording, call).arguments;
  const simple = recording
    .entriesOf(call, Kind.argument)
    .filter((at) => log.object(at) === 0 && !log.text(at).includes('…'));
  const differing = simple
    .map((at) => locals.find(({ name }) => name === log.name(at)))
    .filter((local) => local !== undefined)
    .filter(({ name, value }) => !value.includes('…') && unquoted(value) !== unquoted(recorded[name] ?? ''));
  if (differing.length === 0 && !isCertain)
    return `This looks like call #${call.id}, but may be an earlier one, from a subtest that was not recorded.`;
  if (differing.length === 0 && hasRivals) return `This looks like call #${call.id}. ${RIVALS}`;
  if (differing.length === 0) return `This is call #${call.id}.`;
  const list = differing.map(({ name }) => `${name}=${clip(recorded[name] ?? '', 60)}`).join(', ');
  return `This stands where call #${call.id} did, but its arguments differ: the recording has ${list}.${hasRivals ? ` ${RIVALS}` : ''}`;
}

function unquoted(text: string): string {
  return text.replace(/["'`\\]/g, '');
}
