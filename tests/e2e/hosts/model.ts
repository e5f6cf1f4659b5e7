// A mock model that makes a list of tool calls, one a turn, and keeps what the host tells it of each.
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { tempDir } from '../../support/server.js';

export type Call = [tool: string, args: object];

/** One vendor's streaming API. */
export interface Api<Request> {
  path: RegExp;
  /** The results of all tool calls so far. */
  resultsIn(request: Request): string[];
  /** The events of a turn that makes this call, or with none, of the last turn. */
  turn(call: Call | undefined, id: string): Record<string, unknown>[];
}

export async function startModel<Request>(api: Api<Request>, calls: Call[]) {
  const requests: Request[] = [];
  const server = http.createServer((request, response) => {
    if (request.method !== 'POST' || !api.path.test(request.url!)) return void response.writeHead(404).end();
    void json(request).then((body) => {
      requests.push(body as Request);
      const done = api.resultsIn(body as Request).length;
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const event of api.turn(calls[done], `call_${done}`)) {
        if (typeof event.type === 'string') response.write(`event: ${event.type}\n`);
        response.write(`data: ${JSON.stringify(event)}\n\n`);
      }
      response.end();
    });
  });
  const socket = path.join(tempDir(), 'model');
  await once(server.listen(socket), 'listening');
  onTestFinished(() => void server.close());
  return { socket, requests, results: () => requests.slice(-1).flatMap((last) => api.resultsIn(last)) };
}
