// The three ways to an inspector: our relay's socket, Node's WebSocket, and a parent thread's session.
import type { Socket } from 'node:net';
import { ignore } from '../../../support/async.js';
import { onLines } from '../../../support/lines.js';
import { Cdp } from './cdp.js';

/** The relay speaks one message a line. */
export function overSocket(socket: Socket): Cdp {
  const cdp = new Cdp({ send: (text) => socket.write(`${text}\n`), close: () => socket.destroySoon() });
  onLines(socket, (line) => cdp.receive(line));
  socket.on('error', ignore).on('close', () => cdp.close());
  return cdp;
}

export async function overWebSocket(url: string, timeoutMs: number): Promise<Cdp> {
  const { WebSocket } = await import('ws');
  // The inspector refuses any Host but localhost and addresses, and sends messages of any size.
  const socket = new WebSocket(url, { handshakeTimeout: timeoutMs, perMessageDeflate: false, maxPayload: 0 });
  const cdp = new Cdp({ send: (text) => socket.send(text), close: () => socket.close() });
  socket.on('message', (data: Buffer) => cdp.receive(data.toString())).on('close', () => cdp.close());
  await new Promise((resolve, reject) => socket.on('open', resolve).on('error', reject));
  return cdp;
}

interface WorkerMessage {
  sessionId: string;
  message: string;
  workerInfo: { workerId: string; title: string; url: string };
}

/** Offers each worker thread of `parent`, held before its first line until its session lets it run. */
export function watchWorkers(parent: Cdp, onWorker: (cdp: Cdp, name: string) => void): void {
  const sessions = new Map<string, Cdp>();
  parent.on('NodeWorker.attachedToWorker', ({ sessionId, workerInfo }: WorkerMessage) => {
    const cdp = new Cdp({
      send: (message) => parent.post('NodeWorker.sendMessageToWorker', { sessionId, message }),
      close: () => {
        sessions.delete(sessionId);
        parent.post('NodeWorker.detach', { sessionId });
      },
    });
    sessions.set(sessionId, cdp);
    // Our relay, and the thread on which Node runs module loaders, are no part of the program.
    if (/node-relay\.cjs$|^(node:)?internal\//.test(workerInfo.url)) {
      cdp.request('Runtime.runIfWaitingForDebugger').then(() => cdp.close(), ignore);
    } else {
      onWorker(cdp, `worker ${workerInfo.workerId}`);
    }
  });
  parent.on('NodeWorker.receivedMessageFromWorker', ({ sessionId, message }: WorkerMessage) =>
    sessions.get(sessionId)?.receive(message),
  );
  parent.on('NodeWorker.detachedFromWorker', ({ sessionId }: WorkerMessage) =>
    sessions.get(sessionId)?.end(),
  );
  void parent.closed.then(() => sessions.forEach((cdp) => (parent.ended ? cdp.end() : cdp.close())));
  parent.post('NodeWorker.enable', { waitForDebuggerOnStart: true });
}
