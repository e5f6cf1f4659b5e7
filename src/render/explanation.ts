// The first reply of `explain`.
import type { Findings } from '../history/findings.js';
import { Recording, type CallRecord } from '../history/recording.js';
import { toPasses } from '../history/views.js';
import type { Call, Explanation, Failure, Suspect } from '../protocol/history.js';
import { renderMessage, say, toolCall } from '../protocol/message.js';
import type { ExplanationView } from '../session/explain/reply.js';
import { plural } from '../support/text.js';
import { describeTree, leastTreeBytes } from './call-tree.js';
import { bytesOf, describePass, type Presenter } from './calls.js';
import { describeFailure, printedBy, SUSPECT_BYTES } from './explained-failure.js';
import { describeListing } from './listing.js';
import { describeReaped } from './report.js';
import { countFitting, labelled, location, noteLines, oneLine, sentence, shorten } from './text.js';

const MOST_BYTES = 6000;
const ROOM = { notes: 900, suspect: SUSPECT_BYTES, leastSource: 800, further: 950 };
const FURTHER_LISTINGS = 2;
/** Further calls are less likely to hold the fault than the next suspects' source. */
const CALLS_BEFORE_SOURCE = 32;
/** A listing in less room than this says too little. */
const LEAST_LISTING = 450;

/** `view.report` is safe already. */
export function renderExplanation(
  view: ExplanationView,
  safe: Presenter['safe'],
): { text: string; data: Explanation } {
  const { findings, cwd } = view;
  const report = { ...view.report, output: view.report.output ?? printedBy(findings, safe) };
  const presenter = { recording: findings?.recording ?? new Recording(), cwd, safe };
  const failure = findings?.failure && safe(toFailure(findings));
  const suspects = safe((findings?.suspects ?? []).map(toSuspect));
  const head = [
    ...sentence(headline(view)),
    ...(findings ? describeSubject(presenter, findings, failure, report) : []),
    ...(findings?.parting ? describeParting(presenter, findings.parting) : []),
    ...describeSuspects(presenter, suspects),
  ];
  const notes = noteLines(report.notes?.map((note) => shorten(note, 400)));
  const strays = report.reaped?.filter(({ pid }) => !view.children?.includes(pid)) ?? [];
  const tail = [
    ...notes.slice(0, countFitting(notes, { bytes: ROOM.notes })),
    ...(strays.length > 0 ? [describeReaped(strays)] : []),
    ...(report.output === undefined || report.reason?.includes(report.output.trim())
      ? []
      : labelled('output', report.output)),
    ...nextSteps(view),
  ];
  const room = MOST_BYTES - bytesOf(head) - bytesOf(tail);
  const { lines, calls } = findings ? describeCalls(presenter, findings, room) : { lines: [], calls: [] };
  const all = [...head, ...lines, ...tail];
  return {
    text: all.slice(0, countFitting(all, { bytes: MOST_BYTES })).join('\n'),
    data: { ...report, failure, suspects: findings?.failure && suspects, calls },
  };
}

function headline({ report, rerun, countsSubtests, elapsedMs }: ExplanationView): string {
  const { session, state, exit, reason, tests, runs } = report;
  if (reason !== undefined) return `${session} ${state}: ${shorten(reason, 2000)}`;
  const how = exit?.signal === undefined ? (exit?.code ?? '(code unknown)') : `on ${exit.signal}`;
  const time = elapsedMs === undefined ? '' : ` after ${(elapsedMs / 1000).toFixed(1)} s`;
  const counts = tests ? `: ${tests.failed} failed, ${tests.passed} passed${exit ? '' : ' so far'}` : '';
  const asides = [
    ...(countsSubtests ? ['each subtest counts as a test'] : []),
    ...(runs === undefined ? [] : [`run ${runs}`]),
    ...(rerun ? ['it ran a second time, to be recorded'] : []),
  ];
  return `${session} ${exit ? `exited ${how}${time}` : state}${counts}${asides.length > 0 ? ` (${asides.join('; ')})` : ''}`;
}

