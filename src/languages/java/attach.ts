import { existsSync, readFileSync } from 'node:fs';
import { programOf } from '../../containment/identity.js';
import { listeningPorts } from '../../containment/ports.js';
import { badInput, isKind, unsupported } from '../../protocol/errors.js';
import type { AttachPlan, Host } from '../language.js';
import { Adapter } from './adapter.js';
import { isDebugAgent } from './java-command.js';
import { readOptions } from './options.js';

const HOW_TO_ENABLE =
  'Start the JVM with -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:5005, or use launch.';

interface Address {
  host: string;
  port: number;
}

export async function attach(plan: AttachPlan, host: Host): Promise<void> {
  const options = readOptions(plan.options, host.root);
  const addresses = await addressesOf(plan);
  // A class names no folder, only its package, so of a mapping the local side is all that is needed.
  const sourcePaths = [...options.sourcePaths, ...(plan.pathMappings ?? []).map(({ local }) => local)];
  const adapter = await Adapter.start(undefined, plan, { ...options, sourcePaths }, host);
  const refusals: string[] = [];
  for (const address of addresses) {
    const vm = await adapter.attach(address).catch((error: unknown) => {
      if (!isKind(error, 'input')) throw error;
      refusals.push(`${address.host}:${address.port} (${error.message})`);
    });
    if (typeof vm === 'number') return adapter.connect(vm);
  }
  throw badInput(
    `No JVM takes a debugger at ${refusals.join(' or ')}, or another debugger is attached. ${HOW_TO_ENABLE}`,
  );
}

async function addressesOf({ pid, port, host = '127.0.0.1' }: AttachPlan): Promise<Address[]> {
  if (port !== undefined) return [{ host, port }];
  if (pid === undefined) throw unsupported('Java cannot open a core file. Attach by port or pid.');
  const agent = (await programOf(pid))?.argv.find(isDebugAgent);
  const owned = agent !== undefined || mayHaveAgent(pid) ? await listeningPorts(pid) : [];
  // Where the option names the port, the program's other ports are spared a handshake.
  const named = Number(/address=(?:[^,]*:)?(\d+)/.exec(agent ?? '')?.[1]);
  const ports = owned.filter((listener) => !named || listener.port === named);
  if (ports.length === 0) {
    throw badInput(
      `Process ${pid} has no JDWP port open, or another debugger is attached to it. ${HOW_TO_ENABLE}`,
    );
  }
  const loopback: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };
  return ports.map((listener) => ({ host: loopback[listener.host] ?? listener.host, port: listener.port }));
}

/** The option may have come from a variable or a file. Linux shows whether its library is loaded. */
function mayHaveAgent(pid: number): boolean {
  const maps = `/proc/${pid}/maps`;
  try {
    return !existsSync(maps) || readFileSync(maps, 'latin1').includes('libjdwp');
  } catch {
    return true;
  }
}
