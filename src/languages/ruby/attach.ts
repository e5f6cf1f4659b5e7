import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { NetConnectOpts } from 'node:net';
import { listeningPorts } from '../../containment/ports.js';
import { badInput, messageOf, unsupported } from '../../protocol/errors.js';
import { overDap } from '../agent/connection.js';
import type { AttachPlan, Host } from '../language.js';
import { dial } from '../shared/dial.js';
import { PathMap } from '../shared/path-map.js';
import { AttachedDriver } from './attached-driver.js';

const HOW = 'Start it with "rdbg --open --nonstop -c -- COMMAND", or have it require "debug/open_nonstop".';

export async function attach(plan: AttachPlan, host: Host): Promise<void> {
  const address = await addressOf(plan);
  const socket = await dial(address, host.signal).catch((error: unknown) => {
    throw badInput(`No rdbg answers there (${messageOf(error)}). ${HOW}`);
  });
  const setup = {
    connect: overDap({ input: socket, output: socket }, host),
    host,
    paths: new PathMap(plan.pathMappings),
  };
  await host.connect((events) => new AttachedDriver({ ...setup, events }, plan.pid !== undefined));
}

async function addressOf({ pid, port, host }: AttachPlan): Promise<NetConnectOpts> {
  if (port !== undefined) return { port, host: host ?? '127.0.0.1' };
  if (pid === undefined) throw unsupported('rdbg cannot open core files. Attach by pid or port.');
  const path = unixSockets(pid).find((name) => /rdbg|ruby-debug/.test(name) && existsSync(name));
  if (path !== undefined) return { path };
  // A server's own port must not be taken for the debugger's.
  const opened = /(?:^|\0)RUBY_DEBUG_PORT=(\d+)/.exec(readProc(`${pid}/environ`))?.[1];
  const listeners = await listeningPorts(pid);
  const listener =
    listeners.find((candidate) => opened === String(candidate.port)) ??
    (opened === '0' && listeners.length === 1 ? listeners[0] : undefined);
  if (listener)
    return {
      port: listener.port,
      host: /^(0\.0\.0\.0|::)$/.test(listener.host) ? 'localhost' : listener.host,
    };
  const ports = listeners.map((candidate) => candidate.port).join(', ');
  throw badInput(
    `Process ${pid} has no rdbg socket that can be found. ${HOW}` +
      (ports && ` If rdbg is on one of its ports (${ports}), attach with that port and language "ruby".`),
  );
}

/** The paths of the Unix sockets that the process holds. Known on Linux only. */
function unixSockets(pid: number): string[] {
  const held = new Set<string>();
  try {
    for (const descriptor of readdirSync(`/proc/${pid}/fd`)) {
      held.add(readlinkSync(`/proc/${pid}/fd/${descriptor}`));
    }
  } catch {
    // Another user's process, or a descriptor that closed meanwhile: go by those that were read.
  }
  return [...readProc(`${pid}/net/unix`).matchAll(/ (\d+) (\/.*)$/gm)]
    .filter(([, inode]) => held.has(`socket:[${inode ?? ''}]`))
    .map(([, , path]) => path ?? '');
}

function readProc(file: string): string {
  try {
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}
