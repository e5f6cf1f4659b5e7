// The worker's end of `handover.entry.ts`.
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { signaller, type Signaller } from '../../containment/identity.js';
import type { Host, SpawnSpec, StartedProcess } from '../../languages/language.js';
import { deferred, ignore, type Deferred } from '../../support/async.js';
import { onLines } from '../../support/lines.js';
import type { Stdio } from './children.js';
import type { FromHandover, HandoverStream, Hello, ToHandover } from './handover-messages.js';

/** A child of the handover process, which looks to a language like one of the worker's own. */
class HandedOverProcess extends EventEmitter implements StartedProcess {
  pid: number | undefined;
  exitCode: number | null = null;
  stdin: Socket | null = null;
  stdout: Socket | null = null;
  stderr: Socket | null = null;
  readonly started = deferred();

  constructor(readonly kill: (signal?: NodeJS.Signals) => boolean) {
    super();
  }
}

/** One command that the shell has reached, and that waits to be run. */
export class Handover {
  readonly hello: Deferred<Hello> = deferred();
  readonly closed = deferred();
  onSignal: (signal: NodeJS.Signals) => void = ignore;
  readonly #running = new Map<number, HandedOverProcess>();
  readonly #signallers = new Map<number, Signaller>();
  #lastId = 0;

  constructor(
    private readonly socket: Socket,
    private readonly host: Pick<Host, 'listen'>,
  ) {
    onLines(socket, (line) => this.#receive(JSON.parse(line) as FromHandover));
    socket.once('close', () => void this.#onClosed());
  }

  /** A number in `stdio` is one of the command's own descriptors, as the shell has set them up. */
  async spawn(spec: SpawnSpec & { detached?: boolean }, wanted: Stdio): Promise<StartedProcess> {
    const pipes = wanted.map((stream) => (stream === 'pipe' ? deferred<Socket>() : undefined));
    const stdio = await Promise.all(
      wanted.map(async (stream, index): Promise<HandoverStream> => {
        const pipe = pipes[index];
        if (pipe) return { socket: await this.host.listen(pipe.resolve) };
        return typeof stream === 'number' ? stream : 'ignore';
      }),
    );
    if (this.socket.destroyed) throw new Error('its command was killed');
    const id = ++this.#lastId;
    const child = new HandedOverProcess((signal = 'SIGTERM') => this.#send({ kind: 'kill', id, signal }));
    this.#running.set(id, child);
    this.#send({ kind: 'spawn', id, spec, stdio });
    await child.started.promise;
    const streams = await Promise.all(pipes.map(async (pipe) => pipe?.promise));
    [child.stdin = null, child.stdout = null, child.stderr = null] = streams;
    return child;
  }

  /** The shell goes on, with this as the command's status. */
  exit(code: number): void {
    this.#send({ kind: 'exit', code });
  }

  #send(message: ToHandover): boolean {
    return this.socket.writable && this.socket.write(`${JSON.stringify(message)}\n`);
  }

  #receive(message: FromHandover): void {
    if (message.kind === 'hello') return this.hello.resolve(message);
    if (message.kind === 'signalled') return this.onSignal(message.signal);
    const child = this.#running.get(message.id);
    if (!child) return;
    if (message.kind === 'started') {
      child.pid = message.pid;
      this.#signallers.set(message.id, signaller(message.pid));
      child.started.resolve();
    } else if (message.kind === 'failed') {
      this.#running.delete(message.id);
      child.started.reject(new Error(message.message));
    } else {
      this.#exited(message.id, message.code, message.signal);
    }
  }

  #exited(id: number, code: number | null, signal: NodeJS.Signals | null): void {
    const child = this.#running.get(id);
    if (!child) return;
    this.#running.delete(id);
    child.exitCode = code;
    // The news of its start and of its exit may come in one read, and nobody listens yet.
    const tell = (): boolean => child.emit('exit', code, signal);
    if (child.listenerCount('exit') > 0) setImmediate(tell);
    else child.once('newListener', () => setImmediate(tell));
  }

  /** The handover stands for the command, so `kill -9 $!` must end the command too. */
  async #onClosed(): Promise<void> {
    for (const [id, child] of [...this.#running]) {
      child.started.reject(new Error('its command was killed'));
      await this.#signallers.get(id)?.('SIGKILL');
      this.#exited(id, null, 'SIGKILL');
    }
    this.closed.resolve();
  }
}
