// Asks an HTTP endpoint whether it is ready. That says nothing of which process answered.
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { badInput, isKind, messageOf } from '../protocol/errors.js';
import type { Endpoint } from '../protocol/results.js';
import { TIMED_OUT, within } from '../support/deadline.js';
import { maskText } from '../support/mask.js';
import { clip } from '../support/text.js';
import { checkedAddresses, type Resolver } from './address-policy.js';

/** Sends one request to `options.host`, an address, and gives the status of the answer. */
export type Connector = (options: https.RequestOptions) => Promise<number>;

export interface CheckOptions {
  /** For the lookup and both requests together. */
  timeoutMs: number;
  signal?: AbortSignal;
  privacy?: boolean;
  resolver?: Resolver;
  connector?: Connector;
}

type EndpointHealth = Omit<Extract<Endpoint, { state: 'checked' }>, 'state' | 'target' | 'elapsedMs'>;

const HEAD_REFUSED = [405, 501];
const UNREACHABLE = ['ECONNREFUSED', 'EADDRNOTAVAIL', 'ENETUNREACH', 'EHOSTUNREACH', 'EAFNOSUPPORT'];
const EXPLANATIONS: Record<string, string> = {
  ECONNREFUSED: 'connection refused: nothing listens on that port',
  ECONNRESET: 'the connection was closed without an answer',
  ENOTFOUND: 'the host name does not resolve',
  EPROTO: 'the TLS handshake failed: the port may speak plain http',
};

const directConnector: Connector = (options) =>
  new Promise((resolve, reject) => {
    // An agent of its own: the shared one may be set to use a proxy, and keeps its sockets.
    const request = (options.protocol === 'https:' ? https : http).request({ ...options, agent: false });
    request.on('response', (response) => {
      resolve(response.statusCode ?? 0);
      response.destroy();
    });
    request.on('error', reject);
    request.on('close', () => reject(new Error('the connection was closed without an answer')));
    request.end();
  });

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

/** The URL without its credentials and fragment. `localhost:3000/up` is taken as http. */
function parseTarget(text: string): URL {
  const typed = text.trim();
  const full = /^(?:[\w.-]+|\[[\da-f:]+\]):\d+(?:[/?]|$)/i.test(typed) ? `http://${typed}` : typed;
  // What cannot be parsed cannot be cleared of credentials, so the message does not repeat it.
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw badInput('url must be a whole http or https URL, such as http://127.0.0.1:8000/health.');
  }
  url.username = url.password = url.hash = '';
  return url;
}

function requestTo(url: URL, address: string): https.RequestOptions {
  return {
    protocol: url.protocol,
    host: address,
    port: url.port,
    path: url.pathname + url.search,
    headers: { host: url.host, 'user-agent': 'breakwater' },
    // The certificate must fit the name, though the connection goes to the address.
    servername: url.hostname.startsWith('[') || isIP(url.hostname) ? undefined : url.hostname,
  };
}

async function statusOf(url: URL, options: CheckOptions, signal: AbortSignal): Promise<number> {
  const { resolver, connector = directConnector } = options;
  let failure: unknown;
  // `localhost` is two addresses, and many servers listen on one.
  for (const address of await checkedAddresses(url.hostname, resolver)) {
    const ask = (method: string): Promise<number> => {
      signal.throwIfAborted();
      return connector({ ...requestTo(url, address), method, signal });
    };
    try {
      const status = await ask('HEAD');
      return HEAD_REFUSED.includes(status) ? await ask('GET') : status;
    } catch (error) {
      if (!UNREACHABLE.includes(codeOf(error))) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

function healthOf(httpStatus: number): EndpointHealth {
  if (httpStatus >= 400) return { health: 'unhealthy', httpStatus };
  if (httpStatus >= 200 && httpStatus < 300) return { health: 'healthy', httpStatus };
  return { health: 'unknown', httpStatus, error: 'redirects are not followed: probe the final URL' };
}

async function healthAt(url: URL, options: CheckOptions): Promise<EndpointHealth> {
  const requests = new AbortController();
  if (options.signal?.aborted) requests.abort();
  try {
    const status = await within(statusOf(url, options, requests.signal), options.timeoutMs, options.signal);
    if (status !== TIMED_OUT) return healthOf(status);
    const error = options.signal?.aborted ? 'cancelled' : `timed out: no answer in ${options.timeoutMs} ms`;
    return { health: 'unknown', error };
  } catch (error) {
    if (isKind(error, 'input')) throw error;
    return { health: 'unknown', error: EXPLANATIONS[codeOf(error)] ?? clip(maskText(messageOf(error)), 300) };
  } finally {
    requests.abort();
  }
}

/** Throws an `input` error for a URL that may not be probed. Any other failure is a result: `unknown`. */
export async function checkEndpoint(url: string, options: CheckOptions): Promise<Endpoint> {
  if (options.privacy) {
    throw badInput('BREAKWATER_PRIVACY is on, so no endpoint is probed. Call health without url.');
  }
  const target = parseTarget(url);
  const started = performance.now();
  const health = await healthAt(target, options);
  const elapsedMs = Math.round(performance.now() - started);
  return { state: 'checked', target: maskText(target.href), ...health, elapsedMs };
}
