import { PassThrough } from 'node:stream';
import type { DebugSession } from '@vscode/debugadapter';
import type { DapStreams } from '../dap/connection.js';

/**
 * Runs one of our adapters in this process, and returns the client's ends of its DAP streams.
 * The adapter ends the connection with `stop()`, and gets `shutdown()` when the client does.
 */
export function serveInProcess(session: DebugSession): DapStreams {
  const requests = new PassThrough();
  const replies = new PassThrough();
  // Otherwise the library's shutdown exits the process.
  session.setRunAsServer(true);
  session.start(requests, replies);
  return { input: replies, output: requests };
}
