// Between Node's HTTP objects and the web-standard ones that the MCP SDK takes.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { toWebRequest } from '@modelcontextprotocol/node';
import { ignore } from '../../support/async.js';

const MAX_BODY_BYTES = 4 * 1024 * 1024;

export interface Exchange {
  /** Its signal aborts if the connection is lost before the answer is complete. */
  request: Request;
  /** A POST's JSON. */
  body: unknown;
  ended: Promise<'answered' | 'lost'>;
}

/** An error as MCP clients expect one. */
export function refusal(status: number, message: string, { code = -32000, headers = {} } = {}): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code, message } }, { status, headers });
}

/** The request with its body read, or the error response for it. */
export async function receive(
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<Exchange | Response> {
  const lost = new AbortController();
  const ended: Exchange['ended'] = new Promise((resolve) => {
    outgoing.once('close', () => {
      if (!outgoing.writableFinished) lost.abort();
      resolve(lost.signal.aborted ? 'lost' : 'answered');
    });
  });
  try {
    const request = await toWebRequest(incoming, undefined, {
      signal: lost.signal,
      maxRequestBodySize: MAX_BODY_BYTES,
    });
    return { request, body: request.method === 'POST' ? await request.json() : undefined, ended };
  } catch (error) {
    return (error as { status?: number }).status === 413
      ? refusal(
          413,
          `The body is over ${MAX_BODY_BYTES} bytes. Put large input in a file, and redirect it with <.`,
        )
      : refusal(400, 'The body is not valid JSON.', { code: -32700 });
  }
}

/** Unlike the SDK's adapter, this drops an event stream as soon as its client does, so that it can be reopened. */
export async function send(response: Response, outgoing: ServerResponse): Promise<void> {
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  if (!response.body) {
    outgoing.end();
    return;
  }
  outgoing.flushHeaders();
  await pipeline(Readable.fromWeb(response.body), outgoing).catch(ignore);
}
