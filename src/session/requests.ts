// Requests to a debug session's worker, with errors that fit the state it is in.
import { isKind, wrongState } from '../protocol/errors.js';
import { describeExit } from '../protocol/exit.js';
import { say, toolCall } from '../protocol/message.js';
import type { Method, Params, Result } from '../protocol/messages.js';
import { ignore } from '../support/async.js';
import type { DebugSession, SettingsChange } from './debug-session.js';
import { isLive, isSettled, outcomeOf } from './phase.js';

const ENDING_MS = 3000;
const FLUSH_MS = 2000;

/** Why a call that needs a paused program cannot be served now, and what to do. */
export function notPaused({ id, phase, unreported }: DebugSession): Error {
  const outcome = outcomeOf(phase);
  if (!outcome) {
    const pause = toolCall('control', { action: 'pause' });
    return wrongState(say`${id} is ${phase.state}, not paused. Use ${pause}, or "wait" for a breakpoint.`);
  }
  switch (outcome.state) {
    case 'exited': {
      const again = say`Add a breakpoint if needed, then ${toolCall('control', { action: 'restart' })}.`;
      // It may have been killed while it was paused, which only the report says.
      const why = unreported ? say`${toolCall('control', { action: 'wait' })} reports how it ended. ` : '';
      return wrongState(say`${id} is over: the program ${describeExit(outcome.exit)}. ${why}${again}`);
    }
    case 'failed':
      return wrongState(say`${id} has failed: ${outcome.error.parts ?? outcome.error.message}`);
    case 'closed':
      return wrongState(
        say`${id} is closed. ${outcome.why ?? say`Use ${toolCall('launch')} to start anew.`}`,
      );
  }
}

/** If the worker or the debugger dies under the request, the error gives the cause. */
export async function ask<M extends Method>(
  session: DebugSession,
  method: M,
  params: Params<M>,
  timeoutMs?: number,
): Promise<Result<M>> {
  const { proxy, phase } = session;
  if (!proxy || !isLive(phase)) throw notPaused(session);
  try {
    return await proxy.request(method, params, timeoutMs);
  } catch (error) {
    if (!isKind(error, 'died')) throw error;
    await session.until((now) => now !== phase && (isSettled(now) || now.state === 'closing'), ENDING_MS);
    if (session.phase === phase) throw error;
    if (!isLive(session.phase)) throw notPaused(session);
    throw wrongState(
      `${session.id} was started again during this call, and is now ${session.phase.state}. Repeat the call.`,
    );
  }
}

export function askPaused<M extends Method>(
  session: DebugSession,
  method: M,
  params: Params<M>,
  timeoutMs?: number,
): Promise<Result<M>> {
  return session.phase.state === 'paused'
    ? ask(session, method, params, timeoutMs)
    : Promise.reject(notPaused(session));
}

/** Fetches the output, rows and counts that the worker still holds. */
export async function refresh({ proxy }: DebugSession): Promise<void> {
  await proxy?.request('flush', {}, FLUSH_MS).catch(ignore);
}

/** Changes the settings here and in a live worker, or in neither. Returns the way to undo that. */
export async function reconfigure(
  session: DebugSession,
  change: SettingsChange,
): Promise<() => Promise<void>> {
  const restore = session.changeSettings(change);
  const undo = (): Promise<void> => {
    restore();
    return sendSettings(session).catch(ignore);
  };
  try {
    await sendSettings(session);
  } catch (error) {
    // The worker may have taken a part of the change.
    await undo();
    throw error;
  }
  return undo;
}

/** A later run takes them at its start. */
async function sendSettings({ proxy, configuration }: DebugSession): Promise<void> {
  if (!proxy?.isRunning()) return;
  await proxy.request('configure', configuration).catch((error: unknown) => {
    if (proxy.isRunning() && !isKind(error, 'died')) throw error;
  });
}
