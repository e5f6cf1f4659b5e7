// MCP over Streamable HTTP: the listener, its routes and its end.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createMcpHandler, isLegacyRequest } from '@modelcontextprotocol/server';
import { badInput, messageOf } from '../../protocol/errors.js';
import type { Owner, Registry } from '../../session/registry.js';
import type { Logger } from '../../support/logger.js';
import { Clients, type ServerFactory } from './clients.js';
import { receive, refusal, send } from './exchange.js';
import { checkSource, checkToken, isLoopback, urlHost, type Access } from './guards.js';
import { statusResponse } from './status.js';
import { startSweeping } from './sweeper.js';

export interface HttpOptions extends Access {
  /** 0 takes any free one. */
  port: number;
  registry: Registry;
  createServer: ServerFactory;
  log: Logger;
  staleMs: number;
  sweepIntervalMs: number;
}

export interface HttpService {
  url: string;
  /** Closes every debug session, then every connection. Bounded, whatever hangs. */
  close(): Promise<void>;
}

const SESSIONLESS: Owner = { sessionless: true };
/** A client that reuses a connection just as we drop it loses its call, so ours outlast the usual clients'. */
const KEEP_ALIVE_MS = 125_000;

async function listen(server: Server, { host, port }: HttpOptions): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw badInput(
      `Cannot listen (${messageOf(error)}). Check --host, or give another --port: 0 takes a free one.`,
    );
  }
  return `http://${urlHost(host)}:${(server.address() as AddressInfo).port}/mcp`;
}

export async function serveHttp(options: HttpOptions): Promise<HttpService> {
  const { registry, log } = options;
  if (options.token === undefined && !isLoopback(options.host)) {
    throw badInput(
      `--no-auth is refused on ${options.host}: anyone who can reach the port could run commands. Drop it, or --host.`,
    );
  }
  const clients = new Clients(registry, options.createServer);
  // Older revisions need a transport with sessions: the SDK's stateless fallback cannot cancel a call.
  const sessionless = createMcpHandler(() => options.createServer(SESSIONLESS), {
    legacy: 'reject',
    onerror: (error) => log.debug(`HTTP: ${error.message}`),
  });
  let stopping: Promise<void> | undefined;

  async function answer(incoming: IncomingMessage, outgoing: ServerResponse): Promise<Response> {
    const route = incoming.url?.replace(/\/?(?:\?.*)?$/, '');
    const barred = checkSource(incoming.headers, options);
    if (barred) return barred;
    if (route === '/health') return statusResponse(registry, stopping !== undefined);
    if (route !== '/mcp') return refusal(404, 'MCP is served at /mcp.');
    if (stopping) return refusal(503, 'The server is shutting down.');
    const exchange = checkToken(incoming.headers, options) ?? (await receive(incoming, outgoing));
    if (exchange instanceof Response) return exchange;
    const { request, body } = exchange;
    return (await isLegacyRequest(request, body))
      ? clients.handle(exchange)
      : sessionless.fetch(request, { parsedBody: body });
  }

  async function respond(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    try {
      const response = await answer(incoming, outgoing);
      if (!response.ok) log.debug(`HTTP: answered a ${incoming.method ?? 'request'} with ${response.status}`);
      await send(response, outgoing);
    } catch (error) {
      log.error(`HTTP: a request failed: ${messageOf(error)}`);
      outgoing.destroy();
    }
  }

  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    (incoming, outgoing) => void respond(incoming, outgoing),
  );
  const url = await listen(server, options);
  server.on('error', (error) => log.error(`HTTP: ${error.message}`));
  const stopSweeping = startSweeping({ ...options, clients });

  async function stop(): Promise<void> {
    stopSweeping();
    await registry.shutdown();
    await Promise.allSettled([sessionless.close(), ...clients.all.map(({ transport }) => transport.close())]);
    server.close();
    server.closeAllConnections();
  }

  return { url, close: () => (stopping ??= stop()) };
}
