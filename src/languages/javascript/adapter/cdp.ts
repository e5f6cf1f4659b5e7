import { connectionClosed } from '../../../dap/connection.js';
import { debuggerError } from '../../../protocol/errors.js';
import { deferred, ignore, type Deferred } from '../../../support/async.js';

export interface Wire {
  send(text: string): void;
  close(): void;
}

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: string;
  params?: unknown;
}

/** One inspector session, over whatever carries its JSON. Deadlines are the DAP client's. */
export class Cdp {
  readonly #pending = new Map<number, Deferred<unknown>>();
  readonly #listeners = new Map<string, (params: never) => void>();
  readonly #closed = deferred();
  /** The thread said that it is ending, after all else that it had to say. */
  ended = false;
  #id = 0;
  #open = true;

  constructor(private readonly wire: Wire) {}

  get closed(): Promise<void> {
    return this.#closed.promise;
  }

  request<Result = unknown>(method: string, params: object = {}): Promise<Result> {
    if (!this.#open) return Promise.reject(connectionClosed());
    const answer = deferred<unknown>();
    this.#pending.set(++this.#id, answer);
    this.wire.send(JSON.stringify({ id: this.#id, method, params }));
    return answer.promise as Promise<Result>;
  }

  /** For a request whose answer changes nothing. The inspector takes requests in order. */
  post(method: string, params?: object): void {
    this.request(method, params).catch(ignore);
  }

  on(method: string, listener: (params: never) => void): void {
    this.#listeners.set(method, listener);
  }

  receive(text: string): void {
    const { id, result, error, method, params } = JSON.parse(text) as Message;
    if (id === undefined) {
      if (this.#open) this.#listeners.get(method ?? '')?.(params as never);
      return;
    }
    if (error) this.#pending.get(id)?.reject(debuggerError(error.message));
    else this.#pending.get(id)?.resolve(result);
    this.#pending.delete(id);
  }

  end(): void {
    this.ended = true;
    this.close();
  }

  close(): void {
    if (!this.#open) return;
    this.#open = false;
    this.wire.close();
    for (const answer of this.#pending.values()) answer.reject(connectionClosed());
    this.#closed.resolve();
  }
}
