// Checks what `history` is asked, and finds it in the recording.
import path from 'node:path';
import type { Findings } from '../../history/findings.js';
import { Kind } from '../../history/log.js';
import { traceOrigin } from '../../history/origin.js';
import type { CallRecord, Recording } from '../../history/recording.js';
import { findFiles, findFunctions, findSteps, findValues } from '../../history/search.js';
import { holderOf, Variables } from '../../history/variables.js';
import { badInput } from '../../protocol/errors.js';
import type { Hop } from '../../protocol/history.js';
import { say, toolCall, type Message } from '../../protocol/message.js';
import { realPath } from '../../support/paths.js';
import { clip, didYouMean, parseFileAndLine } from '../../support/text.js';

const KNOWN_NAMES = 15;

export interface HistoryQuery {
  call?: number;
  function?: string;
  line?: string;
  origin?: string;
  grep?: string;
  start?: number;
  count?: number;
}

/** All that matches. The page is cut from it where its bytes are known. */
export type Found =
  | { kind: 'tree'; chosen: CallRecord[]; essential: number }
  | { kind: 'call'; call: CallRecord }
  | { kind: 'calls'; calls: CallRecord[]; skipped: number }
  | { kind: 'passes'; steps: number[] }
  | { kind: 'origin'; name: string; call: CallRecord; hops: Hop[]; instead?: string }
  | { kind: 'values'; entries: number[] }
  | { kind: 'nothing'; why: Message };

export function findInHistory(findings: Findings, query: HistoryQuery, cwd: string): Found {
  const { recording } = findings;
  const asked = (['function', 'line', 'origin', 'grep'] as const).filter((name) => query[name] !== undefined);
  if (asked.length > 1)
    throw badInput(`Give one of function, line, origin and grep, not ${asked.join(' and ')}.`);
  const call = query.call === undefined ? undefined : recordedCall(recording, query.call);
  const within = (each: CallRecord): boolean =>
    !call || each === call || [...recording.ancestors(each)].includes(call);

  if (query.origin !== undefined) return findOrigin(findings, query.origin.trim(), call);
  if (query.function !== undefined) return findCalls(recording, query.function.trim(), within);
  if (query.line !== undefined) return findPasses(recording, query.line, cwd, within);
  if (query.grep !== undefined) {
    const entries = findValues(recording, query.grep).filter((at) => within(recording.callAt(at)));
    const why = `No recorded value matches "${clip(query.grep, 80)}". Long values are kept only in part, so try their beginning.`;
    return entries.length > 0 ? { kind: 'values', entries } : { kind: 'nothing', why };
  }
  if (call) return { kind: 'call', call };
  const paged = (query.start ?? query.count) !== undefined;
  return paged
    ? { kind: 'calls', calls: recording.calls, skipped: 0 }
    : { kind: 'tree', chosen: findings.chosen, essential: findings.essential };
}

export function recordedCall(recording: Recording, id: number): CallRecord {
  const call = recording.calls[id - 1];
  if (call) return call;
  throw badInput(
    say`There is no call #${id}: the recording has #1 to #${recording.calls.length}. ${toolCall('history')} shows the tree.`,
  );
}

function findCalls(recording: Recording, name: string, within: (call: CallRecord) => boolean): Found {
  const functions = findFunctions(recording, name);
  const ids = Int32Array.from(functions.flatMap(({ calls }) => calls)).sort();
  const calls = Array.from(ids, (id) => recording.call(id)).filter(within);
  if (calls.length > 0)
    return { kind: 'calls', calls, skipped: functions.reduce((sum, fn) => sum + fn.skipped, 0) };
  const names = [...recording.functions.values()].map((fn) => fn.name);
  return {
    kind: 'nothing',
    why: say`No recorded call is of "${clip(name, 80)}".${didYouMean(name, names)} Only the project's own code is recorded; ${toolCall('history', { function: '*' })} lists every call.`,
  };
}

