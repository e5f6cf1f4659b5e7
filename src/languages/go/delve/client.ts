import type { Socket } from 'node:net';
import { connectionClosed } from '../../../dap/connection.js';
import { debuggerError, isKind, timedOut } from '../../../protocol/errors.js';
import { deferred, ignore, type Deferred } from '../../../support/async.js';
import { byDeadline } from '../../../support/deadline.js';
import { onLines } from '../../../support/lines.js';
import { clip } from '../../../support/text.js';
import {
  CURRENT_SCOPE,
  INTERFACE_IN_MEMORY,
  ONE_LINE,
  type Command,
  type Instruction,
  type Location,
  type Methods,
  type Scope,
  type StackFrame,
  type State,
  type Value,
} from './api.js';

const REQUEST_TIMEOUT_MS = 30_000;
const GO_ASSEMBLY = 2;

interface Response {
  id: number;
  result: unknown;
  error: string | null;
}

function isPartlyUnreadable(value: Value | null): boolean {
  return Boolean(value?.unreadable) || (value?.children?.some(isPartlyUnreadable) ?? false);
}

/** Of an answer whose one field is a value, or a list of them. */
function hasUnreadable(answer: object): boolean {
  return (Object.values(answer).flat() as (Value | null)[]).some(isPartlyUnreadable);
}

/** A request's fields, but for its id. */
function toCall(method: string, params: object): string {
  return `"method":"RPCServer.${method}","params":[${JSON.stringify(params)}]`;
}

/**
 * A connection to a headless Delve, in its own API. Its DAP server would not do: that names only one of the
 * goroutines that stop together, and can neither cancel a step, interrupt a call, nor read memory by address.
 */
export class DelveClient {
  readonly closed: Promise<void>;
  readonly #pending = new Map<number, Deferred<unknown>>();
  /** By their request's text. */
  readonly #ahead = new Map<string, Promise<unknown>>();
  #lastId = 0;
  #primed = false;
  #failure: Error | undefined;

  constructor(private readonly socket: Socket) {
    socket.on('error', ignore);
    onLines(socket, (line) => this.#receive(line));
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        this.#failure ??= connectionClosed();
        for (const response of this.#pending.values()) response.reject(this.#failure);
        resolve();
      });
    });
  }

  /** A refusal is a `debugger` error in Delve's words. */
  async request<M extends keyof Methods>(
    method: M,
    params: Methods[M][0],
    timeoutMs = REQUEST_TIMEOUT_MS,
  ): Promise<Methods[M][1]> {
    const ask = (): Promise<Methods[M][1]> =>
      byDeadline(this.#send(method, params), timeoutMs, () =>
        timedOut(`Delve did not answer "${method}" within ${timeoutMs / 1000} s. Try again, or restart.`),
      );
    if (this.#primed || !('Cfg' in params)) return ask();
    // Priming costs more than the read itself, so it waits until something could not be read.
    const first = await ask().catch((error: unknown) => {
      if (!isKind(error, 'debugger')) throw error;
    });
    if (first && !hasUnreadable(first)) return first;
    this.#prime();
    return ask();
  }

  /** Sends a read now, for a `request` that is about to follow. Any other request discards its answer. */
  readAhead<M extends keyof Methods>(method: M, params: Methods[M][0]): void {
    const call = toCall(method, params);
    this.#ahead.set(call, this.#write(call));
  }

  /** Moves the program. The answer comes with its next stop, so the deadline is the caller's to set. */
  async command(command: Command): Promise<State> {
    this.#primed = false;
    return (await this.#send('Command', command)).State;
  }

  async evaluate(expression: string, scope: Scope, config = ONE_LINE): Promise<Value> {
    return (await this.request('Eval', { Scope: scope, Expr: expression, Cfg: config })).Variable;
  }

  async stack(goroutine: number, count: number): Promise<StackFrame[]> {
    return (await this.request('Stacktrace', { Id: goroutine, Depth: count - 1 })).Locations ?? [];
  }

  /** The code of `FILE:LINE`, a function or `*ADDRESS`. */
  async locate(place: string): Promise<Location[]> {
    return (await this.request('FindLocation', { Scope: CURRENT_SCOPE, Loc: place })).Locations ?? [];
  }

  /** The whole function that holds this address. */
  async disassemble(address: number): Promise<Instruction[]> {
    const params = { Scope: CURRENT_SCOPE, StartPC: address, EndPC: 0, Flavour: GO_ASSEMBLY };
    return (await this.request('Disassemble', params)).Disassemble ?? [];
  }

  /** What was already requested is still sent. */
  close(): void {
    this.socket.destroySoon();
  }

  #prime(): void {
    if (this.#primed) return;
    this.#primed = true;
    this.evaluate(INTERFACE_IN_MEMORY, CURRENT_SCOPE).catch(ignore);
  }

  #send<M extends keyof Methods>(method: M, params: Methods[M][0]): Promise<Methods[M][1]> {
    const call = toCall(method, params);
    const early = this.#ahead.get(call);
    if (!this.#ahead.delete(call)) this.#ahead.clear();
    return (early ?? this.#write(call)) as Promise<Methods[M][1]>;
  }

  #write(call: string): Promise<unknown> {
    const response = deferred<unknown>();
    if (this.#failure) {
      response.reject(this.#failure);
    } else {
      this.#pending.set(++this.#lastId, response);
      this.socket.write(`{${call},"id":${this.#lastId}}\n`);
    }
    return response.promise;
  }

  #receive(line: string): void {
    try {
      const { id, result, error } = JSON.parse(line) as Response;
      if (error) this.#pending.get(id)?.reject(debuggerError(error));
      else this.#pending.get(id)?.resolve(result);
      this.#pending.delete(id);
    } catch {
      this.#failure ??= debuggerError(`This is not Delve's protocol: ${JSON.stringify(clip(line, 80))}.`);
      this.socket.destroy();
    }
  }
}
