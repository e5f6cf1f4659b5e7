import { EventEmitter, once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { deferred, ignore, type Deferred } from '../src/support/async.js';
import { byDeadline } from '../src/support/deadline.js';
import { onLines } from '../src/support/lines.js';

export const PATIENCE_MS = 120_000;

interface Message {
  id?: number;
  result?: unknown;
  error?: unknown;
  method?: string;
  params?: unknown;
}

/** JSON-RPC, a message a line. MCP over stdio, Delve's API and the relayed inspector all speak it. */
export class JsonLines {
  readonly #events = new EventEmitter();
  readonly #pending = new Map<number, Deferred<unknown>>();
  #id = 0;

  constructor(
    input: Readable,
    private readonly output: Writable,
    private readonly envelope: object = {},
  ) {
    output.on('error', ignore);
    onLines(input, (line) => this.#receive(JSON.parse(line) as Message));
    input
      .on('error', ignore)
      .on('close', () =>
        this.#pending.forEach((answer) => answer.reject(new Error('the connection closed'))),
      );
  }

  request<Result>(method: string, params: object = {}): Promise<Result> {
    const answer = deferred<unknown>();
    this.#pending.set(++this.#id, answer);
    this.#send({ id: this.#id, method, params });
    const late = (): Error => new Error(`no answer to ${method}`);
    return byDeadline(answer.promise, PATIENCE_MS, late) as Promise<Result>;
  }

  notify(method: string): void {
    this.#send({ method });
  }

  next<Params>(method: string): Promise<Params> {
    return nextEvent(this.#events, method);
  }

  #send(message: object): void {
    this.output.write(`${JSON.stringify({ ...this.envelope, ...message })}\n`);
  }

  #receive({ id, result, error, method, params }: Message): void {
    if (method !== undefined) this.#events.emit(method, params);
    else if (error) this.#pending.get(id ?? 0)?.reject(new Error(JSON.stringify(error)));
    else this.#pending.get(id ?? 0)?.resolve(result);
    if (method === undefined) this.#pending.delete(id ?? 0);
  }
}

export async function nextEvent<Value>(emitter: EventEmitter, name: string): Promise<Value> {
  const [value] = await once(emitter, name, { signal: AbortSignal.timeout(PATIENCE_MS) });
  return value as Value;
}
