import { PassThrough, type Readable, type Writable } from 'node:stream';
import {
  INVALID_REQUEST,
  PARSE_ERROR,
  parseJSONRPCMessage,
  type JSONRPCMessage,
} from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { isRecord } from '../support/json.js';
import { onLines } from '../support/lines.js';

const MAX_LINE_MB = 16;
/** The one revision of MCP that has batches. */
const BATCH_REVISION = '2025-03-26';

interface Batch {
  /** The ids of its requests that are still to be answered. */
  awaited: unknown[];
  answers: object[];
}

/**
 * The SDK's stdio transport, behind a check of each line. By itself (2.6.0) it leaves bad JSON, a malformed
 * request and a batch without an answer, and ends the connection at a long line.
 */
export class CheckedStdioTransport extends StdioServerTransport {
  readonly #accepted: PassThrough;
  readonly #batches = new Set<Batch>();
  #revision: unknown;

  constructor(
    input: Readable,
    private readonly output: Writable,
  ) {
    const accepted = new PassThrough();
    super(accepted, output, { maxBufferSize: Infinity });
    this.#accepted = accepted;
    const tooLong = `A message may take ${MAX_LINE_MB} MB at most. Put large input in a file, and redirect it with <.`;
    onLines(input, (line) => this.#receive(line), {
      maxBytes: MAX_LINE_MB * 2 ** 20,
      onTooLong: () => this.#write(refusal(INVALID_REQUEST, tooLong)),
    });
    input.on('end', () => accepted.end());
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    const batched = !('method' in message) && this.#settle(message.id, message);
    if (!batched) await super.send(message);
  }

  #receive(line: string): void {
    if (line.trim() === '') return;
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      return this.#write(refusal(PARSE_ERROR, 'The line is not valid JSON.'));
    }
    if (Array.isArray(value)) return this.#receiveBatch(value);
    const checked = check(value);
    if (checked.refusal) this.#write(checked.refusal);
    if (checked.message) this.#accept(checked.message);
  }

  #receiveBatch(values: unknown[]): void {
    if (this.#revision !== BATCH_REVISION || values.length === 0) {
      const rule = `A batch needs revision ${BATCH_REVISION}, and at least one message. Send one message a line.`;
      return this.#write(refusal(INVALID_REQUEST, rule));
    }
    const checked = values.map(check);
    const messages = checked.flatMap(({ message }) => message ?? []);
    const batch = {
      awaited: messages.flatMap((message) => ('method' in message && 'id' in message ? message.id : [])),
      answers: checked.flatMap((each) => each.refusal ?? []),
    };
    this.#batches.add(batch);
    this.#answerIfComplete(batch);
    for (const message of messages) this.#accept(message);
  }

  #accept(message: JSONRPCMessage): void {
    if ('method' in message) {
      if (message.method === 'initialize') this.#revision = message.params?.protocolVersion;
      // A cancelled request gets no answer, so its batch must not wait for one.
      if (message.method === 'notifications/cancelled') this.#settle(message.params?.requestId);
    }
    this.#accepted.write(`${JSON.stringify(message)}\n`);
  }

  /** Returns whether the request was part of a batch. */
  #settle(id: unknown, answer?: object): boolean {
    const batch = [...this.#batches].find(({ awaited }) => awaited.includes(id));
    if (!batch) return false;
    batch.awaited.splice(batch.awaited.indexOf(id), 1);
    if (answer) batch.answers.push(answer);
    this.#answerIfComplete(batch);
    return true;
  }

  #answerIfComplete(batch: Batch): void {
    if (batch.awaited.length > 0) return;
    this.#batches.delete(batch);
    if (batch.answers.length > 0) this.#write(batch.answers);
  }

  #write(answer: object): void {
    this.output.write(`${JSON.stringify(answer)}\n`);
  }
}

function check(value: unknown): { message?: JSONRPCMessage; refusal?: object } {
  try {
    return { message: parseJSONRPCMessage(value) };
  } catch {
    const { id, method, result, error } = isRecord(value) ? value : {};
    // A response is never answered, even a malformed one.
    if (method === undefined && (result !== undefined || error !== undefined)) return {};
    const rule =
      'This is not a JSON-RPC 2.0 request. It needs "jsonrpc", "method" and, if any, an object as "params".';
    return { refusal: refusal(INVALID_REQUEST, rule, id) };
  }
}

function refusal(code: number, message: string, id?: unknown): object {
  const known = typeof id === 'string' || typeof id === 'number';
  return { jsonrpc: '2.0', id: known ? id : null, error: { code, message } };
}
