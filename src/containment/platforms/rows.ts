// What macOS and Windows share: a program prints their process table, one row a process.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ProcessInfo } from './process-table.js';

export interface Row {
  info: ProcessInfo;
  command: string;
  executable?: string;
}

/** A reader that fails quietly prints nothing, which must not pass for "they are all dead". */
export function checked<T extends Row>(rows: T[], reader: string): T[] {
  if (rows.some(({ info }) => info.pid === process.pid)) return rows;
  throw new Error(`${reader} does not list this very process`);
}

/** Looks up one process at a time, with one `query` for all that are asked about in the same turn. */
export function batched(
  query: (pids: number[]) => Promise<Row[]>,
  exists: (pid: number) => boolean,
): (pid: number) => Promise<Row | undefined> {
  let next: { pids: Set<number>; rows: Promise<Row[]> } | undefined;

  async function ask(pids: Set<number>): Promise<Row[]> {
    await nextTurn();
    next = undefined;
    return query([...pids]);
  }

  return async (pid) => {
    if (!exists(pid)) return undefined;
    if (!next) {
      const pids = new Set([process.pid]);
      next = { pids, rows: ask(pids) };
    }
    next.pids.add(pid);
    return (await next.rows).find(({ info }) => info.pid === pid);
  };
}
