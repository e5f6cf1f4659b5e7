// Finds a recorded call again in a live run.
import { Kind } from '../../history/log.js';
import type { CallRecord, Recording } from '../../history/recording.js';
import { findSteps } from '../../history/search.js';
import { toCall } from '../../history/views.js';
import type { PlacedBreakpoint } from '../../protocol/breakpoints.js';
import type { Snapshot } from '../../protocol/messages.js';
import { clip } from '../../support/text.js';
import type { DebugSession, Destination } from '../debug-session.js';
import { recordedCall } from './history.js';
import { findingsOf } from './reply.js';

/** Beyond the ids of the caller's own breakpoints. */
const RUN_TO_PROBE = 1_000_000;

export async function destinationOf(session: DebugSession, id: number): Promise<Destination> {
  const { recording } = await findingsOf(session);
  const call = recordedCall(recording, id);
  const marks = recording.marks.filter(({ at }) => at <= call.began);
  const via = marks.map(({ place, condition, hit }, index): PlacedBreakpoint => ({
    place,
    probe: { id: RUN_TO_PROBE + index + 1, stops: true, condition, hit: { op: '==', n: hit } },
  }));
  const last = marks.at(-1);
  const test = last ? undefined : (await session.explainer?.explain())?.outermostTest;
  const isMarked = last?.place.kind === 'function' && last.place.name === call.fn.name && call.parent === 0;
  return {
    breakpoint: (isMarked && via.pop()) || breakpointFor(recording, call, test, last?.at ?? 0),
    via,
    arrived: (snapshot) => compareArguments(recording, call, snapshot),
    missed: `This run did not come to call #${id}: it went another way than the recorded one, or the code has changed.`,
  };
}

/** The nth call of its function within the test, from the entry `since` on; for a function without a name of its own, the nth pass of its first line. */
function breakpointFor(
  recording: Recording,
  call: CallRecord,
  test: string | undefined,
  since: number,
): PlacedBreakpoint {
  const { log, functions } = recording;
  const { fn } = call;
  const probe = { id: RUN_TO_PROBE, stops: true, ...(test !== undefined && { test, wholeTestName: true }) };
  const namesakes = [...functions.values()].filter(
    ({ file, name }) => file === fn.file && `.${name}`.endsWith(`.${fn.name}`),
  );
  const [first] = recording.entriesOf(call, Kind.line);
  if (first !== undefined && (fn.kind !== undefined || /[<{]/.test(fn.name) || namesakes.length > 1)) {
    const line = log.line(first);
    const n =
      findSteps(recording, fn.file, line)
        .filter((step) => step >= since)
        .indexOf(first) + 1;
    return { place: { kind: 'line', file: fn.file, line }, probe: { ...probe, hit: { op: '==', n } } };
  }
  let n = fn.calls.filter((id) => recording.call(id).began >= since).indexOf(call.id) + 1;
  for (let at = 1; fn.skipped > 0 && at < call.began; at++) {
    if (log.kind(at) === Kind.skipped && log.owner(at) === fn.id) n += log.object(at);
  }
  return {
    place: { kind: 'function', name: fn.name, file: fn.file },
    probe: { ...probe, hit: { op: '==', n } },
  };
}

/** Only numbers, strings and the like are compared: the debugger shows objects in another way than the recorder. */
function compareArguments(recording: Recording, call: CallRecord, { locals }: Snapshot): string {
  const { log } = recording;
  const recorded = toCall(recording, call).arguments;
  const simple = recording
    .entriesOf(call, Kind.argument)
    .filter((at) => log.object(at) === 0 && !log.text(at).includes('…'));
  const differing = simple
    .map((at) => locals.find(({ name }) => name === log.name(at)))
    .filter((local) => local !== undefined)
    .filter(({ name, value }) => !value.includes('…') && unquoted(value) !== unquoted(recorded[name] ?? ''));
  if (differing.length === 0) return `This is call #${call.id}.`;
  const list = differing.map(({ name }) => `${name}=${clip(recorded[name] ?? '', 60)}`).join(', ');
  return `This stands where call #${call.id} did, but its arguments differ: the recording has ${list}.`;
}

function unquoted(text: string): string {
  return text.replace(/["'`\\]/g, '');
}
