import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { connect, createServer, Socket } from 'node:net';
import path from 'node:path';
import { ignore } from '../../support/async.js';

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;
const DRAIN_CHUNK = 65_536;
const DRAIN_TURNS = 16;

/** What a child process can be given as a stream. */
export type Descriptor = number | Socket;

export function closeDescriptor(descriptor: Descriptor): void {
  if (typeof descriptor === 'number') closeSync(descriptor);
  else descriptor.destroy();
}

export interface Pipe {
  reader: Descriptor;
  writer: Descriptor;
}

/** A new socket's path: in the private folder, or a named pipe with an unguessable name. */
export function socketPath(scratch: string, name: string): string {
  return process.platform === 'win32' ? `\\\\.\\pipe\\breakwater-${randomUUID()}` : path.join(scratch, name);
}

/** Both ends of a FIFO, opened so that neither call blocks. */
export function openFifo(file: string): Pipe {
  const holder = openSync(file, O_RDONLY | O_NONBLOCK);
  const writer = openSync(file, O_WRONLY);
  const reader = openSync(file, O_RDONLY);
  closeSync(holder);
  return { reader, writer };
}

/** Windows has no FIFOs. */
export async function openSocketPair(scratch: string, name: string): Promise<Pipe> {
  const address = socketPath(scratch, name);
  const server = createServer({ pauseOnConnect: true }).listen(address);
  const writer = connect(address);
  const [[reader]] = (await Promise.all([once(server, 'connection'), once(writer, 'connect')])) as [
    [Socket],
    unknown,
  ];
  server.close();
  return { reader, writer };
}

/** Our own end as a stream. Opening it so makes the descriptor non-blocking. */
export function toStream(descriptor: Descriptor, direction: 'readable' | 'writable'): Socket {
  const stream =
    typeof descriptor === 'number'
      ? new Socket({ fd: descriptor, readable: direction === 'readable', writable: direction === 'writable' })
      : descriptor;
  return stream.on('error', ignore);
}

/** What is in a non-blocking pipe right now. Bounded, as its writer may never pause. */
export function readAvailable(descriptor: number): Buffer[] {
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(DRAIN_CHUNK);
  try {
    for (let size; chunks.length < DRAIN_TURNS && (size = readSync(descriptor, buffer)) > 0;) {
      chunks.push(Buffer.from(buffer.subarray(0, size)));
    }
  } catch {
    // EAGAIN: the pipe is empty.
  }
  return chunks;
}
