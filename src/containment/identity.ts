// Questions about one process. Outside Linux each runs a program, which may fail: that is "unknown", never "dead".
import { ignore } from '../support/async.js';
import { processTable } from './platforms/current.js';
import type { ProcessInfo, Program } from './platforms/process-table.js';
import { isExiting } from './platforms/procfs.js';

export type Liveness = 'alive' | 'dead' | 'unknown';

/** Tells a process from a later one with the same pid. Undefined is no proof of death: ask `livenessOf`. */
export async function startTimeOf(pid: number): Promise<string | undefined> {
  return (await processTable.lookup(pid).catch(ignore))?.start;
}

/** Of the process that started at `start`. Without that, whoever has the pid now may be another one. */
export async function livenessOf(pid: number, start: string | undefined): Promise<Liveness> {
  try {
    const info = await processTable.lookup(pid);
    if (!info) return 'dead';
    if (!start) return 'unknown';
    return info.start === start ? 'alive' : 'dead';
  } catch {
    return isAlive(pid) ? 'unknown' : 'dead';
  }
}

/** Runs no program, so it may be asked often. False only for a process that is known to be dead. */
export function isAlive(pid: number): boolean {
  return processTable.isAlive(pid);
}

/** Dead, or already exiting. Only Linux tells the latter. */
export function isDying(pid: number): boolean {
  return isExiting(pid) || !isAlive(pid);
}

/** Undefined when the process is dead, or cannot be read. */
export function programOf(pid: number): Promise<Program | undefined> {
  return processTable.programOf(pid).catch(ignore);
}

/** The process, then its parent, and so on up, as far as they can be read. */
export async function* lineage(pid: number): AsyncGenerator<ProcessInfo> {
  const seen = new Set<number>();
  let info = await processTable.lookup(pid).catch(ignore);
  while (info && !seen.has(info.pid)) {
    yield info;
    seen.add(info.pid);
    const parent = await processTable.lookup(info.parent).catch(ignore);
    // Windows keeps a dead parent's pid, which a younger process may have taken.
    info = parent && Number(parent.start) <= Number(info.start) ? parent : undefined;
  }
}

/** The process, if it descends from this one. */
export async function ownDescendant(pid: number): Promise<ProcessInfo | undefined> {
  let first: ProcessInfo | undefined;
  for await (const info of lineage(pid)) {
    if (first && info.pid === process.pid) return first;
    first ??= info;
  }
  return undefined;
}

async function readOwnLineage(): Promise<ProcessInfo[]> {
  const found: ProcessInfo[] = [];
  for await (const info of lineage(process.pid)) found.push(info);
  return found;
}

// Read once, if that succeeds: a process never gains an ancestor.
let ownLineage: Promise<ProcessInfo[]> | undefined;

async function mayBeSelfOrAncestor(pid: number, start: string): Promise<boolean> {
  if (pid === process.pid) return true;
  const own = await (ownLineage ??= readOwnLineage());
  if (own.length === 0) ownLineage = undefined;
  return own.length === 0 || own.some((info) => info.pid === pid && info.start === start);
}

/**
 * Signals the process if the pid still names the one that started at `startTime`, and says whether it did.
 * Refuses pids below 2 (which mean groups, everyone, or init), this process and its ancestors.
 */
export async function signalIfSame(pid: number, startTime: string, signal: NodeJS.Signals): Promise<boolean> {
  if (!Number.isInteger(pid) || pid < 2 || !startTime) return false;
  if (await mayBeSelfOrAncestor(pid, startTime)) return false;
  if ((await startTimeOf(pid)) !== startTime) return false;
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export type Signaller = (signal: NodeJS.Signals) => Promise<boolean>;

/** Signals a process that is not our child, but never a later one with its pid. */
export function signaller(pid: number): Signaller {
  const start = startTimeOf(pid);
  return async (signal) => signalIfSame(pid, (await start) ?? '', signal);
}
