import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalIfSame } from '../src/containment/identity.js';
import type { Identity, ProcessInfo } from '../src/containment/platforms/process-table.js';
import { lookup, numbersIn, readText } from '../src/containment/platforms/procfs.js';
import { poll, TIMED_OUT } from '../src/support/deadline.js';

const QUIET_WINDOW_MS = 50;
const QUIET_CPU_MS = 6;
const SETTLE_LIMIT_MS = 2000;
const DEATH_LIMIT_MS = 20_000;

/** The processes that one side started: those with its random mark in their environment, and their descendants. */
export class Family {
  static readonly #all = new Set<Family>();
  readonly #mark = `BENCH_FAMILY_${randomBytes(12).toString('hex')}`;
  readonly #since = Number(lookup(process.pid)?.start);

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  static everyMember(): ProcessInfo[] {
    return [...Family.#all].flatMap((family) => family.members());
  }

  static async endAll(): Promise<void> {
    await Promise.all([...Family.#all].map((family) => family.end()));
  }

  spawn(
    file: string,
    args: string[],
    cwd: string,
    env: NodeJS.ProcessEnv = {},
  ): ChildProcessWithoutNullStreams {
    Family.#all.add(this);
    return spawn(file, args, { cwd, env: { ...this.env, ...env, [this.#mark]: '1' } });
  }

  members(): ProcessInfo[] {
    const young = numbersIn('/proc')
      .flatMap((pid) => lookup(pid) ?? [])
      .filter(({ start }) => Number(start) >= this.#since);
    const found = new Set(young.filter(({ pid }) => readText(`/proc/${pid}/environ`)?.includes(this.#mark)));
    for (const { pid } of found) for (const other of young) if (other.parent === pid) found.add(other);
    return [...found];
  }

  /** Waits until the side has finished its background work, as it would while an agent thinks. */
  async settle(): Promise<void> {
    const end = Date.now() + SETTLE_LIMIT_MS;
    let used = Infinity;
    while (used > QUIET_CPU_MS && Date.now() < end) {
      const before = cpuMs(this.members());
      await sleep(QUIET_WINDOW_MS);
      // Listed anew, since a spare worker is forked just after a reply.
      used = Math.abs(cpuMs(this.members()) - before);
    }
  }

  async end(): Promise<void> {
    for (let left = this.members(); left.length > 0; left = this.members()) {
      for (const { pid, start } of left) await signalIfSame(pid, start, 'SIGKILL');
      await allDead(left);
    }
    Family.#all.delete(this);
  }
}

export async function allDead(processes: Identity[]): Promise<void> {
  const isLiving = ({ pid, start }: Identity): boolean => lookup(pid)?.start === start;
  const options = { timeoutMs: DEATH_LIMIT_MS, intervalMs: 1 };
  if ((await poll(() => (processes.some(isLiving) ? undefined : true), options)) !== TIMED_OUT) return;
  throw new Error(`still alive: ${processes.filter(isLiving).map(({ pid }) => argvOf(pid).join(' '))}`);
}

export function argvOf(pid: number): string[] {
  return (readText(`/proc/${pid}/cmdline`) ?? '').split('\0');
}

export function cpuMs(processes: Identity[]): number {
  return processes
    .flatMap(({ pid }) => numbersIn(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}/schedstat`))
    .reduce((sum, file) => sum + parseInt(readText(file) ?? '0', 10) / 1e6, 0);
}

/** Proportional set size: a page that several processes share is divided among them. */
export function pssMb(processes: Identity[]): number {
  const kilobytes = ({ pid }: Identity): number =>
    Number(/^Pss: +(\d+)/m.exec(readText(`/proc/${pid}/smaps_rollup`) ?? '')?.[1] ?? 0);
  return processes.reduce((sum, each) => sum + kilobytes(each), 0) / 1024;
}
