// The actions of `control`.
import type { BreakpointSpec } from '../protocol/breakpoints.js';
import { badInput, isKind, partsOf, wrongState } from '../protocol/errors.js';
import { say, toolCall } from '../protocol/message.js';
import type { Motion, ResumeRequest } from '../protocol/messages.js';
import { ignore } from '../support/async.js';
import { TIMED_OUT, within } from '../support/deadline.js';
import { place } from './breakpoints/placement.js';
import type { DebugSession } from './debug-session.js';
import { waitAndExplain, type ExplanationView } from './explain/reply.js';
import { destinationOf } from './explain/run-to.js';
import { isLive } from './phase.js';
import type { Owner, Registry } from './registry.js';
import type { ReportOptions, ReportView } from './report.js';
import { ask, notPaused, reconfigure } from './requests.js';
import { waitAndReport, type Wait } from './waiting.js';

/** A pause that has not come by then is reported as such; it still takes effect when it can. */
const PAUSE_MS = 10_000;
const RESNAPSHOT_MS = 3000;
const REFUSAL_MS = 1000;

export type Action = Motion | 'pause' | 'wait' | 'restart' | 'reload';

export interface ControlInput {
  action?: Action;
  runTo?: { file: string; line: number };
  /** A call of the recording, to run to. */
  recordedCall?: number;
  count?: number;
  until?: string;
  breakpoints?: BreakpointSpec[];
  thread?: number;
  show?: string[];
}

export interface Caller {
  registry: Registry;
  owner: Owner;
}

export async function control(
  caller: Caller,
  session: DebugSession,
  input: ControlInput,
  wait: Wait,
): Promise<ReportView | ExplanationView> {
  const { recordedCall } = input;
  const usual = input.until === undefined ? 'continue' : 'next';
  const action = input.action ?? (recordedCall === undefined ? usual : 'restart');
  if (recordedCall !== undefined && action !== 'restart') {
    const restart = toolCall('control', { action: 'restart', run_to: `#${recordedCall}` });
    throw badInput(say`A recorded call is reached by running again: ${restart}.`);
  }
  if (action !== 'restart' && session.isRecording) return controlRecording(session, action, wait);
  const request = toRequest(action, input, session);
  const destination = recordedCall === undefined ? undefined : await destinationOf(session, recordedCall);
  const { breakpoints: add, show } = input;
  const undo = (add ?? show) && (await reconfigure(session, { add, show }));
  try {
    if (request) return await move(session, request, input, wait);
    if (action === 'pause') return await pause(session, input, wait);
    if (action === 'restart') await caller.registry.restart(caller.owner, session, destination);
    const notes = action === 'reload' ? [describeReload(await ask(session, 'reload', {}))] : [];
    const timeoutMs = action === 'reload' ? 0 : wait.timeoutMs;
    return await waitAndReport(
      session,
      { ...wait, timeoutMs },
      { ...(await restate(session, input)), notes },
    );
  } catch (error) {
    if (!wait.signal?.aborted) await undo?.();
    throw error;
  }
}

/** A run under `explain` has no debugger. */
function controlRecording(session: DebugSession, action: Action, wait: Wait): Promise<ExplanationView> {
  if (action === 'pause') session.explainer?.interrupt();
  else if (action !== 'wait' && action !== 'continue') {
    const back = toolCall('control', { action: 'restart', run_to: '#1' });
    throw wrongState(
      say`A recorded run cannot step. ${back} runs it again under the debugger, up to that call.`,
    );
  }
  return waitAndExplain(session, wait);
}

