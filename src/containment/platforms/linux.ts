import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ignore } from '../../support/async.js';
import { within } from '../../support/deadline.js';
import { listeningPorts } from './linux-ports.js';
import type { Listed, Marks, ProcessTable, ProcessInfo, Program } from './process-table.js';
import { fileLocksIn, inspect, lookup, readLink, readPage, readText } from './procfs.js';

const READS_PER_TURN = 200;
const MAX_PASSES = 8;
/** Reading an environment waits for that process's memory lock, which a stuck process may never give up. */
const ENVIRONMENT_MS = 1000;

async function isMarked(pid: number, marks: Marks): Promise<boolean> {
  const limit = fileLocksIn(readPage(`/proc/${pid}/limits`) ?? '');
  if (limit !== undefined && limit === marks.limit) return true;
  const environment = await within(readFile(`/proc/${pid}/environ`, 'latin1').catch(ignore), ENVIRONMENT_MS);
  return typeof environment === 'string' && `\0${environment}`.includes(`\0${marks.variable}=`);
}

/** `gone` says that one of the pids ended before it was fully read. */
async function read(
  pids: number[],
  marks: Marks,
  since: number,
): Promise<{ found: Listed[]; gone: boolean }> {
  const young: ProcessInfo[] = [];
  let gone = false;
  for (const [index, pid] of pids.entries()) {
    if (index % READS_PER_TURN === READS_PER_TURN - 1) await nextTurn();
    const info = lookup(pid);
    if (!info) gone = true;
    else if (Number(info.start) >= since) young.push(info);
  }
  const all = await Promise.all(
    young.map(async (info) => ({ ...info, marked: await isMarked(info.pid, marks) })),
  );
  // The marks were read by pid alone, so they count only if the pid still names the same process.
  const found = all.filter(({ pid, start }) => lookup(pid)?.start === start);
  return { found, gone: gone || found.length < all.length };
}

async function list(marks: Marks, since: number): Promise<Listed[]> {
  if (!lookup(process.pid)) throw new Error('/proc cannot be read');
  const seen = new Set<number>();
  const listing: Listed[] = [];
  // A daemon forks and exits: if that happens during a pass, only a further pass sees its child.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const pids = readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && !seen.has(pid));
    for (const pid of pids) seen.add(pid);
    const { found, gone } = await read(pids, marks, since);
    listing.push(...found);
    if (!gone) break;
  }
  return listing;
}

function programOf(pid: number): Program | undefined {
  if (!lookup(pid)) return undefined;
  const line = readText(`/proc/${pid}/cmdline`)?.replace(/\0+$/, '');
  const executable = readLink(`/proc/${pid}/exe`)?.replace(/ \(deleted\)$/, '');
  return { executable, argv: line ? line.split('\0') : [] };
}

export const linux: ProcessTable = {
  bootId: () => readText('/proc/sys/kernel/random/boot_id')?.trim() ?? '',
  bootSession: () => Promise.resolve(undefined),
  pidNamespace: () => readLink('/proc/self/ns/pid') ?? '',
  isAlive: (pid) => inspect(pid) !== undefined,
  lookup(pid) {
    const found = inspect(pid);
    return found === 'unknown'
      ? Promise.reject(new Error(`/proc/${pid} cannot be read`))
      : Promise.resolve(found);
  },
  list,
  programOf: (pid) => Promise.resolve(programOf(pid)),
  listeningPorts: (pid) => Promise.resolve(listeningPorts(pid)),
};
