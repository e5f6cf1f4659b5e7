import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import type { SessionSummary } from '../../protocol/results.js';
import type { DebugSession } from '../../session/debug-session.js';
import { isLive } from '../../session/phase.js';
import { notPaused } from '../../session/requests.js';
import { ignore } from '../../support/async.js';
import type { Sanitiser } from './stop-view.js';
import { Viewer } from './viewer.js';

const MAX_VIEWERS = 8;

export type Mirror = NonNullable<SessionSummary['mirror']>;

/** Opens a loopback port at which an editor can watch the debug session. It closes when that ends. */
export async function openMirror(session: DebugSession, safe: Sanitiser): Promise<Mirror> {
  if (!isLive(session.phase)) throw notPaused(session);
  const token = randomBytes(16).toString('hex');
  const viewers = new Set<Viewer>();
  const server = createServer({ noDelay: true }, (socket) => {
    const viewer = new Viewer(socket, { session, token, safe });
    viewers.add(viewer);
    socket.on('close', () => viewers.delete(viewer));
  });
  server.maxConnections = MAX_VIEWERS;
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  server.on('error', ignore);

  void (async () => {
    for (let seen = session.phase; isLive(seen); seen = session.phase) {
      await session.until((phase) => phase !== seen, Infinity);
      for (const viewer of viewers) viewer.follow();
    }
    server.close();
    for (const viewer of viewers) viewer.dismiss();
  })();
  return { port: (server.address() as AddressInfo).port, token };
}
