import type { Socket } from 'node:net';
import path from 'node:path';
import { connectionClosed } from '../../dap/connection.js';
import { missingTool } from '../../protocol/errors.js';
import { deferred, ignore } from '../../support/async.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import { overDap } from '../agent/connection.js';
import type { AgentEvent } from '../agent/protocol.js';
import type { DriverEvents } from '../driver.js';
import type { Host } from '../language.js';
import { PythonDriver } from './driver.js';
import { dumpStacks, readCrash, type SampledThread } from './stack-dump.js';
import { whyUnhooked } from './unhooked.js';

/** How long the agent gets to answer a sample, before the interpreter lock is taken to be stuck. */
const STUCK_MS = 2000;
const STUCK =
  'Python is inside one native call that holds the interpreter lock (a regular expression, say), so it cannot pause. For its locals, set a breakpoint on that line and restart.';
/** With many threads, the agent may only be slow. */
const CROWDED_MS = 1000;
const CROWDED =
  'Python did not answer in time, so only its newest threads are listed, and there are more. It is busy, or inside one native call that holds the interpreter lock.';

/** A process's first message. Even an interpreter that is too old for the agent sends it. */
interface Hello {
  pid: number;
  executable: string;
  version: [number, number];
  /** The standard library's folder. */
  library: string;
  /** The program has closed the descriptor of its earlier connection. This one is only to say so. */
  cutOff?: boolean;
  /** It comes from a further interpreter in that process, and only to say so. */
  subinterpreter?: boolean;
}

/** `starting` comes before the program starts another process. */
type OwnEvent = { event: 'hello'; body: Hello } | { event: 'starting'; body: { argv: string[] } };

export interface Joining {
  /** The first process of a debug session is its main one; later ones are named by pid. */
  first: boolean;
  stopOnEntry: boolean;
  /** The latest connection of each process. */
  sockets: Map<number, Socket>;
}

/** The direct route: the process connects to the worker's own socket, with no adapter between. */
export class SocketDriver extends PythonDriver {
  readonly #hello = deferred<Hello>();
  #library = '';

  constructor(
    private readonly socket: Socket,
    host: Host,
    events: DriverEvents,
    private readonly joining: Joining,
  ) {
    const connect = overDap({ input: socket, output: socket }, host);
    super({ connect, host, events, stopOnEntry: joining.stopOnEntry });
  }

  override async open(configure: () => Promise<void>): Promise<void> {
    const python = await this.host.expect(this.#hello.promise, 'Python did not answer');
    if (python.cutOff) {
      this.#reportCut(python.pid);
      return;
    }
    if (python.subinterpreter) {
      this.events.tracingLost('the program started a subinterpreter, which is not debugged');
      this.connection.close();
      return;
    }
    this.pid = python.pid;
    this.#library = python.library;
    this.joining.sockets.set(python.pid, this.socket);
    if (!this.joining.first) this.childPid = python.pid;
    const [major, minor] = python.version;
    if (major < 3 || minor < 8) {
      throw missingTool(
        `${python.executable} is Python ${major}.${minor}, and debugging needs 3.8 or later. Name a newer one in the command.`,
      );
    }
    await super.open(configure);
  }

  override async detach(terminate: boolean): Promise<void> {
    // A process that ends cannot answer.
    await super.detach(terminate).catch(ignore);
    this.connection.close();
  }

  protected override async sampleThreads(): Promise<SampledThread[]> {
    const asked = super.sampleThreads();
    const answer = await within(asked, STUCK_MS);
    if (answer !== TIMED_OUT) return answer;
    const { pid, library } = await this.#hello.promise;
    const dumped = await dumpStacks(pid, this.#dumpFile(), library).catch(ignore);
    const late = await within(asked, dumped?.isCut ? CROWDED_MS : 0);
    if (!dumped || late !== TIMED_OUT) return asked;
    this.host.note(dumped.isCut ? CROWDED : STUCK, { again: dumped.isCut });
    return dumped.threads.map((thread) => this.named(thread));
  }

  protected override onEvent(event: AgentEvent | OwnEvent): void {
    if (event.event === 'hello') this.#hello.resolve(event.body);
    else if (event.event === 'starting') this.#checkChild(event.body.argv);
    else super.onEvent(event);
  }

  protected override onClosed(): void {
    this.#reportCrash();
    super.onClosed();
    this.#hello.reject(connectionClosed());
    if (this.pid !== undefined && this.joining.sockets.get(this.pid) === this.socket)
      this.joining.sockets.delete(this.pid);
  }

  #dumpFile(): string {
    return path.join(this.host.scratch, `stacks-${this.pid}`);
  }

  #reportCrash(): void {
    const crash = readCrash(this.#dumpFile(), this.#library);
    if (!crash) return;
    const { root } = this.host;
    // Python 3.8 keeps a script's name as typed.
    const frames = crash.frames.map(({ file = '', ...frame }) => ({
      ...frame,
      file: file.startsWith('<') ? file : path.resolve(root, file),
    }));
    const at = frames.find((frame) => !frame.library) ?? frames[0];
    if (this.childPid === undefined || !at) return this.host.programCrashed(frames);
    const place = `${at.function}, ${path.relative(root, at.file)}:${at.line}`;
    this.host.note(`Child process ${this.childPid} crashed (${crash.fault}) in ${place}.`);
  }

  #checkChild(argv: string[]): void {
    const cause = whyUnhooked(argv, this.host.root);
    if (cause !== undefined) this.host.mayHaveMissed(cause);
  }

  /** The earlier connection looks open for as long as the agent waits on it. */
  #reportCut(pid: number): void {
    this.events.tracingLost(`the debugger was cut off when process ${pid} closed its file descriptors`);
    this.joining.sockets.get(pid)?.destroy();
    this.connection.close();
  }
}
