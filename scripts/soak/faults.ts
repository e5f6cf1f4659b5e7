import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { State } from '../../src/protocol/results.js';
import { killTogether, signal, treeOf, type Sighting } from '../../tests/support/lifecycle/census.js';
import type { Host } from '../../tests/support/lifecycle/host.js';

export interface Target {
  host: Host;
  session: string;
  folder: string;
  worker: Sighting;
  /** Absent when it has not started yet, or is no process of its own. */
  adapter?: Sighting;
  program?: Sighting;
}

interface SessionFault {
  inject(target: Target): unknown;
  /** What `sessions` may say afterwards. */
  endings: State[];
}

const close = ({ host, session }: Target) => host.call('close', { session });
const touch = ({ folder }: Target, name: string) => writeFileSync(path.join(folder, name), '');

async function letEnd(target: Target): Promise<void> {
  const { host, session } = target;
  touch(target, 'stop');
  // The first call may only deliver a stop that nobody has seen yet.
  for (let turn = 0; turn < 3; turn++) await host.attempt('control', { session, action: 'continue' });
}

export const SESSION_FAULTS: Record<string, SessionFault> = {
  close: { inject: close, endings: ['closed'] },
  'close twice': { inject: (target) => Promise.all([close(target), close(target)]), endings: ['closed'] },
  'the program ends': { inject: letEnd, endings: ['exited'] },
  'close racing the end': {
    inject: (target) => Promise.all([letEnd(target), close(target)]),
    endings: ['closed'],
  },
  'restart, then close': {
    async inject(target) {
      await target.host.call('control', { session: target.session, action: 'restart', timeout_ms: 300 });
      await close(target);
    },
    endings: ['closed'],
  },
  'SIGKILL to the worker': { inject: ({ worker }) => signal(worker, 'SIGKILL'), endings: ['failed'] },
  'SIGTERM to the worker': { inject: ({ worker }) => signal(worker, 'SIGTERM'), endings: ['failed'] },
  'SIGKILL to the debugger': {
    inject: ({ adapter, worker }) => signal(adapter ?? worker, 'SIGKILL'),
    endings: ['failed'],
  },
  // One that dies before its debugger has connected is a failed start.
  'SIGKILL to the program': {
    inject: ({ program, worker }) => signal(program ?? worker, 'SIGKILL'),
    endings: ['exited', 'failed'],
  },
  'SIGSTOP to the worker': { inject: ({ worker }) => signal(worker, 'SIGSTOP'), endings: ['failed'] },
  'SIGSTOP to the worker, then close': {
    inject(target) {
      signal(target.worker, 'SIGSTOP');
      return close(target);
    },
    endings: ['closed'],
  },
};

/** Each of these gets a server of its own, in the same home as the long-lived one. */
export const SERVER_FAULTS: Record<string, (target: Target) => void> = {
  'stdin closes': ({ host }) => host.closeStdin(),
  'both pipes close in heavy output'(target) {
    touch(target, 'flood');
    target.host.closeAllPipes();
  },
  'SIGTERM to the server': ({ host }) => signal(host.server, 'SIGTERM'),
  'SIGHUP to the server': ({ host }) => signal(host.server, 'SIGHUP'),
  'SIGKILL to the server': ({ host }) => signal(host.server, 'SIGKILL'),
  'SIGKILL to server and worker': ({ host, worker }) => killTogether([host.server, worker]),
  "SIGKILL to the server's tree": ({ host }) => killTogether(treeOf(host.server.pid)),
};