function toRequest(
  action: Action,
  { runTo, count, until, thread }: ControlInput,
  session: DebugSession,
): ResumeRequest | undefined {
  if (action === 'pause' || action === 'wait' || action === 'restart' || action === 'reload') {
    if ((runTo ?? count ?? until) === undefined) return undefined;
    throw badInput(
      `run_to, count and step_until do not go with "${action}". Use them with continue or a step.`,
    );
  }
  if (!runTo) return { motion: action, count, until, thread };
  if ((action !== 'continue' && action !== 'reverse') || (count ?? until) !== undefined) {
    throw badInput('run_to goes with continue alone. Leave out the step, count and step_until.');
  }
  const { place: found, problem } = place(runTo, session.plan.cwd);
  if (problem !== undefined || found?.kind !== 'line')
    throw badInput(`run_to ${runTo.file}:${runTo.line}: ${problem ?? ''}.`);
  return { motion: action, thread, runTo: { file: found.file, line: found.line } };
}

async function move(
  session: DebugSession,
  request: ResumeRequest,
  input: ControlInput,
  wait: Wait,
): Promise<ReportView> {
  const { phase } = session;
  const plain =
    request.motion === 'continue' && (request.runTo ?? request.count ?? request.until) === undefined;
  // The caller has not seen this stop or end, so it is the answer.
  if (session.unreported && (phase.state === 'paused' || request.motion === 'continue')) {
    const ignored = phase.state === 'paused' && !plain;
    const notes = ignored ? ['It had already stopped here, and has not moved. Repeat the call.'] : [];
    return waitAndReport(session, wait, { ...(await restate(session, input)), notes });
  }
  if (!isLive(phase) || (phase.state !== 'paused' && request.motion !== 'continue')) throw notPaused(session);

  const end = Date.now() + wait.timeoutMs;
  if (phase.state === 'paused' || !plain) {
    const resumed = resume(session, request);
    // A debugger that is slow to agree must not hold the call past its time. Its refusal then comes as a note.
    if ((await within(resumed, Math.max(wait.timeoutMs, REFUSAL_MS), wait.signal)) === TIMED_OUT) {
      resumed.catch((error: unknown) => session.note(partsOf(error)));
    }
  }
  return waitAndReport(session, { ...wait, timeoutMs: end - Date.now() });
}

/** Rejects only when the debugger refuses, and the program is then still paused. */
export async function resume(session: DebugSession, request: ResumeRequest): Promise<void> {
  const back = session.phase.state === 'paused' ? session.resuming() : undefined;
  await session.proxy?.request('resume', { ...request, whileRunning: !back }).catch((error: unknown) => {
    // The program's end, or a busy debugger, is for the wait to report.
    if (isKind(error, 'died', 'timeout') || !isLive(session.phase)) return;
    back?.();
    throw error;
  });
}

async function pause(session: DebugSession, input: ControlInput, wait: Wait): Promise<ReportView> {
  const end = Date.now() + wait.timeoutMs;
  await session.until(({ state }) => state !== 'starting', wait.timeoutMs, wait.signal);
  if (session.phase.state !== 'running')
    return waitAndReport(session, { ...wait, timeoutMs: 0 }, await restate(session, input));

  await session.proxy?.request('pause', { thread: input.thread }, PAUSE_MS).catch((error: unknown) => {
    if (!isKind(error, 'died', 'timeout') && isLive(session.phase)) throw error;
  });
  const view = await waitAndReport(session, { ...wait, timeoutMs: Math.min(end - Date.now(), PAUSE_MS) });
  if (view.report.state === 'running') {
    (view.report.notes ??= []).push(
      'It has not paused: it is blocked outside its own code, and will stop when that returns.',
    );
  }
  return view;
}

/** A stop that is reported again, or with a new `show` list, needs today's values. */
async function restate(session: DebugSession, { show }: ControlInput): Promise<ReportOptions> {
  const { phase } = session;
  if (phase.state !== 'paused' || (session.unreported && !show)) return {};
  const fresh = await session.proxy?.request('snapshot', {}, RESNAPSHOT_MS).catch(ignore);
  if (!fresh || session.phase !== phase) return {};
  return { snapshot: session.unreported ? { ...phase.snapshot, show: fresh.show } : fresh };
}

function describeReload(names: string[]): string {
  return names.length > 0
    ? `Reloaded: ${names.join(', ')}. Calls already under way finish with the old code.`
    : 'Nothing has changed, so nothing was reloaded.';
}
