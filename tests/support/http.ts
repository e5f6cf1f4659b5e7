import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import * as current from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { BIN, serverEnv } from './environment.js';
import { PATIENT_MS, tempDir, toolsOf, type ServerOptions } from './server.js';

export const TOKEN = 'token-for-tests';
/** For `env`: a client that has vanished is reaped within seconds. */
export const QUICK_REAPING = { MCP_HTTP_STALE_SESSION_MS: '3000', MCP_HTTP_STALE_SWEEP_INTERVAL_MS: '100' };

const IDENTITY = { name: 'breakwater-tests', version: '0' };
const bearer = (token: string) => ({ requestInit: { headers: { authorization: `Bearer ${token}` } } });

function callsOf(client: Pick<Client, 'callTool'>) {
  const cancellable = (name: string, args: Record<string, unknown>, signal: AbortSignal) =>
    client.callTool({ name, arguments: args }, undefined, { signal, timeout: 2 * PATIENT_MS });
  return { ...toolsOf(client), cancellable };
}

interface RawRequest {
  path?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** A POST as no MCP client would send it. By default it is a well-formed ping, with the token. */
async function send(url: URL, { path = url.pathname, headers, body, signal }: RawRequest) {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const request = http.request(new URL(path, url), {
    method: 'POST',
    signal,
    headers: { ...usual, ...bearer(TOKEN).requestInit.headers, ...headers },
    agent: new http.Agent({ keepAlive: true }),
  });
  request.end(body ?? JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }));
  const [response] = (await once(request, 'response')) as [http.IncomingMessage];
  request.on('error', () => undefined);
  return { status: response.statusCode, body: await text(response) };
}

/** A client of the revisions that have sessions. */
async function connect(url: URL, token: string, afterTest: typeof onTestFinished) {
  const client = new Client(IDENTITY);
  const transport = new StreamableHTTPClientTransport(url, bearer(token));
  afterTest(() => client.close());
  await client.connect(transport);
  /** Drops its connections and sends no DELETE, as a client that crashed. */
  const abandon = () => client.close();
  return { ...callsOf(client), client, transport, abandon };
}

/** A client of the sessionless revision. */
async function connectSessionless(url: URL, token: string, afterTest: typeof onTestFinished) {
  const client = new current.Client(IDENTITY, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  afterTest(() => client.close());
  await client.connect(new current.StreamableHTTPClientTransport(url, bearer(token)));
  const callTool: Client['callTool'] = (params, _, options) =>
    client.callTool(params, { timeout: options?.timeout, signal: options?.signal }) as never;
  return { ...callsOf({ callTool }), client, abandon: () => client.close() };
}

/**
 * The built server on a free loopback port. Rejects with its stderr if it exits at once. It is stopped after the
 * test, and a concurrent test must pass its context's hook for that.
 */
export async function startHttpServer(
  { env, flags = ['--structured'], cwd }: ServerOptions = {},
  afterTest = onTestFinished,
) {
  const folder = tempDir(undefined, afterTest);
  const logFile = path.join(folder, 'server.log');
  const child = spawn(
    process.execPath,
    [BIN, 'http', '--port', '0', '--log-file', logFile, '--log-level', 'debug', ...flags],
    {
      env: serverEnv({ BREAKWATER_TOKEN: TOKEN, ...env }),
      cwd: cwd ?? folder,
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const exited = once(child, 'exit');
  afterTest(async () => {
    child.kill('SIGTERM');
    await exited;
  });

  let stderr = '';
  const url = await new Promise<URL>((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
      const found = /listening on (http:\S+\/mcp)\s/.exec(stderr)?.[1];
      if (found) resolve(new URL(found));
    });
    child.on('close', (code) => reject(new Error(`The server exited with ${code}: ${stderr}`)));
  });

  return {
    url,
    pid: child.pid!,
    exited,
    stderr: () => stderr,
    log: () => readFileSync(logFile, 'utf8'),
    send: (request: RawRequest) => send(url, request),
    connect: (token = TOKEN) => connect(url, token, afterTest),
    connectSessionless: (token = TOKEN) => connectSessionless(url, token, afterTest),
  };
}
