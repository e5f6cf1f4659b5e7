import { renderArgument } from '../protocol/message.js';
import type { Reaped, Report, SourceExcerpt, Stop } from '../protocol/results.js';
import type { ReportView } from '../session/report.js';
import { clip, plural } from '../support/text.js';
import { breakpointMessage } from './breakpoints.js';
import { describeException } from './exception.js';
import { recordsInBrief } from './records-in-brief.js';
import { focusOf, foldStack, threadsInBrief } from './stack.js';
import { countFitting, hint, labelled, location, noteLines, oneLine, sentence, shorten } from './text.js';
import { describeGlobals, describeLocals } from './variables.js';

const REPEATING_LINES = 15;
const PENDING_LINES = 10;
/** Whoever stops inside a library wants to know its callers there too. */
const LIBRARY_CALLERS = 2;

/** The stop report, or what stands in its place while the program runs and when it has ended. */
export function renderReport(view: ReportView): string {
  const { report, cwd, brief, unreported } = view;
  const { stop, stack = [], threads = [], pending = [], records } = report;
  const reaped = report.reaped?.filter(({ pid }) => !view.children?.includes(pid)) ?? [];
  const threadCount = threads.reduce((sum, { ids }) => sum + ids.length, 0);
  return [
    ...sentence(headline(view)),
    ...(stop ? [] : describeCrash(report, cwd)),
    ...(stop?.test === undefined ? [] : [`test: ${oneLine(shorten(stop.test, 300))}`]),
    ...(stop?.exception ? describeException(stop.exception, cwd) : []),
    ...(report.path === undefined ? [] : [`path: ${oneLine(report.path)}`]),
    ...(stop && report.source ? describeSource(report.source, stop.line, brief) : []),
    ...(stop?.returned === undefined ? [] : [`returned: ${oneLine(stop.returned)}`]),
    ...(stop && report.locals ? describeLocals(report.locals, { total: report.localCount, brief }) : []),
    ...(report.globals ? describeGlobals(report.globals, brief) : []),
    ...(report.show ?? []).map(({ expression, value, error }) =>
      oneLine(`show: ${expression}${value === undefined ? ` failed: ${error ?? ''}` : ` = ${value}`}`),
    ),
    ...(stop && stack.length > 1 && !brief
      ? [`stack: ${foldStack(stack, cwd, stop.frame, stack[stop.frame]?.library ? LIBRARY_CALLERS : 0)}`]
      : []),
    ...(threadCount > (stop ? 1 : 0) ? threadsInBrief(threads, cwd) : []),
    ...(stop ? [] : describeBusy(report)),
    ...pending.slice(0, PENDING_LINES).map((line) => `waiting on: ${oneLine(shorten(line, 200))}`),
    ...(pending.length > PENDING_LINES
      ? [`(${pending.length - PENDING_LINES} more: ${hint('inspect', { what: 'threads' })})`]
      : []),
    ...describeUnreported(report, unreported, cwd),
    ...(records ? recordsInBrief(records, cwd) : []),
    ...(reaped.length > 0 ? [describeReaped(reaped)] : []),
    ...noteLines(report.notes),
    ...(view.otherPaused?.length ? [describePaused(report.session, view.otherPaused)] : []),
    ...(view.suggestsExplain
      ? [`${hint('explain', { session: report.session })} shows how the wrong value came about.`]
      : []),
    ...(report.output === undefined || report.reason?.includes(report.output.trim())
      ? []
      : labelled('output', report.output)),
  ].join('\n');
}

function headline(view: ReportView): string {
  const { runs, reason } = view.report;
  return runs === undefined || reason !== undefined
    ? describeState(view)
    : `${describeState(view)} (run ${runs})`;
}

function describeState({ report, cwd, elapsedMs, neverPaused }: ReportView): string {
  const { session, state, stop, exit, reason } = report;
  if (stop) {
    const thread = stop.threadName === undefined ? '' : ` [thread ${stop.thread} ${stop.threadName}]`;
    const at = location(cwd, stop);
    // A state in brackets stands where there is no function: "(idle, …)".
    const within = !at && stop.function.startsWith('(') ? stop.function : `in ${stop.function}`;
    return oneLine(`${session} paused: ${describeCause(stop)} ${within}${at && `, ${at}`}${thread}`);
  }
  if (reason !== undefined) return `${session} ${state}: ${clip(reason, 4000)}`;
  if (exit) {
    const how = exit.signal === undefined ? (exit.code ?? '(code unknown)') : `on ${exit.signal}`;
    const time = elapsedMs === undefined ? '' : ` after ${(elapsedMs / 1000).toFixed(1)} s`;
    return `${session} ${state === 'closing' ? 'closing: the program ' : ''}exited ${how}${time}${neverPaused ? ' without pausing' : ''}`;
  }
  if (report.suspended) {
    const pids = report.suspended.join(' ');
    return `${session} is stopped by a signal such as SIGSTOP, not by the debugger: pid ${pids}. It runs on after "kill -CONT ${pids}".`;
  }
  if (state === 'running')
    return `${session} running. ${hint('control', { action: 'wait' })} waits longer; "pause" stops it where it is.`;
  return state === 'starting'
    ? `${session} starting. ${hint('control', { action: 'wait' })} waits longer.`
    : `${session} ${state}`;
}

