import { once } from 'node:events';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { connect, createServer, Socket } from 'node:net';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { platform } from '../../platform/index.js';
import { ignore } from '../../support/async.js';
import { Children, type Child, type Descriptor } from './children.js';

const { O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK } = constants;
const DRAIN_CHUNK = 65_536;
const DRAIN_TURNS = 16;
/** Holds two pipes as descriptors 4 and 5, prints its pid, and waits for its own stdin to end. */
const HOLD_PIPES = `exec 3<&0; : | { : | exec /bin/sh -c 'echo $$; read _ <&3' 5<&0; } 4<&0`;

export interface Pipe {
  reader: Descriptor;
  writer: Descriptor;
}

type TwoPipes = [Pipe, Pipe];

let ahead: Promise<TwoPipes | undefined> | undefined;

/** For a spare worker, whose launch then finds them ready. The shell ends with the worker, if not before. */
export function openPipesAhead(): void {
  if (!platform.hasProcfs) return;
  ahead = openNow('/', new Children({}, new AbortController().signal, ignore)).catch(ignore);
}

export async function openTwoPipes(scratch: string, children: Children): Promise<TwoPipes> {
  const ready = ahead;
  ahead = undefined;
  return (await ready) ?? openNow(scratch, children);
}

/** Node cannot make a pipe, so a shell does. Both at once, since each shell costs a fork. */
async function openNow(scratch: string, children: Children): Promise<TwoPipes> {
  const names = ['in', 'out'];
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
  let pipes: Pipe[];
  if (!platform.hasPosixShell) {
    pipes = await Promise.all(names.map((name) => openNamedPipe(scratch, name)));
  } else if (platform.hasProcfs) {
    pipes = await borrowPipes(
      await children.spawn({ file: '/bin/sh', args: ['-c', HOLD_PIPES], cwd: scratch, env }, 'helper', [
        'pipe',
        'pipe',
        'ignore',
      ]),
    );
  } else {
    // On macOS kqueue never reports the end of a FIFO, so Node would wait for ever at the end of its input.
    await children.run({ file: 'mkfifo', args: ['out'], cwd: scratch, env });
    pipes = [await openSocketPair(scratch, 'in'), openEnds(path.join(scratch, 'out'))];
  }
  return pipes as TwoPipes;
}

/** On Linux a named FIFO will not do: once its writer has gone, opening `/dev/stdin` would block for ever. */
async function borrowPipes({ process: holder, exited }: Child): Promise<Pipe[]> {
  const ended = exited.then(() => Promise.reject(new Error('The shell that makes pipes ended early.')));
  const [pid] = (await Promise.race([once(holder.stdout as Readable, 'data'), ended])) as [Buffer];
  const pipes = [4, 5].map((descriptor) => openEnds(`/proc/${Number(pid.toString())}/fd/${descriptor}`));
  holder.stdin?.destroy();
  return pipes;
}

/** Both ends of a pipe, opened so that neither call blocks. */
function openEnds(file: string): Pipe {
  const holder = openSync(file, O_RDONLY | O_NONBLOCK);
  const writer = openSync(file, O_WRONLY);
  const reader = openSync(file, O_RDONLY);
  closeSync(holder);
  return { reader, writer };
}

async function openSocketPair(scratch: string, name: string): Promise<Pipe> {
  const address = platform.socketPath(scratch, name);
  const server = createServer({ pauseOnConnect: true }).listen(address);
  const writer = connect(address);
  const [[reader]] = (await Promise.all([once(server, 'connection'), once(writer, 'connect')])) as [
    [Socket],
    unknown,
  ];
  server.close();
  return { reader, writer };
}

/** On Windows. The program's end is a plain handle, as a shell would give it: one of Node's sockets is overlapped. */
async function openNamedPipe(scratch: string, name: string): Promise<Pipe> {
  const address = platform.socketPath(scratch, name);
  const server = createServer({ pauseOnConnect: true }).listen(address);
  await once(server, 'listening');
  const theirs = openSync(address, O_RDWR);
  const [ours] = (await once(server, 'connection')) as [Socket];
  server.close();
  return name === 'in' ? { reader: theirs, writer: ours } : { reader: ours, writer: theirs };
}

/** Our own end as a stream. Opening it so makes the descriptor non-blocking. */
export function toStream(descriptor: Descriptor, direction: 'readable' | 'writable'): Socket {
  const stream =
    typeof descriptor === 'number'
      ? new Socket({ fd: descriptor, readable: direction === 'readable', writable: direction === 'writable' })
      : descriptor;
  return stream.on('error', ignore);
}

let drainBuffer: Buffer | undefined;

/** What is in a non-blocking pipe right now. Bounded, as its writer may never pause. */
export function readAvailable(descriptor: number): Buffer[] {
  const chunks: Buffer[] = [];
  const buffer = (drainBuffer ??= Buffer.allocUnsafe(DRAIN_CHUNK));
  // Every stop ends in the error below, and its stack would cost more than the read.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    for (let size; chunks.length < DRAIN_TURNS && (size = readSync(descriptor, buffer)) > 0;) {
      chunks.push(Buffer.from(buffer.subarray(0, size)));
    }
  } catch {
    // EAGAIN: the pipe is empty.
  }
  Error.stackTraceLimit = stackTraceLimit;
  return chunks;
}
