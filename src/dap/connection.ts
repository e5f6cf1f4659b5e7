import type { DebugProtocol } from '@vscode/debugprotocol';
import { debuggerError, died, messageOf, timedOut } from '../protocol/errors.js';
import { say, toolCall } from '../protocol/message.js';
import { deferred, type Deferred } from '../support/async.js';
import { byDeadline } from '../support/deadline.js';
import { overStreams, type DapChannel, type DapStreams } from './channel.js';

const REQUEST_TIMEOUT_MS = 30_000;
/** After a malformed frame, how long a request may still wait for an answer that was not in it. */
const AFTER_MALFORMED_MS = 2000;

export interface DapHandlers {
  event(name: string, body: unknown): void;
  /** A request from the other side. Returns the response's body, or throws. */
  request(command: string, args: unknown): Promise<unknown>;
  text(text: string): void;
  malformed(cause: string): void;
  closed(): void;
}

/** Requests, responses and events over a channel or a pair of streams. Every request has a deadline. */
export class DapConnection {
  readonly #pending = new Map<number, Deferred<unknown>>();
  readonly #channel: DapChannel;
  #seq = 0;
  #open = true;

  constructor(
    carrier: DapStreams | DapChannel,
    private readonly handlers: DapHandlers,
  ) {
    this.#channel = 'input' in carrier ? overStreams(carrier) : carrier;
    this.#channel.open(
      (parsed) => {
        if (parsed.kind === 'message') this.#dispatch(parsed.message);
        else if (parsed.kind === 'text') handlers.text(parsed.text);
        else this.#onMalformed(parsed.cause);
      },
      () => this.close(),
    );
  }

  /** Resolves with the response's body. A refusal is a `debugger` error in the debugger's words. */
  async request<Body = unknown>(
    command: string,
    args: object = {},
    timeoutMs = REQUEST_TIMEOUT_MS,
  ): Promise<Body> {
    if (!this.#open) throw connectionClosed();
    const response = deferred<unknown>();
    const seq = this.#send({ type: 'request', command, arguments: args });
    this.#pending.set(seq, response);
    try {
      const late = (): Error =>
        timedOut(
          `The debugger did not answer "${command}" within ${timeoutMs / 1000} s. It may be busy: try again, or restart.`,
        );
      return (await byDeadline(response.promise, timeoutMs, late)) as Body;
    } finally {
      this.#pending.delete(seq);
    }
  }

  sendEvent(event: string, body?: object): void {
    this.#send({ type: 'event', event, body });
  }

  close(): void {
    if (!this.#open) return;
    this.#open = false;
    this.#channel.close();
    for (const response of this.#pending.values()) response.reject(connectionClosed());
    this.handlers.closed();
  }

  /** The frame may have been an answer, which would then never come. */
  #onMalformed(cause: string): void {
    const lost = debuggerError(
      `The debugger answered with a malformed DAP frame: ${cause}. Repeat the call, or restart.`,
    );
    const waiting = [...this.#pending.values()];
    setTimeout(() => waiting.forEach((response) => response.reject(lost)), AFTER_MALFORMED_MS).unref();
    this.handlers.malformed(cause);
  }

  #send(message: object): number {
    const seq = ++this.#seq;
    if (this.#open) this.#channel.send({ seq, ...message });
    return seq;
  }

  #dispatch(message: Partial<DebugProtocol.ProtocolMessage>): void {
    if (message.type === 'response') {
      const response = message as DebugProtocol.ErrorResponse;
      const waiting = this.#pending.get(response.request_seq);
      if (response.success) waiting?.resolve((message as { body?: unknown }).body ?? {});
      else waiting?.reject(debuggerError(refusalText(response)));
    } else if (message.type === 'event') {
      const { event, body } = message as { event: string; body?: unknown };
      try {
        this.handlers.event(event, body ?? {});
      } catch (error) {
        this.handlers.malformed(`its "${event}" event could not be read: ${messageOf(error)}`);
      }
    } else if (message.type === 'request') {
      void this.#answer(message as DebugProtocol.Request);
    } else {
      this.handlers.malformed('it is no request, response or event');
    }
  }

  async #answer(request: DebugProtocol.Request): Promise<void> {
    const reply = { type: 'response', request_seq: request.seq, command: request.command };
    try {
      this.#send({
        ...reply,
        success: true,
        body: await this.handlers.request(request.command, request.arguments),
      });
    } catch (error) {
      this.#send({ ...reply, success: false, message: messageOf(error) });
    }
  }
}

export function connectionClosed(): Error {
  return died(
    say`The connection to the debugger closed. Call ${toolCall('control', { action: 'wait' })} to see how the program ended.`,
  );
}

function refusalText(response: {
  message?: string;
  command: string;
  body?: { error?: DebugProtocol.Message };
}): string {
  const detail = response.body?.error;
  const text = detail?.format.replace(
    /\{(\w+)\}/g,
    (whole, name: string) => detail.variables?.[name] ?? whole,
  );
  return (text ?? response.message ?? `The debugger refused "${response.command}".`).trim();
}
