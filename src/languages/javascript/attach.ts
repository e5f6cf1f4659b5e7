import { get } from 'node:http';
import { isIPv6 } from 'node:net';
import { overWebSocket } from '../../adapters/node/transports.js';
import { programOf, signalIfSame, startTimeOf } from '../../containment/identity.js';
import { listeningPorts } from '../../containment/ports.js';
import { badInput, messageOf, unsupported } from '../../protocol/errors.js';
import { ignore } from '../../support/async.js';
import { poll, TIMED_OUT } from '../../support/deadline.js';
import type { AttachPlan, Host } from '../language.js';
import { PathMap } from '../shared/path-map.js';
import { isNode } from './commands.js';
import { joinProcess } from './driver.js';

const DEFAULT_PORT = 9229;
const ANSWER_MS = 3000;
const OPEN_MS = 8000;

export async function attach(plan: AttachPlan, host: Host): Promise<void> {
  if (plan.core) throw unsupported('Node has no core-file debugging. Attach to the living process by pid.');
  const url = plan.pid === undefined ? await urlByPort(plan) : await urlByPid(plan.pid, plan.pidStart, host);
  const cdp = await overWebSocket(url, host.settings.startTimeoutMs);
  host.defer(() => cdp.close());
  const paths = new PathMap(plan.pathMappings);
  if (plan.pid !== undefined) host.programStarted(plan.pid);
  await joinProcess(host, { cdp, toLocal: (file) => paths.toLocal(file) });
}

async function urlByPort({ host = '127.0.0.1', port = DEFAULT_PORT }: AttachPlan): Promise<string> {
  try {
    return await inspectorUrl(host, port);
  } catch (error) {
    throw badInput(
      `No Node inspector answers at ${host}:${port} (${messageOf(error)}). Start the program with node --inspect=${port}, or attach by pid.`,
    );
  }
}

async function urlByPid(pid: number, pidStart: string | undefined, host: Host): Promise<string> {
  const start = pidStart ?? startTimeOf(pid);
  const program = programOf(pid);
  if (!start || !program) throw badInput(`There is no process ${pid}. Check the pid.`);
  // SIGUSR1 ends most other programs.
  const executable = program.executable?.replace(/ \(deleted\)$/, '') ?? '';
  if (!isNode(executable)) {
    throw badInput(
      `Process ${pid} is ${executable || 'unreadable'}, not Node. Give the pid of the node process itself, which may be its child.`,
    );
  }
  const before = listeningPorts(pid).map(({ port }) => port);
  const usual = await ownInspector(pid, (port) => port === DEFAULT_PORT);
  if (usual) return usual;
  const flagged = program.argv.some((word) => /^--inspect(-brk|-wait)?(=|$)/.test(word));
  const open = flagged ? await ownInspector(pid, () => true) : undefined;
  if (open) return open;
  if (!signalIfSame(pid, start, 'SIGUSR1')) {
    throw badInput(
      `Process ${pid} could not be signalled. It has ended, belongs to another user, or runs Breakwater itself.`,
    );
  }
  // The program's own ports are asked last, for an inspector that was open all along.
  const options = { timeoutMs: OPEN_MS, intervalMs: 20, signal: host.signal };
  const chosen = program.argv.some((word) => word.startsWith('--inspect-port'));
  const opened = await poll(() => ownInspector(pid, (port) => chosen || !before.includes(port)), options);
  const url = opened === TIMED_OUT ? await ownInspector(pid, () => true) : opened;
  if (url) return url;
  throw badInput(
    `Process ${pid} did not open its inspector. Most likely another process holds port ${DEFAULT_PORT}, the only one that Node tries; ` +
      'or the program handles SIGUSR1 itself. Free that port, or start the program with --inspect-port=0.',
  );
}

/** Only ports that this very process listens on are asked. */
async function ownInspector(pid: number, wanted: (port: number) => boolean): Promise<string | undefined> {
  const loopback: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };
  const listeners = listeningPorts(pid).filter(({ port }) => wanted(port));
  const urls = listeners.map(({ host, port }) => inspectorUrl(loopback[host] ?? host, port).catch(ignore));
  return (await Promise.all(urls)).find(Boolean);
}

/** The answer names an address too, which is not followed: the connection goes where it was asked to. */
async function inspectorUrl(host: string, port: number): Promise<string> {
  const body = await new Promise<string>((resolve, reject) => {
    get(
      { host, port, path: '/json/list', agent: false, signal: AbortSignal.timeout(ANSWER_MS) },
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
