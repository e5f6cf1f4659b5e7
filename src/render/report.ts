import type { ExceptionInfo, Reaped, Report, SourceExcerpt, Stop, Variable } from '../protocol/results.js';
import type { ReportView } from '../session/report.js';
import { clip, plural } from '../support/text.js';
import { breakpointMessage } from './breakpoints.js';
import { recordsInBrief } from './records-in-brief.js';
import { foldStack, threadsInBrief } from './stack.js';
import { countFitting, hint, labelled, location, noteLines, oneLine, sentence, shorten } from './text.js';

const LOCALS_BYTES = 600;
const MESSAGE_LINES = 12;
const PENDING_LINES = 10;
/** Whoever stops inside a library wants to know its callers there too. */
const LIBRARY_CALLERS = 2;

/** The stop report, or what stands in its place while the program runs and when it has ended. */
export function renderReport(view: ReportView): string {
  const { report, cwd, brief, unreported } = view;
  const { stop, stack = [], threads = [], pending = [], records, reaped } = report;
  const crashedIn = stop ? undefined : (stack.find((frame) => !frame.library) ?? stack[0]);
  const threadCount = threads.reduce((sum, { ids }) => sum + ids.length, 0);
  return [
    ...sentence(headline(view)),
    ...(crashedIn ? [`crashed in: ${foldStack(stack, cwd, crashedIn.index)}`] : []),
    ...(stop?.test === undefined ? [] : [`test: ${oneLine(shorten(stop.test, 300))}`]),
    ...(stop?.exception ? describeException(stop.exception, cwd) : []),
    ...(report.path === undefined ? [] : [`path: ${oneLine(report.path)}`]),
    ...(report.source ? describeSource(report.source, (stop ?? crashedIn)?.line, brief) : []),
    ...(stop?.returned === undefined ? [] : [`returned: ${oneLine(stop.returned)}`]),
    ...(stop && report.locals ? describeLocals(report.locals, report.localCount, brief) : []),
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
    ...(reaped ? [describeReaped(reaped)] : []),
    ...noteLines(report.notes),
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

function describeBusy({ threads = [], locals = [], repeating = [] }: Report): string[] {
  const frame = threads[0]?.stack.find(({ library }) => !library);
  const lines = repeating.slice(0, MESSAGE_LINES).map(({ line, text }) => ({ number: line, text }));
  return [
    ...(lines.length > 0 ? ['lines that repeat:', ...numberLines(lines, frame?.line)] : []),
    ...describeLocals(locals).map((line) =>
      line.replace('locals', () => `locals of ${oneLine(frame?.function ?? '')}`),
    ),
  ];
}

function describeException(
  { type, message, expected, actual, causes = [] }: ExceptionInfo,
  cwd: string,
): string[] {
  const lines = clip(message, 1000).split('\n');
  const cut = lines.length > MESSAGE_LINES ? [`… ${plural(lines.length - MESSAGE_LINES, 'more line')}`] : [];
  const shown = [...lines.slice(0, MESSAGE_LINES), ...cut].join('\n');
  const chain = causes.slice(0, 5).map((cause) => {
    const { stack = [], locals = [] } = cause;
    const at = location(cwd, cause);
    const focus = stack.find((frame) => !frame.library) ?? stack[0];
    return [
      oneLine(`caused by ${cause.type}: ${clip(cause.message, 200)}${at && ` (${at})`}`),
      ...(focus ? [`stack: ${foldStack(stack, cwd, focus.index)}`] : []),
      ...describeLocals(locals),
    ].join('\n  ');
  });
  const more =
    causes.length > chain.length ? [`(${plural(causes.length - chain.length, 'more cause')})`] : [];
  return [
    ...sentence(`exception: ${oneLine(shorten(type, 120))}${shown && `: ${shown}`}`),
    ...(expected === undefined ? [] : [`expected: ${oneLine(clip(expected, 500))}`]),
    ...(actual === undefined ? [] : [`actual: ${oneLine(clip(actual, 500))}`]),
    ...chain,
    ...more,
  ];
}

function describeSource(
  { start, lines }: SourceExcerpt,
  current: number | undefined,
  brief = false,
): string[] {
  const numbered = lines.map((text, offset) => ({ text, number: start + offset }));
  const shown = numbered.filter(({ text, number }) => number === current || (!brief && text.trim() !== ''));
  // Deep indentation costs bytes and says nothing.
  const indent = Math.min(...shown.map(({ text }) => text.length - text.trimStart().length));
  return numberLines(
    shown.map(({ text, number }) => ({ number, text: text.slice(indent) })),
    current,
  );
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

function describeLocals(locals: Variable[], total = locals.length, brief = false): string[] {
  const chosen = locals.filter(({ changed, runner }) => !runner && (changed === true || !brief));
  if (chosen.length === 0) return [];
  const entriesAt = (width: number): string[] =>
    chosen.map(({ name, value, previous }) =>
      oneLine(
        brief && previous !== undefined
          ? `${name}: ${shorten(previous, width)} -> ${shorten(value, width)}`
          : `${name}=${shorten(value, width)}`,
      ),
    );
  const room = { bytes: LOCALS_BYTES - chosen.length };
  const full = entriesAt(Infinity);
  const fitting = [full, ...[120, 80, 50].map(entriesAt)].find(
    (each) => countFitting(each, room) === each.length,
  );
  const entries = fitting ?? entriesAt(32);
  const shown = entries.slice(0, fitting ? undefined : countFitting(entries, { bytes: LOCALS_BYTES }));
  const hidden = chosen.length + (brief ? 0 : total - locals.length) - shown.length;
  const line = `${brief ? 'changed' : 'locals'}: ${shown.join('  ')}`;
  if (hidden > 0) return [`${line}  (${hidden} more: ${hint('inspect')})`];
  return [entries === full ? line : `${line}  (${hint('inspect')} shows more)`];
}

function describeGlobals(globals: Variable[], brief = false): string[] {
  const entries = globals
    .filter(({ changed }) => changed === true || !brief)
    .map(({ name, value, previous }) =>
      previous === undefined
        ? `${name}=${shorten(value, 80)}`
        : `${name}: ${shorten(previous, 40)} -> ${shorten(value, 40)}`,
    );
  return entries.length > 0 ? [oneLine(`globals: ${entries.join('  ')}`)] : [];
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
  return `reaped (left running by the program, now ended): ${listed.join(', ')}${more}`;
}
