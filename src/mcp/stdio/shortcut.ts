// The SDK is half of the server's own start, and a third of its work in a step. So on a connection that opens
// with `initialize`, the handshake and the tools are served here. A message of any unusual shape is left to the SDK.
import { messageOf } from '../../protocol/errors.js';
import { isRecord, type JsonObject } from '../../support/json.js';
import { answerCall, answerListing, CAPABILITIES, SERVER_INFO, type McpOptions } from '../handlers.js';
import { instructions, revisions } from '../listing.data.js';
import type { SdkLink } from './sdk-link.js';

const INTERNAL_ERROR = -32603;

type Id = string | number;

function isId(value: unknown): value is Id {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

function hasOnly(object: JsonObject, ...keys: string[]): boolean {
  return Object.keys(object).every((key) => keys.includes(key));
}

/** A host's own entries mean nothing to a server, but those of the protocol may. */
function isPlainMeta(meta: unknown): meta is { progressToken?: Id } | undefined {
  if (!isRecord(meta)) return meta === undefined;
  const { progressToken = 0 } = meta;
  return isId(progressToken) && !Object.keys(meta).some((key) => key.startsWith('io.modelcontextprotocol/'));
}

export class Shortcut {
  /** The parameters of the `initialize` that was answered here. */
  greeting: JsonObject | undefined;
  #opening = true;
  readonly #calls = new Map<unknown, AbortController>();

  constructor(
    private readonly options: McpOptions,
    private readonly send: (message: object) => void,
    private readonly sdk: () => Promise<Pick<SdkLink, 'firstRoot'>>,
  ) {}

  /** Says whether the message is dealt with. */
  take(message: unknown): boolean {
    const opening = this.#opening;
    this.#opening = false;
    if (!isRecord(message) || !hasOnly(message, 'jsonrpc', 'id', 'method', 'params')) return false;
    const { jsonrpc, id, method, params = {} } = message;
    if (jsonrpc !== '2.0' || !isRecord(params)) return false;
    if (method === 'notifications/cancelled' && id === undefined) return this.#cancel(params.requestId);
    if (!isPlainMeta(params._meta)) return false;
    if (!this.greeting) return opening && method === 'initialize' && isId(id) && this.#greet(id, params);
    if (!isId(id)) return id === undefined && method === 'notifications/initialized';
    if (method === 'tools/call') return this.#call(id, params, params._meta?.progressToken);
    return method === 'tools/list' && this.#list(id, params);
  }

  close(): void {
    for (const call of this.#calls.values()) call.abort();
  }

  #greet(id: Id, params: JsonObject): boolean {
    const { protocolVersion, capabilities, clientInfo } = params;
    const named =
      isRecord(clientInfo) && [clientInfo.name, clientInfo.version].every((each) => typeof each === 'string');
    if (!named || !isRecord(capabilities) || !revisions.some((each) => each === protocolVersion))
      return false;
    this.greeting = params;
    const result = { protocolVersion, capabilities: CAPABILITIES, serverInfo: SERVER_INFO, instructions };
    this.#write({ id, result });
    return true;
  }

  #list(id: Id, params: JsonObject): boolean {
    if (!hasOnly(params, '_meta')) return false;
    this.#write({ id, result: answerListing(this.options) });
    // Now, while nothing waits, since a launch asks it for the client's roots.
    setImmediate(() => void this.sdk());
    return true;
  }

  #call(id: Id, params: JsonObject, progressToken: Id | undefined): boolean {
    const { name, arguments: given = {} } = params;
    if (typeof name !== 'string' || !isRecord(given) || !hasOnly(params, 'name', 'arguments', '_meta'))
      return false;
    const controller = new AbortController();
    const { signal } = controller;
    this.#calls.set(id, controller);
    const finish = (outcome: object): void => {
      if (!signal.aborted) this.#write({ id, ...outcome });
      if (this.#calls.get(id) === controller) this.#calls.delete(id);
    };
    const notify = (notification: object): Promise<void> => {
      this.#write(notification);
      return Promise.resolve();
    };
    const base = async (): Promise<string> => (await this.sdk()).firstRoot();
    answerCall({ name, arguments: params.arguments, progressToken, signal, notify, base }, this.options).then(
      (result) => finish({ result }),
      (error: unknown) => finish({ error: { code: INTERNAL_ERROR, message: messageOf(error) } }),
    );
    return true;
  }

  #cancel(id: unknown): boolean {
    const call = this.#calls.get(id);
    call?.abort();
    return call !== undefined;
  }

  #write(message: object): void {
    this.send({ jsonrpc: '2.0', ...message });
  }
}
