// Finds the WebSocket of a running Node's inspector.
import { get } from 'node:http';
import { isIPv6 } from 'node:net';
import { listeningPorts } from '../../containment/ports.js';
import { ignore } from '../../support/async.js';

const ANSWER_MS = 3000;
const LOOPBACK: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

/** Only ports that this very process listens on are asked. */
export async function ownInspector(
  pid: number,
  wanted: (port: number) => boolean,
): Promise<string | undefined> {
  const listeners = (await listeningPorts(pid)).filter(({ port }) => wanted(port));
  const urls = listeners.map(({ host, port }) => inspectorUrl(LOOPBACK[host] ?? host, port));
  return Promise.any(urls).catch(ignore);
}

/** The answer names an address too, which is not followed: the connection goes where it was asked to. */
export async function inspectorUrl(host: string, port: number): Promise<string> {
  const body = await new Promise<string>((resolve, reject) => {
    // The inspector refuses a Host header that is a name, other than this one.
    const headers = { host: `localhost:${port}` };
    get(
      { host, port, headers, path: '/json/list', agent: false, signal: AbortSignal.timeout(ANSWER_MS) },
      (response) => {
        let text = '';
        response.on('data', (chunk: Buffer) => (text = (text + chunk.toString()).slice(0, 65_536)));
        response.on('end', () => resolve(text)).on('error', reject);
      },
    ).on('error', reject);
  });
  const id = /"webSocketDebuggerUrl":\s*"ws:\/\/[^/"]*\/([\w-]+)"/.exec(body)?.[1];
  if (!id) throw new Error('something else listens there');
  return `ws://${isIPv6(host) ? `[${host}]` : host}:${port}/${id}`;
}
