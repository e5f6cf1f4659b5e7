import type { Socket } from 'node:net';
import { isKind, messageOf } from '../../protocol/errors.js';
import { overDap } from '../agent/connection.js';
import { AgentDriver } from '../agent/driver.js';
import type { Host } from '../language.js';
import { NodeSession, type NodeOptions, type NodeTarget } from './adapter/session.js';
import { overSocket, watchWorkers } from './adapter/transports.js';
import type { EntryStop } from './entry.js';

/** V8 ends an expression at its deadline; only one that is blocked outside JavaScript takes longer. */
const INTERRUPT_MS = 3000;

/** Joins a process to the debug session, and then each of its worker threads. */
export function joinProcess(host: Host, target: NodeTarget, options: NodeOptions): Promise<void> {
  const join = (thread: NodeTarget): Promise<void> =>
    host.connect((events) => {
      const connect = overDap(new NodeSession(thread, options), host);
      return new AgentDriver({ connect, host, events, interruptMs: INTERRUPT_MS });
    });
  // An exit that the agent did not see must not wait for us. A worker thread would wait because it was asked to tell.
  target.cdp.on('NodeRuntime.waitingForDisconnect', () => target.cdp.end());
  target.cdp.post('NodeRuntime.notifyWhenWaitingForDisconnect', { enabled: true });
  watchWorkers(target.cdp, (cdp, name) => {
    join({ cdp, name, toLocal: target.toLocal, entry: target.entry }).catch((error: unknown) => {
      // One that has ended meanwhile ran none of the program's code.
      if (!isKind(error, 'died')) host.tracingLost(`${name} could not be debugged (${messageOf(error)})`);
      cdp.post('Runtime.runIfWaitingForDebugger');
    });
  });
  return join(target);
}

/** The same, for a process whose relay has connected. */
export function joinRelayed(
  host: Host,
  relay: Socket,
  entry: EntryStop,
  options: NodeOptions,
): Promise<void> {
  const target = { cdp: overSocket(relay), toLocal: (file: string) => file, relayed: true, entry };
  return joinProcess(host, target, options);
}
