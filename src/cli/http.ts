// `breakwater http`: MCP over Streamable HTTP, for any number of clients.
import path from 'node:path';
import { serveHttp } from '../mcp/http/serve.js';
import { storedToken } from '../mcp/http/token.js';
import { createMcpServer } from '../mcp/server.js';
import { badInput } from '../protocol/errors.js';
import type { App } from './app.js';

const MAX_PORT = 65_535;

export interface HttpFlags {
  port: string;
  host?: string;
  /** False with `--no-auth`. */
  auth?: boolean;
  allowHost?: string[];
}

/** The token, and how the start-up line names it without showing it. */
function credential(app: App, flags: HttpFlags): { token?: string; source: string } {
  if (flags.auth === false) return { source: 'no token: any local user can run commands through it' };
  const given = process.env.BREAKWATER_TOKEN?.trim();
  // Workers, and through them programs, inherit this environment.
  delete process.env.BREAKWATER_TOKEN;
  if (given) return { token: given, source: 'bearer token from BREAKWATER_TOKEN' };
  const file = path.join(app.settings.stateDir, 'token');
  return { token: storedToken(file), source: `bearer token in ${file}` };
}

export async function runHttp(app: App, flags: HttpFlags): Promise<void> {
  if (!/^\d+$/.test(flags.port) || Number(flags.port) > MAX_PORT) {
    throw badInput(
      `--port ${flags.port} is not a port. Give a number up to ${MAX_PORT}, or 0 for any free one.`,
    );
  }
  const { token, source } = credential(app, flags);
  const service = await serveHttp({
    port: Number(flags.port),
    // To Node, an empty host means every interface.
    host: flags.host?.replace(/^\[(.*)\]$/, '$1').toLowerCase() || '127.0.0.1',
    allowedHosts: flags.allowHost ?? [],
    token,
    registry: app.registry,
    createServer: (owner) => createMcpServer({ ...app.mcp, owner }),
    log: app.log,
    staleMs: app.settings.staleSessionMs,
    sweepIntervalMs: app.settings.staleSweepMs,
  });
  app.onExit(() => service.close());
  app.log.info(`serving MCP at ${service.url}`);
  process.stderr.write(`Breakwater is listening on ${service.url} (${source})\n`);
}
