// The program's stdin, across restarts.
import { ignore } from '../support/async.js';
import type { DebugSession } from './debug-session.js';
import { ask } from './requests.js';

const NEXT_RUN_MS = 30_000;

/** Input that comes while a run is starting is for that run. */
export function sendInput(
  session: DebugSession,
  input: { text?: string; eof?: boolean },
  signal?: AbortSignal,
): Promise<unknown> {
  return session.inputs.run(async () => {
    if (!session.proxy?.isRunning())
      await session.until(({ state }) => state !== 'starting', NEXT_RUN_MS, signal);
    signal?.throwIfAborted();
    return ask(session, 'input', input);
  });
}

/** Input that follows a call of `restart` must not reach the old run, even while that call waits its turn. */
export function holdInputForRestart(session: DebugSession, call: Promise<unknown>): void {
  const oldWorker = session.proxy;
  const callEnded = new AbortController();
  void call.catch(ignore).then(() => callEnded.abort());
  const begun = session.until(() => session.proxy !== oldWorker, Infinity, callEnded.signal);
  void session.inputs.run(() => begun);
}
