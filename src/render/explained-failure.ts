// The failure in the first reply of `explain`: its message, and the statements that failed, with their values.
import type { Findings } from '../history/findings.js';
import type { Failure } from '../protocol/history.js';
import { digestMessage, digestOutput, SANITIZER_REPORT } from '../support/digest.js';
import type { Presenter } from './calls.js';
import { describeComparison } from './difference.js';
import { describeDetails } from './exception.js';
import { describeListing } from './listing.js';
import { numberLines } from './report.js';
import { location, oneLine, quoted, shorten } from './text.js';

export const SUSPECT_BYTES = 1250;
const MOST_FRAMES = 6;
const ROOM = { message: 560, test: 650, raise: 350 };

const PRINTED = { bytes: 400, lines: 8 };

/** Masked before it is cut, since a cut could part a secret from what marks it as one. */
export function printedBy(findings: Findings | undefined, safe: Presenter['safe']): string | undefined {
  const { output } = safe({ output: findings?.failure?.printed ?? '' });
  const kept = digestOutput(output, /Sanitizer: |DATA RACE/.test(output) ? SANITIZER_REPORT : PRINTED);
  if (kept.trim() === '') return undefined;
  return kept === output ? kept : `… (the end of what the test printed, and any errors)\n${kept}`;
}

export function describeFailure(
  presenter: Presenter,
  findings: Findings,
  name: string,
  failure: Failure,
): string[] {
  const { type = '', message = '', expected, actual, details } = failure.exception ?? {};
  const filled = message.replace(/^\s*\n/gm, '');
  const [first = '', ...rest] = digestMessage(filled, { bytes: ROOM.message, lines: 12 }).split('\n');
  const at = location(presenter.cwd, failure);
  const told = [
    `${name} failed${at && ` at ${at}`}: ${oneLine(shorten(type, 80))}${first && `: ${shorten(first, 300)}`}`,
    ...quoted(rest.map((line) => shorten(line, 200))),
  ];
  const isTold = [expected, actual].every((value) => told.some((line) => line.includes(value ?? '')));
  return [
    ...told,
    ...(isTold ? [] : describeComparison(expected, actual)),
    ...describeDetails(details),
    ...describeStatements(presenter, findings, failure),
    ...describeFrames(presenter, findings),
  ];
}

/** The frames between the two statements, which a runner's own report would have. */
function describeFrames({ recording, cwd, safe }: Presenter, findings: Findings): string[] {
  const own = recording.ownStep(findings.steps);
  const { steps } = findings;
  const between = steps.slice(1, own === steps[0] ? undefined : steps.indexOf(own ?? 0));
  const frames = between.slice(0, MOST_FRAMES).map((step) => {
    const { id, fn } = recording.callAt(step);
    return `#${id} ${safe(fn.name)} ${location(cwd, { file: fn.file, line: recording.log.line(step) })}`;
  });
  const more = between.length > frames.length ? [`(${between.length - frames.length} more)`] : [];
  return frames.length === 0 ? [] : [oneLine(`through: ${[...frames, ...more].join(' < ')}`)];
}

/** The test's own statement, and the one that raised if that is another and not listed as the first suspect. */
function describeStatements(presenter: Presenter, findings: Findings, failure: Failure): string[] {
  const { recording, cwd, safe } = presenter;
  const [inner] = findings.steps;
  const own = recording.ownStep(findings.steps);
  const firstSuspect = findings.suspects[0]?.call;
  const lines = [];
  const unrecorded = inner === undefined || recording.callAt(inner).fn.file !== failure.file;
  const source = recording.sourceLine(failure.file ?? '', failure.line ?? 0)?.trim();
  if (unrecorded && source)
    lines.push(
      ...numberLines([{ number: failure.line ?? 0, text: shorten(safe(source), 200) }], failure.line),
    );

  for (const step of new Set([inner, own])) {
    if (step === undefined) continue;
    const call = recording.callAt(step);
    if (step !== own && call === firstSuspect) continue;
    const focus = recording.log.line(step);
    if (inner !== own || unrecorded)
      lines.push(
        oneLine(
          `in #${call.id} ${safe(call.fn.name)}, ${location(cwd, { file: call.fn.file, line: focus })}:`,
        ),
      );
    let room = step === own ? ROOM.test : ROOM.raise;
    if (call === firstSuspect) room = SUSPECT_BYTES;
    const before = (recording.effectsOf(step).at(-1) ?? step) + 1;
    lines.push(...describeListing(presenter, call, { focus, room, before, failed: true }));
  }
  return lines;
}
