// Clients of the MCP revisions that have sessions. Each owns its debug sessions, and they end with it.
import { randomUUID } from 'node:crypto';
import {
  isInitializeRequest,
  isJSONRPCNotification,
  isJSONRPCRequest,
  WebStandardStreamableHTTPServerTransport as Transport,
} from '@modelcontextprotocol/server';
import type { Owner, Registry } from '../../session/registry.js';
import type { createMcpServer } from '../server.js';
import { refusal, type Exchange } from './exchange.js';

export type ServerFactory = (owner: Owner) => ReturnType<typeof createMcpServer>;

const CANCELLED = 'notifications/cancelled';

export class HttpClient implements Owner {
  readonly sessionless = false;
  readonly id = randomUUID();
  readonly transport: Transport;
  #openRequests = 0;
  #lastSeen = Date.now();

  constructor(onDelete: () => Promise<void>) {
    this.transport = new Transport({ sessionIdGenerator: () => this.id, onsessionclosed: onDelete });
  }

  /** The whole id lets its holder act as this client, so the log gets the start alone. */
  get label(): string {
    return this.id.slice(0, 8);
  }

  /** Zero while a call is in flight or a stream is open. */
  get idleMs(): number {
    return this.#openRequests > 0 ? 0 : Date.now() - this.#lastSeen;
  }

  async handle({ request, body, ended }: Exchange): Promise<Response> {
    const messages = [body].flat();
    this.#openRequests++;
    const response = this.transport.handleRequest(request, { parsedBody: body });
    void Promise.allSettled([ended, response]).then(async () => {
      this.#openRequests--;
      this.#lastSeen = Date.now();
      // Its reply has nowhere to go, and would use up a stop that nobody has seen.
      if ((await ended) === 'lost') this.#cancelCalls(messages);
    });
    await response;
    this.#endCancelledStreams(messages);
    return response;
  }

  #cancelCalls(messages: unknown[]): void {
    for (const { id } of messages.filter(isJSONRPCRequest)) {
      this.transport.onmessage?.({ jsonrpc: '2.0', method: CANCELLED, params: { requestId: id } });
    }
  }

  /** A cancelled call gets no reply, so nothing else would end its stream. */
  #endCancelledStreams(messages: unknown[]): void {
    for (const { method, params } of messages.filter(isJSONRPCNotification)) {
      const id = method === CANCELLED ? params?.requestId : undefined;
      if (typeof id === 'string' || typeof id === 'number') this.transport.closeSSEStream(id);
    }
  }
}

export class Clients {
  readonly #byId = new Map<string, HttpClient>();

  constructor(
    private readonly registry: Registry,
    private readonly createServer: ServerFactory,
  ) {}

  get all(): HttpClient[] {
    return [...this.#byId.values()];
  }

  async handle(exchange: Exchange): Promise<Response> {
    if (isInitializeRequest(exchange.body)) return this.#admit(exchange);
    const id = exchange.request.headers.get('mcp-session-id');
    if (id === null)
      return refusal(400, 'Send initialize first, and then its Mcp-Session-Id with every request.');
    const client = this.#byId.get(id);
    if (client) return client.handle(exchange);
    return refusal(404, 'Session not found: it was ended, or idle for too long. Send initialize again.', {
      code: -32001,
    });
  }

  /** Bounded as `close` is. A teardown that takes longer goes on, and keeps its slot. */
  async remove(client: HttpClient): Promise<void> {
    this.#byId.delete(client.id);
    await this.registry.closeOwner(client);
    await client.transport.close();
  }

  async #admit(exchange: Exchange): Promise<Response> {
    const client: HttpClient = new HttpClient(() => this.remove(client));
    await this.createServer(client).connect(client.transport);
    const response = await client.handle(exchange);
    if (response.ok) this.#byId.set(client.id, client);
    else await client.transport.close();
    return response;
  }
}