function toFailure({ test, failure }: Findings): Failure {
  const { stack = [], locals, printed, ...exception } = failure ?? { type: '', message: '' };
  return { test, file: stack[0]?.file, line: stack[0]?.line, exception };
}

function toSuspect({ fn, line, call, why }: Findings['suspects'][number]): Suspect {
  return { function: fn.name, file: fn.file, line, call: call?.id, why };
}

function describeSubject(
  presenter: Presenter,
  findings: Findings,
  failure: Failure | undefined,
  { state, exit }: ExplanationView['report'],
): string[] {
  const program = failure && exit?.code === 0 ? 'A thread or process of the program' : 'The program';
  const name = findings.test === undefined ? program : oneLine(shorten(presenter.safe(findings.test), 200));
  if (failure) return describeFailure(presenter, findings, name, failure);
  if (findings.standstill)
    return describeStandstill(presenter, findings, `${name} ${state === 'exited' ? 'ended' : 'is'}`);
  return [
    findings.test === undefined
      ? 'No assertion failed in what was recorded, and no exception went uncaught there.'
      : `${name} passed.`,
  ];
}

function describeStandstill(
  presenter: Presenter,
  { standstill, steps }: Findings,
  subject: string,
): string[] {
  const { recording, cwd, safe } = presenter;
  const [inner] = steps;
  if (inner === undefined) return [`${subject} where no call of the project's own code is recorded as open.`];
  const placeOf = (step: number): string => {
    const { id, fn } = recording.callAt(step);
    return oneLine(
      `#${id} ${safe(fn.name)} ${location(cwd, { file: fn.file, line: recording.log.line(step) })}`,
    );
  };
  const more = steps.length > 6 ? `, and ${steps.length - 6} more` : '';
  const repeating = (standstill?.repeating ?? []).map((place, index, all) =>
    place.file === all[index - 1]?.file ? String(place.line) : location(cwd, place),
  );
  const call = recording.callAt(inner);
  return [
    `${subject} in these calls, which have not returned: ${steps.slice(0, 6).map(placeOf).join(', ')}${more}`,
    ...(repeating.length > 0 ? [`lines that repeat: ${shorten(repeating.join(', '), 300)}`] : []),
    ...describeOpened(presenter, call, recording.log.line(inner), ROOM.suspect),
  ];
}

function describeParting(
  { recording, cwd, safe }: Presenter,
  parting: NonNullable<Findings['parting']>,
): string[] {
  const { id, fn } = recording.callAt(parting.failing);
  const line = recording.log.line(parting.failing);
  const side = (label: string, run: Recording, step: number, next: number | undefined): string => {
    const values = safe(toPasses(run, [step])).map((pass) => describePass(pass, 50));
    const then = next
      ? `went on to ${location(cwd, { file: run.callAt(next).fn.file, line: run.log.line(next) })}`
      : '';
    return `  ${label}: ${[...values, next === 0 ? 'ended' : then].filter(Boolean).join('; ')}`;
  };
  const source = oneLine(shorten(safe(recording.sourceLine(fn.file, line)?.trim() ?? ''), 120));
  return [
    `The failing run and a passing one first part in #${id} ${safe(fn.name)}, ${location(cwd, { file: fn.file, line })}: ${source}`,
    side('failing', recording, parting.failing, parting.next?.failing),
    side('passing', parting.recording, parting.passing, parting.next?.passing),
  ];
}

function describeSuspects({ recording, cwd }: Presenter, suspects: Suspect[]): string[] {
  if (suspects.length === 0) return [];
  const lines = suspects.map((suspect, index) => {
    const why = suspect.why === suspects[index - 1]?.why ? 'likewise' : suspect.why;
    const call =
      suspect.call === undefined ? '' : `, in #${suspect.call}${amongCalls(recording.call(suspect.call))}`;
    return oneLine(
      ` ${index + 1}. ${shorten(suspect.function, 80)}, ${location(cwd, suspect)}${call}: ${why}`,
    );
  });
  return ['suspects (leads, not proof):', ...lines];
}