function findPasses(
  recording: Recording,
  given: string,
  cwd: string,
  within: (call: CallRecord) => boolean,
): Found {
  const place = parseFileAndLine(given);
  if (!place) throw badInput(`"${clip(given, 80)}" is not FILE:LINE. Give it as "app.py:12".`);
  const exact = findFiles(recording, realPath(path.resolve(cwd, place.file)));
  const files = exact.length > 0 ? exact : findFiles(recording, place.file);
  const [file, another] = files;
  if (another !== undefined) {
    throw badInput(
      `Several recorded files are named so. Give one of: ${files
        .slice(0, 8)
        .map((each) => path.relative(cwd, each))
        .join(', ')}.`,
    );
  }
  if (file === undefined) {
    const known = [...recording.sources.keys()].map((each) => path.relative(cwd, each));
    return {
      kind: 'nothing',
      why: say`No call in ${clip(place.file, 120)} was recorded.${didYouMean(place.file, known)} ${toolCall('history')} shows what ran.`,
    };
  }
  const steps = findSteps(recording, file, place.line).filter((step) => within(recording.callAt(step)));
  if (steps.length > 0) return { kind: 'passes', steps };
  const around = [...recording.functions.values()]
    .filter(
      (fn) =>
        fn.file === file && !fn.kind && fn.line <= place.line && place.line <= fn.end && fn.calls.length > 0,
    )
    .sort((a, b) => b.line - a.line)[0];
  const next = toolCall(
    'history',
    around ? { call: around.calls[0] } : { function: path.relative(cwd, file) },
  );
  return {
    kind: 'nothing',
    why: say`The recording has no pass of ${clip(given, 120)}. ${next} shows what ran there.`,
  };
}

function findOrigin(
  { recording, steps, chosen }: Findings,
  name: string,
  call: CallRecord | undefined,
): Found {
  const variables = new Variables(recording);
  const endOf = (step: number): number => (recording.effectsOf(step).at(-1) ?? step) + 1;
  const atEnd = (each: CallRecord): { call: CallRecord; moment: number } => ({
    call: each,
    moment: each.last + 1,
  });
  const failing = steps.map((step) => ({ call: recording.callAt(step), moment: endOf(step) }));
  let frames = failing.length > 0 ? failing : chosen.slice(0, 1).map(atEnd);
  if (call) frames = [failing.find((frame) => frame.call === call) ?? atEnd(call)];

  // Where no line wrote `cart.items[0]` as such, the next best is where `cart.items` came from.
  for (let wanted: string | undefined = name; wanted !== undefined; wanted = holderOf(wanted)) {
    for (const frame of frames) {
      const start = variables.source(frame.call, wanted, frame.moment);
      if (start === undefined) continue;
      const hops = traceOrigin(recording, variables, start, frame.moment);
      return { kind: 'origin', name, call: frame.call, hops, instead: wanted === name ? undefined : wanted };
    }
  }
  const known = [...new Set(frames.flatMap((frame) => variables.names(frame.call)))];
  const elsewhere =
    latestAttribute(recording, name, frames[0]?.moment ?? 0) ?? inChosenCall(chosen, variables, name);
  const where = call ? `call #${call.id}` : 'the calls at the failure';
  const next = elsewhere ? say`Try ${toolCall('history', elsewhere)}.` : 'Give call to look in another.';
  return {
    kind: 'nothing',
    why: say`No "${clip(name, 80)}" was recorded in ${where}. Known there: ${known.slice(0, KNOWN_NAMES).join(', ') || 'nothing'}. ${next}`,
  };
}

type OriginQuery = { origin: string; call: number };

/** A name that the caller saw inside an object's text is one of its attributes. */
function latestAttribute({ log }: Recording, name: string, before: number): OriginQuery | undefined {
  for (let at = before - 1; at > 0; at--) {
    if (log.kind(at) === Kind.write && log.key(at) === `.${name}`)
      return { origin: log.name(at), call: log.call(at) };
  }
  return undefined;
}

function inChosenCall(chosen: CallRecord[], variables: Variables, name: string): OriginQuery | undefined {
  const call = chosen.find((each) => variables.names(each).includes(name));
  return call && { origin: name, call: call.id };
}
