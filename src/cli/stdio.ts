import { serveStdio } from '../mcp/stdio/serve.js';
import type { App } from './app.js';
import { watchHost } from './host-watch.js';

/** MCP over stdio, for one client. The server lives no longer than that client. */
export function runStdio(app: App): void {
  serveStdio(process.stdin, process.stdout, { ...app.mcp, owner: { sessionless: false } });
  for (const event of ['end', 'close', 'error'])
    process.stdin.on(event, () => void app.exit(0, 'stdin closed'));
  process.stdout.on('error', () => void app.exit(0, 'stdout closed'));
  watchHost(() => void app.exit(0, 'the host has gone'));
}