/** The call that is named may be a harmless one of many. */
function amongCalls({ fn }: CallRecord): string {
  const count = fn.calls.length + fn.skipped;
  return count > 1 ? ` (one of ${count}${fn.hasUncounted ? '+' : ''} calls)` : '';
}

/** The first suspect's source and the most suspect calls come first, then further source, then further calls. */
function describeCalls(
  presenter: Presenter,
  findings: Findings,
  room: number,
): { lines: string[]; calls: Call[] } {
  const { recording } = presenter;
  const { chosen, essential, suspects } = findings;
  if (chosen.length === 0) return { lines: [], calls: [] };
  const own = recording.ownStep(findings.steps);
  const listed = own === undefined ? undefined : recording.callAt(own);
  const [first, ...others] = suspects.filter(({ call }) => call && call !== listed && call.lastStep !== 0);
  const open = (suspect: typeof first, bytes: number): string[] =>
    suspect?.call ? describeOpened(presenter, suspect.call, suspect.line, bytes) : [];
  const heading = `calls (${plural(recording.calls.length, 'call')} and ${plural(recording.steps, 'step')} recorded):`;

  let source = room < 2 * LEAST_LISTING ? [] : open(first, Math.min(ROOM.leastSource, room / 2));
  let spare =
    room -
    bytesOf([heading, ...source]) -
    leastTreeBytes(presenter, chosen.slice(0, Math.min(essential, CALLS_BEFORE_SOURCE)));
  const further: string[] = [];
  const extend = (bytes: number): void => {
    const longer = source.length > 0 && bytes > 0 ? open(first, bytesOf(source) + bytes) : source;
    if (bytesOf(longer) - bytesOf(source) > spare) return;
    spare -= bytesOf(longer) - bytesOf(source);
    source = longer;
  };
  extend(Math.min(spare, ROOM.suspect - bytesOf(source)));
  for (const suspect of others.slice(0, FURTHER_LISTINGS)) {
    const listing = open(suspect, Math.max(Math.min(ROOM.further, spare), LEAST_LISTING));
    if (bytesOf(listing) > spare) break;
    further.push(...listing);
    spare -= bytesOf(listing);
  }
  extend(spare / 3);
  const tree = describeTree(presenter, chosen, essential, room - bytesOf([heading, ...source, ...further]));
  return { lines: [heading, ...tree.lines, ...source, ...further], calls: tree.calls };
}

function describeOpened(presenter: Presenter, call: CallRecord, focus: number, room: number): string[] {
  const { recording, cwd, safe } = presenter;
  const caller =
    call.calledAt === 0
      ? undefined
      : { file: recording.callAt(call.calledAt).fn.file, line: recording.log.line(call.calledAt) };
  // The tree has its arguments and its result.
  const name = oneLine(`#${call.id} ${safe(call.fn.name)}, ${location(cwd, call.fn)}`);
  const heading = `${name}${caller ? `, called at ${location(cwd, caller)}` : ''}:`;
  const listing = describeListing(presenter, call, { focus, room: room - bytesOf([heading]) });
  return listing.length > 0 ? [heading, ...listing] : [];
}

function nextSteps({ report, findings }: ExplanationView): string[] {
  const steps = [];
  if (report.state === 'running' || report.state === 'starting') {
    const [wait, pause] = ['wait', 'pause'].map((action) => toolCall('control', { action }));
    // After a failure, a note says what a pause does.
    if (findings?.failure) steps.push(say`${wait ?? ''} waits longer.`);
    else steps.push(say`${wait ?? ''} waits longer; ${pause ?? ''} ends the program and the recording.`);
  }
  const call = findings?.suspects[0]?.call ?? findings?.chosen[0];
  if (call) {
    steps.push(
      say`${toolCall('history', { call: call.id })} opens a call; ${toolCall('history', { origin: 'NAME' })} follows a value back; it also takes function, line and grep.`,
    );
  }
  return steps.map(renderMessage);
}
