// The real parent and the real worker lifecycle in one process, joined by a fake OS that tests can misbehave with.
import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import type { Containment, Enclosure } from '../../src/containment/enclosure.js';
import { ProxyManager, type ProxyStart } from '../../src/parent/proxy-manager.js';
import type { WorkerProcess } from '../../src/parent/worker-process.js';
import type { Ending, ParentMessage, WorkerMessage } from '../../src/protocol/messages.js';
import type { Plan } from '../../src/session/plan.js';
import { Registry } from '../../src/session/registry.js';
import { loggerFrom } from '../../src/support/logger.js';
import type { Outbox } from '../../src/worker/outbox.js';
import { Worker, type Handlers } from '../../src/worker/worker.js';

export const GRACE_MS = 5000;
export const HEARTBEAT_MS = 10_000;
const settings = { cacheDir: '/none', privacy: true, startTimeoutMs: 30_000, killGraceMs: GRACE_MS };

export const START: ProxyStart = {
  target: { kind: 'launch', command: 'program' },
  cwd: '/',
  env: {},
  breakpoints: [],
  exceptions: 'uncaught',
  show: [],
  settings,
};

export const PLAN: Plan = { ...START, breakpoints: [], restartOnFailure: 0, notes: [] };

export interface Behaviour {
  /** How long the worker's own teardown takes, and whether it then throws. */
  teardownMs?: number;
  teardownFails?: boolean;
  latencyMs?: number;
}

export class FakeProcess extends EventEmitter {
  exitCode: number | null = null;
  signalCode: NodeJS.Signals | null = null;
  /** As in Node: true once a signal was sent, whatever came of it. */
  killed = false;
  connected = true;
  stderr = new PassThrough();
  /** As under SIGSTOP, and as in an uninterruptible wait. */
  frozen = false;
  unkillable = false;
  signals: string[] = [];
  received: ParentMessage[] = [];
  sent: WorkerMessage[] = [];
  teardowns = 0;
  exitCalls = 0;
  outbox?: Outbox;
  end?: (ending: Ending) => void;
  readonly worker: Worker;

  constructor(
    readonly pid: number,
    private readonly behaviour: Behaviour,
  ) {
    super();
    this.worker = new Worker({
      send: async (message) => {
        if (!this.alive || this.frozen) return;
        this.sent.push(message);
        setTimeout(() => this.emit('message', message), behaviour.latencyMs ?? 1);
      },
      exit: (code) => {
        this.exitCalls++;
        if (!this.frozen) this.die(code, null);
      },
      createDebuggee: (_request, outbox, end) => {
        Object.assign(this, { outbox, end });
        return {
          handlers: { flush: () => null, resume: () => null, sample: () => ({}) } as unknown as Handlers,
          start: async () => outbox.event({ event: 'running' }),
          killGroups: () => undefined,
          teardown: async () => {
            this.teardowns++;
            await new Promise((resolve) => setTimeout(resolve, behaviour.teardownMs ?? 10));
            if (behaviour.teardownFails) throw new Error('teardown broke');
          },
        };
      },
    });
  }

  get alive() {
    return this.exitCode === null && this.signalCode === null;
  }

  send(message: ParentMessage) {
    this.received.push(message);
    setTimeout(
      () => this.alive && !this.frozen && this.worker.receive(message),
      this.behaviour.latencyMs ?? 1,
    );
    return true;
  }

  kill(signal: NodeJS.Signals) {
    this.killed = true;
    this.signals.push(signal);
    if (signal === 'SIGKILL' && !this.unkillable) setTimeout(() => this.die(null, signal), 1);
    return true;
  }

  die(code: number | null, signal: NodeJS.Signals | null) {
    if (!this.alive) return;
    Object.assign(this, { exitCode: code, signalCode: signal, connected: false });
    this.emit('exit', code, signal);
    setTimeout(() => this.emit('close'), this.behaviour.latencyMs ?? 1);
  }
}

export function fakeMachine(behaviour: Behaviour = {}) {
  const lines: string[] = [];
  const workers: FakeProcess[] = [];
  const enclosures: { reaps: number; releases: number }[] = [];
  const machine = {
    lines,
    workers,
    enclosures,
    /** Descendants that the reaper cannot end. */
    survivors: [] as number[],
    /** Workers that were alive, or not yet reaped, when another was forked. */
    overlaps: 0,
    log: loggerFrom((level, message) => lines.push(`${level} ${message}`)),
    linesWith: (text: string) => lines.filter((line) => line.includes(text)),
    createProxy: (id = 'w1') =>
      new ProxyManager({
        id,
        containment,
        log: machine.log,
        killGraceMs: GRACE_MS,
        heartbeatMs: HEARTBEAT_MS,
        identify: (pid) => (workers.find((each) => each.pid === pid)?.alive ? 'start' : undefined),
        fork: () => {
          if (
            workers.some((each) => each.alive) ||
            enclosures.slice(0, -1).some((each) => each.releases === 0)
          )
            machine.overlaps++;
          workers.push(new FakeProcess(1000 + workers.length, behaviour));
          return workers.at(-1) as unknown as WorkerProcess;
        },
      }),
    createRegistry: (limit = 1, keptMb?: number) =>
      new Registry(
        {
          createProxy: machine.createProxy,
          enclose: () => containment.enclose(),
          log: machine.log,
          settings,
        },
        limit,
        keptMb,
      ),
  };
  const containment: Containment = {
    close: async () => undefined,
    enclose(): Enclosure {
      const counts = { reaps: 0, releases: 0 };
      enclosures.push(counts);
      return {
        scratch: '/none',
        marks: {},
        wrap: (command) => command,
        track: () => undefined,
        describe: () => undefined,
        reap: async () => (counts.reaps++, { reaped: [], survivors: machine.survivors }),
        endAttached: async () => ({ reaped: [], survivors: [] }),
        release: () => void counts.releases++,
      };
    },
  };
  return machine;
}
