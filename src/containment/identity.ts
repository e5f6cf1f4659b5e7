import { processTable } from './platforms/current.js';
import type { ProcessInfo, Program } from './platforms/platform.js';
import { isExiting } from './platforms/procfs.js';

/** Tells a process from a later one with the same pid. Undefined when it is dead or a zombie. */
export function startTimeOf(pid: number): string | undefined {
  return processTable.lookup(pid)?.start;
}

/** A zombie counts as dead. */
export function isAlive(pid: number): boolean {
  return processTable.isAlive(pid);
}

/** Dead, or already exiting. Only Linux tells the latter. */
export function isDying(pid: number): boolean {
  return isExiting(pid) || !isAlive(pid);
}

export function programOf(pid: number): Program | undefined {
  return processTable.programOf(pid);
}

/** The process, then its parent, and so on up. */
export function* lineage(pid: number): Generator<ProcessInfo> {
  const seen = new Set<number>();
  let info = processTable.lookup(pid);
  while (info && !seen.has(info.pid)) {
    yield info;
    seen.add(info.pid);
    const parent = processTable.lookup(info.parent);
    // Windows keeps a dead parent's pid, which a younger process may have taken.
    info = parent && Number(parent.start) <= Number(info.start) ? parent : undefined;
  }
}

// Read once: a process never gains an ancestor.
let ownLineage: ProcessInfo[] | undefined;

function isSelfOrAncestor(pid: number, start: string): boolean {
  ownLineage ??= [...lineage(process.pid)];
  return pid === process.pid || ownLineage.some((info) => info.pid === pid && info.start === start);
}

/**
 * Signals the process if the pid still names the one that started at `startTime`, and says whether it did.
 * Refuses pids below 2 (which mean groups, everyone, or init), this process and its ancestors.
 */
export function signalIfSame(pid: number, startTime: string, signal: NodeJS.Signals): boolean {
  if (!Number.isInteger(pid) || pid < 2 || !startTime || isSelfOrAncestor(pid, startTime)) return false;
  if (startTimeOf(pid) !== startTime) return false;
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
