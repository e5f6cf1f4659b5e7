import { parseJSONRPCMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { messageOf } from '../../protocol/errors.js';
import { deferred } from '../../support/async.js';
import type { McpOptions } from '../handlers.js';
import { createMcpServer, firstRoot } from '../server.js';

/** The SDK's end of a stdio connection. It can join one whose `initialize` has been answered. */
export class SdkLink {
  readonly #transport: Transport;
  readonly #greeted = deferred();
  #replaying: boolean;
  #server: ReturnType<typeof createMcpServer> | undefined;

  constructor(
    private readonly options: McpOptions,
    private readonly write: (message: object) => void,
    greeting: object | undefined,
  ) {
    const done = (): Promise<void> => Promise.resolve();
    const send = (message: JSONRPCMessage): Promise<void> => {
      this.#send(message);
      return done();
    };
    this.#transport = { start: done, close: done, send };
    serveStdio(() => (this.#server = createMcpServer(options)), {
      transport: this.#transport,
      onerror: (error) => this.#warn(error),
    });
    this.#replaying = greeting !== undefined;
    if (greeting) this.#deliver({ jsonrpc: '2.0', id: 0, method: 'initialize', params: greeting });
    else this.#greeted.resolve();
  }

  receive(message: unknown): void {
    void this.#greeted.promise.then(() => this.#deliver(message));
  }

  async firstRoot(): Promise<string> {
    await this.#greeted.promise;
    return firstRoot(this.#server);
  }

  close(): void {
    this.#transport.onclose?.();
  }

  #deliver(message: unknown): void {
    try {
      this.#transport.onmessage?.(parseJSONRPCMessage(message));
    } catch {
      this.#warn('ignored a line that is no JSON-RPC message');
    }
  }

  /** Nothing else is delivered during the replay, so the first message out is its answer, which the client has had. */
  #send(message: JSONRPCMessage): void {
    if (!this.#replaying) return this.write(message);
    this.#replaying = false;
    if ('error' in message) this.#warn(`the client's capabilities are ignored: ${message.error.message}`);
    this.#greeted.resolve();
  }

  #warn(error: unknown): void {
    this.options.log.warn(`MCP: ${messageOf(error)}`);
  }
}
