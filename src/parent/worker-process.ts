import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Enclosure } from '../containment/enclosure.js';
import { platform } from '../platform/index.js';
import { missingTool } from '../protocol/errors.js';
import type { Environment } from '../protocol/messages.js';
import { describeMissingInstallation } from '../support/installation.js';
import { distPath } from '../support/paths.js';

/** What a ProxyManager needs of a worker's process. */
export type WorkerProcess = Pick<
  ChildProcess,
  'pid' | 'exitCode' | 'signalCode' | 'connected' | 'stderr' | 'send' | 'kill' | 'on' | 'once'
>;

/** These would load the user's code into the worker, or slow its start. The program still gets them. */
const WITHHELD = new Set(['NODE_OPTIONS', 'NODE_EXTRA_CA_CERTS', 'NODE_V8_COVERAGE']);

/** Forks a worker into an OS session of its own, with tags that explain it in `ps`. */
export function forkWorker(id: string, enclosure: Enclosure): WorkerProcess {
  const script = distPath('worker.cjs');
  if (!existsSync(script)) throw missingTool(describeMissingInstallation(script));
  const inherited = Object.entries(process.env).filter(([name]) => !WITHHELD.has(name));
  const { file, args, env } = enclosure.wrap({
    file: process.execPath,
    args: [script, `--breakwater-worker=${id}`, `--breakwater-server=${process.pid}`],
    env: Object.fromEntries(inherited) as Environment,
  });
  return spawn(file, args, {
    env,
    cwd: enclosure.scratch,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
}

/** Only an observed exit counts. `killed` says no more than that a signal was sent. */
export function hasExited(worker: WorkerProcess): boolean {
  return worker.pid === undefined || worker.exitCode !== null || worker.signalCode !== null;
}

export async function forceKill(worker: WorkerProcess): Promise<void> {
  if (!platform.hasSignals && worker.pid !== undefined) (await import('tree-kill')).default(worker.pid);
  else worker.kill('SIGKILL');
}
