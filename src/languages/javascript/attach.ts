import { overWebSocket } from './adapter/transports.js';
import { programOf, signalIfSame, startTimeOf } from '../../containment/identity.js';
import { listeningPorts } from '../../containment/ports.js';
import { badInput, messageOf, unsupported } from '../../protocol/errors.js';
import { poll, TIMED_OUT, within } from '../../support/deadline.js';
import type { AttachPlan, Host } from '../language.js';
import { PathMap } from '../shared/path-map.js';
import { isNode } from './commands.js';
import { joinProcess } from './driver.js';
import { inspectorUrl, ownInspector } from './inspector-port.js';
import { isInspectFlag } from './node-arguments.js';

interface Inspector {
  url: string;
  /** We had it opened, so we close it again: an open one lets any local user run code. */
  ours: boolean;
}

const DEFAULT_PORT = 9229;
const OPEN_MS = 6000;

/** Node has one port to try, so a process that kept it would lock out every other. */
const MOVE_TO_A_FREE_PORT = `{
  const inspector = (process.getBuiltinModule ?? require)('node:inspector'), port = process.debugPort;
  inspector.close();
  inspector.open(0, '127.0.0.1');
  process.debugPort = port;
}`;

export async function attach(plan: AttachPlan, host: Host): Promise<void> {
  if (plan.core) throw unsupported('Node has no core-file debugging. Attach to the living process by pid.');
  const { url, ours } =
    plan.pid === undefined ? await byPort(plan) : await byPid(plan.pid, plan.pidStart, host);
  const cdp = await overWebSocket(url, host.settings.startTimeoutMs);
  host.defer(() => cdp.close());
  const paths = new PathMap(plan.pathMappings);
  if (plan.pid !== undefined) host.programStarted(plan.pid);
  await joinProcess(
    host,
    { cdp, toLocal: (file) => paths.toLocal(file), closesInspector: ours },
    plan.options,
  );
}

async function byPort({ host = '127.0.0.1', port = DEFAULT_PORT }: AttachPlan): Promise<Inspector> {
  try {
    return { url: await inspectorUrl(host, port), ours: false };
  } catch (error) {
    throw badInput(
      `No Node inspector answers at ${host}:${port} (${messageOf(error)}). Start the program with node --inspect=${port}, or attach by pid.`,
    );
  }
}

async function byPid(pid: number, pidStart: string | undefined, host: Host): Promise<Inspector> {
  const start = pidStart ?? (await startTimeOf(pid));
  const program = await programOf(pid);
  if (!start || !program)
    throw badInput(`Process ${pid} has ended, or cannot be looked up. Check the pid, or attach by port.`);
  // SIGUSR1 ends most other programs.
  const executable = program.executable?.replace(/ \(deleted\)$/, '') ?? '';
  if (!isNode(executable)) {
    throw badInput(
      `Process ${pid} is ${executable || 'unreadable'}, not Node. Give the pid of the node process itself, which may be its child.`,
    );
  }
  if (program.argv.includes('--disable-sigusr1') && !program.argv.some(isInspectFlag)) {
    throw badInput(`Process ${pid} runs with --disable-sigusr1. Start it without that, or with --inspect.`);
  }
  const open = await ownInspector(pid, (port) => port === DEFAULT_PORT || program.argv.some(isInspectFlag));
  if (open) return { url: open, ours: false };

  const opened = await nextInspector(pid, host, async () => {
    if (await signalIfSame(pid, start, 'SIGUSR1')) return;
    throw badInput(
      `Process ${pid} could not be signalled. It has ended, belongs to another user, or runs Breakwater itself.`,
    );
  });
  if (opened) return { url: await moved(opened, pid, host), ours: true };
  // The program's own ports are asked last, for an inspector that was open all along.
  const earlier = await ownInspector(pid, () => true);
  if (earlier) return { url: earlier, ours: false };
  throw badInput(
    `Process ${pid} did not open its inspector. Most likely another process holds the one port that Node tries (${DEFAULT_PORT}, or its --inspect-port); ` +
      'or the program handles SIGUSR1 itself, or is blocked outside JavaScript. Free that port, or start the program with --inspect-port=0.',
  );
}

/** The inspector on a port that the process opens after `cause`. */
async function nextInspector(pid: number, host: Host, cause: () => unknown): Promise<string | undefined> {
  const before = (await listeningPorts(pid)).map(({ port }) => port);
  await cause();
  const options = { timeoutMs: OPEN_MS, intervalMs: 20, signal: host.signal };
  const url = await poll(() => ownInspector(pid, (port) => !before.includes(port)), options);
  return url === TIMED_OUT ? undefined : url;
}

async function moved(url: string, pid: number, host: Host): Promise<string> {
  const cdp = await overWebSocket(url, host.settings.startTimeoutMs);
  const next = await nextInspector(pid, host, () => {
    cdp.post('Runtime.evaluate', { expression: MOVE_TO_A_FREE_PORT, includeCommandLineAPI: true });
    return within(cdp.closed, OPEN_MS, host.signal);
  });
  cdp.close();
  return next ?? url;
}
