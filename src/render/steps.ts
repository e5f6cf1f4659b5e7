// The steps of a recording as lines of text, with their source.
import { outcomeOf } from '../history/life.js';
import { Kind, lastBelow } from '../history/log.js';
import type { CallRecord, Recording } from '../history/recording.js';
import { toCall } from '../history/views.js';
import type { Pass } from '../protocol/history.js';
import { describeOutcome, describePass, type Presenter } from './calls.js';
import { FOR_HEADER } from './listing.js';
import { countFitting, location, oneLine, shorten } from './text.js';

export const WIDTH = 70;
const CALLS_OF_A_STEP = 3;
const NOT_RUN = { bytes: 800, chars: 90 };

export function describeCaller({ recording, cwd, safe }: Presenter, id: number): string {
  const { calledAt } = recording.call(id);
  if (calledAt === 0) return '';
  const { id: parent, fn } = recording.callAt(calledAt);
  return oneLine(
    `, from #${parent} ${safe(fn.name)} ${location(cwd, { file: fn.file, line: recording.log.line(calledAt) })}`,
  );
}

export function sourceOf(
  { recording, safe }: Presenter,
  { file, line }: { file: string; line: number },
): string {
  const statement = [...recording.functions.values()]
    .find((fn) => fn.file === file && fn.statements.has(line))
    ?.statements.get(line);
  const { lines } = safe({
    lines: recording.sources.get(file)?.slice(line - 1, statement?.end ?? line) ?? [],
  });
  return oneLine(shorten(lines.map((each) => each.trim()).join(' '), 180));
}

/** A pass's values, the calls that it made, and how it left its call. */
export function describeStep({ recording, safe }: Presenter, pass: Pass, step: number): string {
  const { log } = recording;
  const effects = recording.effectsOf(step);
  const made = effects.filter((at) => recording.isCallOfStep(at));
  const calls = safe(
    made.slice(0, CALLS_OF_A_STEP).map((at) => toCall(recording, recording.call(log.object(at)))),
  );
  const left = effects.filter((at) => log.kind(at) === Kind.yield || log.kind(at) === Kind.return).slice(-1);
  const skipped = effects.filter((at) => log.kind(at) === Kind.skipped).slice(0, 2);
  const name = recording.call(pass.call).fn.name;
  return [
    describePass(pass, WIDTH),
    ...calls.map((call) =>
      oneLine(`#${call.call} ${call.function}${describeOutcome({ ...call, changed: undefined }, 40)}`),
    ),
    made.length > calls.length && `${made.length - calls.length} more calls`,
    ...skipped.map(
      (at) =>
        `${log.object(at) || 'some'} ${log.name(at) ? `calls of ${safe(log.name(at))}` : 'steps'} not recorded`,
    ),
    ...left.map(
      (at) =>
        log.text(at) !== '' &&
        `${log.kind(at) === Kind.yield ? 'yielded' : 'returned'} ${oneLine(shorten(safe({ name, value: log.text(at) }).value, WIDTH))}`,
    ),
  ]
    .filter(Boolean)
    .join('; ');
}

/** `true` or `false`, if this one of a call's steps is a condition. */
export function conditionAt(
  recording: Recording,
  steps: readonly number[],
  step: number,
): string | undefined {
  const source = recording.sourceLine(recording.callAt(step).fn.file, recording.log.line(step)) ?? '';
  if (FOR_HEADER.test(source)) return undefined;
  return outcomeOf(recording, step, steps[lastBelow(steps, step) + 2]);
}

/** Many bugs are code that was passed by, so its source is shown as far as there is room. */
export function describeNotRun(presenter: Presenter, call: CallRecord, ran: Set<number>): string[] {
  const { file, statements } = call.fn;
  const apart = presenter.recording.linesRunApart(call.fn);
  const notRun = [...statements.keys()].filter((line) => !ran.has(line) && !apart.has(line));
  if (notRun.length === 0) return [];
  const lines = notRun
    .slice(0, NOT_RUN.bytes / 10)
    .map((line) => ` ${line}  ${shorten(sourceOf(presenter, { file, line }), NOT_RUN.chars)}`);
  const shown = countFitting(lines, NOT_RUN);
  const rest = notRun.slice(shown).join(', ');
  const heading = call.unfinished ? 'lines not run before the failure:' : 'lines not run:';
  return [heading, ...lines.slice(0, shown), ...(rest ? [` and ${shorten(rest, 200)}`] : [])];
}