function describeCause({ reason, breakpoint, hit, data }: Stop): string {
  const which = `breakpoint${breakpoint === undefined ? '' : ` ${breakpoint}`}${hit && hit > 1 ? ` (hit ${hit})` : ''}`;
  if (reason === 'breakpoint') return breakpoint === undefined ? "the program's own breakpoint" : which;
  if (reason === 'until') return 'target reached';
  if (reason !== 'data') return reason;
  const change = data?.new === undefined ? '' : ` (${data.old ?? '?'} -> ${data.new})`;
  return `${which}, ${data?.name ?? 'the variable'} was written${change}`;
}

/** What the first of a running program's threads is doing. */
function describeBusy({ threads = [], source, locals = [], repeating = [] }: Report): string[] {
  const frame = focusOf(threads[0]?.stack ?? []);
  if (!frame) return [];
  const repeated = repeating.slice(0, REPEATING_LINES).map(({ line, text }) => ({ number: line, text }));
  const rest = repeating.length - repeated.length;
  return [
    ...(repeated.length > 0 ? ['lines that repeat:', ...numberLines(dedent(repeated), frame.line)] : []),
    ...(rest > 0 ? [`(${plural(rest, 'more line')})`] : []),
    ...(source ? ['inside this loop:', ...describeSource(source, frame.line)] : []),
    ...describeLocals(locals, {
      label: `locals of ${oneLine(frame.function)}`,
      more: hint('control', { action: 'pause' }),
    }),
  ];
}

/** Where a program crashed that could not be stopped there. */
function describeCrash({ stack = [], source }: Report, cwd: string): string[] {
  const frame = focusOf(stack);
  if (!frame) return [];
  return [
    `crashed in: ${foldStack(stack, cwd, frame.index)}`,
    ...(source ? describeSource(source, frame.line) : []),
  ];
}

function describePaused(id: string, others: string[]): string {
  const listed = `${others.slice(0, 10).join(', ')}${others.length > 10 ? ', …' : ''}`;
  const subject =
    others.length === 1 ? '1 other debug session stands' : `${others.length} other debug sessions stand`;
  return `note: ${subject} paused (${listed}), so calls need ${renderArgument('session', `"${id}"`)}. ${hint('close', { session: others[0] })} ends one.`;
}

function describeSource(
  { start, lines }: SourceExcerpt,
  current: number | undefined,
  brief = false,
): string[] {
  const numbered = lines.map((text, offset) => ({ text, number: start + offset }));
  const shown = numbered.filter(({ text, number }) => number === current || (!brief && text.trim() !== ''));
  return numberLines(dedent(shown), current);
}

/** Deep indentation costs bytes and says nothing. */
function dedent(lines: { number: number; text: string }[]): { number: number; text: string }[] {
  const indent = Math.min(...lines.map(({ text }) => text.length - text.trimStart().length));
  return lines.map(({ number, text }) => ({ number, text: text.slice(indent) }));
}

export function numberLines(
  lines: { number: number; text: string }[],
  current: number | undefined,
): string[] {
  const width = String(lines.at(-1)?.number ?? 0).length;
  return lines.map(({ number, text }) =>
    `${number === current ? '>' : ' '} ${String(number).padStart(width)}  ${oneLine(text)}`.trimEnd(),
  );
}

function describeUnreported({ breakpoints = [] }: Report, unreported: number[], cwd: string): string[] {
  const lines = breakpoints
    .filter(({ id }) => unreported.includes(id))
    .map((status) => breakpointMessage(status, cwd));
  const shown = countFitting(lines, { bytes: 1800 });
  return shown < lines.length
    ? [...lines.slice(0, shown), `(${lines.length - shown} more: call ${hint('breakpoints')})`]
    : lines;
}

export function describeReaped(reaped: Reaped[]): string {
  const listed = reaped.slice(0, 5).map(({ pid, command }) => `${pid} ${oneLine(shorten(command, 60))}`);
  const more = reaped.length > listed.length ? `, and ${reaped.length - listed.length} more` : '';
  return `reaped (outlived the program, now ended): ${listed.join(', ')}${more}`;
}
