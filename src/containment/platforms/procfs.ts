import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import { exists } from './exists.js';
import type { ProcessInfo } from './process-table.js';

// Anything under /proc can vanish or be off limits at any moment, so no reader here throws.
export function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function readText(file: string): string | undefined {
  return orUndefined(() => readFileSync(file, 'utf8'));
}

export function readLink(file: string): string | undefined {
  return orUndefined(() => readlinkSync(file));
}

/** The numbered entries of a folder: pids, thread ids or descriptors. */
export function numbersIn(folder: string): number[] {
  return (orUndefined(() => readdirSync(folder)) ?? []).map(Number).filter(Number.isInteger);
}

/** Fills `buffer` from the file, as far as one read goes. */
export function readInto(file: string, buffer: Buffer, position: bigint | null = null): Buffer | undefined {
  return orUndefined(() => {
    const descriptor = openSync(file, 'r');
    try {
      return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, position));
    } finally {
      closeSync(descriptor);
    }
  });
}

const page = Buffer.alloc(4096);

/** For the files that a scan reads by the hundred: `readFileSync` would allocate 64 KB for each. */
export function readPage(file: string): string | undefined {
  return readInto(file, page)?.toString('latin1');
}

export interface Stat extends ProcessInfo {
  zombie: boolean;
  threads: number;
}

/** The fields of `/proc/PID/stat` from the state on. The name before it may hold spaces and parentheses. */
export function statFields(text: string): string[] {
  return text
    .slice(text.lastIndexOf(')') + 2)
    .trimEnd()
    .split(' ');
}

export function parseStat(text: string): Stat | undefined {
  const fields = statFields(text);
  const start = fields[19];
  if (start === undefined || !/^\d+$/.test(start)) return undefined;
  return {
    pid: parseInt(text, 10),
    start,
    parent: Number(fields[1]),
    session: Number(fields[3]),
    zombie: fields[0] === 'Z' || fields[0] === 'X',
    threads: Number(fields[17]),
  };
}

function statOf(folder: string): Stat | undefined {
  return parseStat(readPage(`${folder}/stat`) ?? '');
}

/** A process whose first thread has ended shows as a zombie while its other threads run on. */
function hasLivingThread(pid: number): boolean {
  return numbersIn(`/proc/${pid}/task`).some((id) => statOf(`/proc/${pid}/task/${id}`)?.zombie === false);
}

/** Undefined for a dead process or a zombie. `unknown` when it is there and cannot be read, as under `hidepid`. */
export function inspect(pid: number): ProcessInfo | 'unknown' | undefined {
  let stat = statOf(`/proc/${pid}`);
  if (!stat && !exists(pid)) return undefined;
  // The pid may have been taken just now.
  stat ??= statOf(`/proc/${pid}`);
  if (!stat) return exists(pid) ? 'unknown' : undefined;
  const { zombie, threads, ...info } = stat;
  return !zombie || (threads > 1 && hasLivingThread(pid)) ? info : undefined;
}

/** A living process that can be read. */
export function lookup(pid: number): ProcessInfo | undefined {
  const found = inspect(pid);
  return found === 'unknown' ? undefined : found;
}

export function descendantsOf(ancestor: number): number[] {
  const all = numbersIn('/proc').flatMap((pid) => lookup(pid) ?? []);
  const family = new Set([ancestor]);
  for (const member of family) for (const { pid, parent } of all) if (parent === member) family.add(pid);
  return [...family].slice(1);
}

/** In /proc/PID/stat, counted from the state. */
const FLAGS_FIELD = 6;
const PENDING_FIELD = 28;
/** The kernel's PF_EXITING and PF_SIGNALED. */
const EXIT_FLAGS = 0x404;
const SIGKILL_BIT = 0x100;

/** Whether the first thread has begun to exit, or has a SIGKILL pending, as every thread of a crashing process has. */
export function isExiting(pid: number): boolean {
  const fields = statFields(readPage(`/proc/${pid}/stat`) ?? '');
  return Boolean(Number(fields[FLAGS_FIELD]) & EXIT_FLAGS || Number(fields[PENDING_FIELD]) & SIGKILL_BIT);
}

/** The soft value of the file-locks limit, from the text of `/proc/PID/limits`. */
export function fileLocksIn(limits: string): number | undefined {
  const soft = /^Max file locks +(\d+) /m.exec(limits)?.[1];
  return soft === undefined ? undefined : Number(soft);
}
