// The worker process: connects its IPC channel and its signals to one `Worker`.
import { isWindows } from '../platform/name.js';
import { died, toWire } from '../protocol/errors.js';
import type { ParentMessage } from '../protocol/messages.js';
import { Debuggee } from './debuggee.js';
import { openPipesAhead } from './host/pipes.js';
import { Worker } from './worker.js';

const worker = new Worker({
  send: (message) =>
    new Promise((resolve) => {
      if (process.connected && process.send) process.send(message, () => resolve());
      else resolve();
    }),
  exit: (code) => process.exit(code),
  createDebuggee: (request, outbox, end) => new Debuggee(request, outbox, end),
});

process.on('message', (message: ParentMessage) => worker.receive(message));
// A target that was waiting comes right behind the first ping.
process.once('message', () => setImmediate(() => worker.isSpare && openPipesAhead()));
process.on('disconnect', () => worker.serverLost(isWindows));
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
  process.on(signal, () => {
    void worker.shutdown({
      cause: 'failed',
      error: toWire(died(`The worker was told to end by ${signal}.`)),
    });
  });
}
process.on('uncaughtException', (error: unknown) => {
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  void worker.shutdown({ cause: 'failed', error: toWire(died(`The worker crashed: ${detail}`)) });
});
// The server may have died while this process was loading, before anyone listened.
if (!process.connected) void worker.shutdown({ cause: 'terminated' });
