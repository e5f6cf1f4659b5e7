import { describeExit } from '../protocol/exit.js';
import type { Closed, Health, Reaped, Sessions, SessionSummary, State } from '../protocol/results.js';
import type { ReadPage } from '../session/output-pages.js';
import { describeReaped } from './report.js';
import { hint, labelled, noteLines, oneLine, quoted, shorten } from './text.js';

export function renderSessions({ capacity, sessions }: Sessions): string {
  return [`${capacity.used} of ${capacity.limit} slots in use`, ...sessions.map(describeSession)].join('\n');
}

function describeSession({
  session,
  state,
  language,
  command = '',
  reason,
  exit,
  pids,
  restarts,
  teardown,
  mirror,
}: SessionSummary): string {
  const known = Object.entries(pids).map(([role, pid]) => `${role} ${String(pid)}`);
  const facts = [
    `${session} ${state} (${language}): ${shorten(command, 80)}`,
    reason === undefined ? exit && describeExit(exit) : shorten(reason, 160),
    known.length > 0 && `pids ${known.join(', ')}`,
    restarts && `restarts ${restarts}`,
    teardown &&
      `teardown pending since ${teardown.pending_since}, survivors: ${teardown.survivors.join(', ') || 'none known'}`,
    mirror &&
      `read-only DAP mirror on 127.0.0.1:${mirror.port}: attach with "debugServer": ${mirror.port}, "token": "${mirror.token}"`,
  ];
  return oneLine(facts.filter(Boolean).join('; '));
}

function describeClose(session: string, verified: boolean, survivors: number[]): string {
  if (verified) return `${session} closed`;
  if (survivors.length === 0) return `${session} closed, but not all of its processes were seen to end.`;
  return `${session} is not fully closed: ${survivors.join(', ')} survived. Breakwater keeps trying; ${hint('sessions')} shows when it is done.`;
}

/** `children` were expected to end with their program, and are not listed. */
export function renderClosed(closed: Closed[], children: number[] = []): string {
  const strays = (reaped: Reaped[]): Reaped[] => reaped.filter(({ pid }) => !children.includes(pid));
  const lines = closed.flatMap(({ session, verified, survivors, reaped, notes }) => [
    describeClose(session, verified, survivors),
    ...(strays(reaped).length > 0 ? [describeReaped(strays(reaped))] : []),
    ...noteLines(notes),
  ]);
  return lines.join('\n') || 'There was nothing to close.';
}

export function renderOutput(
  { output, cursor, dropped, note, notes }: ReadPage & { notes?: string[] },
  state: State,
): string {
  return [
    `${output === '' ? 'no output to show' : 'output'} (cursor ${cursor}, ${state})${output === '' ? '' : ':'}`,
    ...(output === '' ? [] : quoted(output.replace(/\n$/, '').split('\n'))),
    ...(dropped === undefined ? [] : [`note: ${dropped} bytes from the middle of the output were not kept.`]),
    ...(note === undefined ? [] : [`note: ${note}`]),
    ...noteLines(notes),
  ].join('\n');
}

function describeLiveness(alive: boolean | undefined): string {
  if (alive === undefined) return 'cannot be looked up, so whether it is alive is unknown';
  return alive ? 'is alive' : 'is dead';
}

export function renderHealth({ process, endpoint, logs, notes }: Health): string {
  const lines = [
    `process: ${process.state}${process.pid === undefined ? '' : `, pid ${process.pid} ${describeLiveness(process.alive)}`}`,
  ];
  if (endpoint.state === 'not_checked') {
    lines.push('endpoint: not checked. Pass url to probe one.');
  } else {
    const { health, target, httpStatus, elapsedMs, error } = endpoint;
    const facts = [httpStatus && `HTTP ${httpStatus}`, error, `${elapsedMs} ms`].filter(Boolean);
    lines.push(oneLine(`endpoint: ${health}, ${target} (${facts.join(', ')})`));
    if (process.state === 'paused')
      lines.push('note: The program is paused, so it cannot answer. Continue it first.');
    if (httpStatus !== undefined && !process.alive)
      lines.push('note: The program is not known to be alive, so another process may have answered.');
  }
  return [
    ...lines,
    ...noteLines(notes),
    ...(logs === undefined ? [] : labelled('logs', logs || '(none)')),
  ].join('\n');
}
