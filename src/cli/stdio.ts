import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createMcpServer } from '../mcp/server.js';
import { CheckedStdioTransport } from '../mcp/stdio-transport.js';
import type { App } from './app.js';
import { watchHost } from './host-watch.js';

/** MCP over stdio, for one client. The server lives no longer than that client. */
export function runStdio(app: App): void {
  if (process.stdin.isTTY)
    process.stderr.write(
      'Waiting for an MCP client on stdin. Ctrl-D leaves; breakwater --help lists the commands.\n',
    );
  const options = { ...app.mcp, owner: { sessionless: false } };
  serveStdio(() => createMcpServer(options), {
    transport: new CheckedStdioTransport(process.stdin, process.stdout),
    onerror: (error) => app.log.warn(`MCP: ${error.message}`),
  });
  for (const event of ['end', 'close', 'error'])
    process.stdin.on(event, () => void app.exit(0, 'stdin closed'));
  process.stdout.on('error', () => void app.exit(0, 'stdout closed'));
  watchHost(() => void app.exit(0, 'the host has gone'));
}
