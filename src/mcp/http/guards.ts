// Who may talk to the server. Host and Origin keep web pages out, also by way of DNS rebinding.
import type { IncomingHttpHeaders } from 'node:http';
import os from 'node:os';
import { validateHostHeader, validateOriginHeader } from '@modelcontextprotocol/server';
import ipaddr from 'ipaddr.js';
import { refusal } from './exchange.js';
import { carriesToken } from './token.js';

export interface Access {
  /** The name or address to listen on. */
  host: string;
  /** Further names by which clients reach the server. */
  allowedHosts: string[];
  /** Absent with `--no-auth`. */
  token?: string;
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');
}

/** As it is written in a URL. */
export function urlHost(host: string): string {
  return ipaddr.IPv6.isValid(host) ? `[${host}]` : host.toLowerCase();
}

export function checkSource(headers: IncomingHttpHeaders, access: Access): Response | undefined {
  const isExposed = !isLoopback(access.host);
  const names = ['localhost', '127.0.0.1', '::1', access.host, ...access.allowedHosts].map(urlHost);
  if (isExposed) names.push(urlHost(os.hostname()));

  const host = validateHostHeader(headers.host, names);
  // A container is reached by addresses that it cannot know. Rebinding needs a name, so they are safe.
  const isAddress = ipaddr.isValid(host.hostname?.replace(/^\[|\]$/g, '') ?? '');
  const origin = validateOriginHeader(headers.origin, names);
  const failed = host.ok || (isExposed && isAddress) ? origin : host;
  return failed.ok
    ? undefined
    : refusal(403, `${failed.message}. To allow a name, start with --allow-host NAME.`);
}

export function checkToken(headers: IncomingHttpHeaders, { token }: Access): Response | undefined {
  if (token === undefined || carriesToken(headers.authorization, token)) return undefined;
  return refusal(
    401,
    'Send the header "Authorization: Bearer TOKEN". The token is BREAKWATER_TOKEN, or in the file that the server named when it started.',
    { headers: { 'www-authenticate': 'Bearer realm="breakwater"' } },
  );
}
