// Tells a program that waits for input from one that is busy, by the system call that it is blocked in.
import { statSync } from 'node:fs';
import { platform } from '../platform/index.js';
import { descendantsOf, numbersIn, orUndefined, readInto, readPage, readText } from './platforms/procfs.js';

type Wait = 'read' | 'poll' | 'select' | 'epoll';

const SYSTEM_CALLS: Partial<Record<NodeJS.Architecture, Record<Wait, number[]>>> = {
  // read, readv, splice; poll, ppoll; select, pselect6; epoll_wait, epoll_pwait, epoll_pwait2
  x64: { read: [0, 19, 275], poll: [7, 271], select: [23, 270], epoll: [232, 281, 441] },
  arm64: { read: [63, 65, 76], poll: [73], select: [72], epoll: [22, 441] },
};
/** POLLIN and EPOLLIN. */
const READABLE = 1;
const POLLFD_BYTES = 8;
const MAX_DESCRIPTORS = 1024;

function memoryOf(pid: number, address: bigint, length: number): Buffer {
  return readInto(`/proc/${pid}/mem`, Buffer.alloc(length), address) ?? Buffer.alloc(0);
}

/** For each kind of call, the descriptors that it waits to read, from its first two arguments. */
const AWAITED: Record<Wait, (pid: number, first: bigint, second: bigint) => number[]> = {
  read: (_pid, descriptor) => [Number(descriptor)],

  poll(pid, address, count) {
    const entries = memoryOf(pid, address, Math.min(Number(count), MAX_DESCRIPTORS) * POLLFD_BYTES);
    return Array.from(
      { length: Math.floor(entries.length / POLLFD_BYTES) },
      (_, index) => index * POLLFD_BYTES,
    )
      .filter((offset) => entries.readInt16LE(offset + 4) & READABLE)
      .map((offset) => entries.readInt32LE(offset));
  },

  select(pid, count, address) {
    const length = Math.min(Number(count), MAX_DESCRIPTORS);
    const bits = memoryOf(pid, address, Math.ceil(length / 8));
    return Array.from({ length }, (_, fd) => fd).filter((fd) => ((bits[fd >> 3] ?? 0) >> (fd & 7)) & 1);
  },

  epoll(pid, descriptor) {
    const watched = readText(`/proc/${pid}/fdinfo/${descriptor}`) ?? '';
    return [...watched.matchAll(/^tfd: +(\d+) +events: +([\da-f]+)/gm)]
      .filter(([, , events = '']) => parseInt(events, 16) & READABLE)
      .map(([, fd]) => Number(fd));
  },
};

function awaitedBy(pid: number, thread: number): number[] {
  const call = /^(\d+) (0x[\da-f]+) (0x[\da-f]+)/.exec(readPage(`/proc/${pid}/task/${thread}/syscall`) ?? '');
  if (!call) return [];
  const [, number, first = '0', second = '0'] = call;
  const calls = Object.entries(SYSTEM_CALLS[process.arch] ?? {}) as [Wait, number[]][];
  const wait = calls.find(([, numbers]) => numbers.includes(Number(number)))?.[0];
  return wait ? AWAITED[wait](pid, BigInt(first), BigInt(second)) : [];
}

function fileId(file: string): string | undefined {
  const stats = orUndefined(() => statSync(file, { bigint: true }));
  return stats && `${stats.dev}:${stats.ino}`;
}

/**
 * Whether a descendant of the worker has this FIFO or terminal as its stdin, and is blocked reading it. `alias` is
 * another name for it, which counts whatever the stdin is. False off Linux.
 */
export function waitsForInput(workerPid: number, stdinPath: string, alias?: string): boolean {
  const fifo = platform.hasProcfs ? fileId(stdinPath) : undefined;
  if (fifo === undefined) return false;
  const other = alias === undefined ? undefined : fileId(alias);
  return descendantsOf(workerPid).some((pid) => {
    // Runtimes often read from a duplicate of descriptor 0.
    const idOf = (fd: number): string | undefined => fileId(`/proc/${pid}/fd/${fd}`);
    const wanted = [idOf(0) === fifo ? fifo : undefined, other].filter((id) => id !== undefined);
    const isInput = (fd: number): boolean => wanted.includes(idOf(fd) ?? '');
    return (
      wanted.length > 0 &&
      numbersIn(`/proc/${pid}/task`).some((thread) => awaitedBy(pid, thread).some(isInput))
    );
  });
}
