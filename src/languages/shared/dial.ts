import { once } from 'node:events';
import { connect, type NetConnectOpts, type Socket } from 'node:net';
import { ignore } from '../../support/async.js';
import { delay } from '../../support/deadline.js';

const RETRY_MS = 4;

/** Rejects if nothing listens there. The deadline is the caller's to set. */
export async function dial(address: NetConnectOpts, signal: AbortSignal): Promise<Socket> {
  const socket = connect({ ...address, noDelay: true });
  try {
    await once(socket, 'connect', { signal });
    return socket.on('error', ignore);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** For a process that was just started, and gives no sign of when it listens. Tries until `signal` aborts. */
export async function dialWhenListening(address: NetConnectOpts, signal: AbortSignal): Promise<Socket> {
  for (;;) {
    const socket = await dial(address, signal).catch(ignore);
    if (socket) return socket;
    await delay(RETRY_MS, signal);
    signal.throwIfAborted();
  }
}
