import type { Socket } from 'node:net';
import path from 'node:path';
import { connectionClosed } from '../../dap/connection.js';
import { isKind, messageOf, missingTool } from '../../protocol/errors.js';
import { deferred, ignore } from '../../support/async.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import type { DriverEvents } from '../driver.js';
import type { Host } from '../language.js';
import { AgentDriver } from './agent-driver.js';
import type { Debugpy, Interpreter } from './debugpy.js';
import { dumpStacks, type SampledThread } from './stack-dump.js';

/** How long the agent gets to answer a sample, before the interpreter lock is taken to be stuck. */
const STUCK_MS = 2000;
const STUCK =
  'Python is inside one native call that holds the interpreter lock (a regular expression, say), so it cannot pause. For its locals, set a breakpoint on that line and restart.';

type Hello = Interpreter & { pid: number };

export interface Joining {
  /** The first process of a debug session is its main one; later ones are named by pid. */
  first: boolean;
  stopOnEntry: boolean;
  debugpyFor(python: Interpreter): Promise<Debugpy>;
}

/** The direct route: the process connects to the worker's own socket, with no adapter between. */
export class SocketDriver extends AgentDriver {
  readonly #hello = deferred<Hello>();

  constructor(
    socket: Socket,
    host: Host,
    events: DriverEvents,
    private readonly joining: Joining,
  ) {
    const streams = { input: socket, output: socket };
    super({ streams, host, events, adapterId: 'debugpy', request: 'attach', arguments: {} });
  }

  override async open(configure: () => Promise<void>): Promise<void> {
    const python = await this.host.expect(this.#hello.promise, 'Python did not answer');
    if (!this.joining.first) this.childPid = python.pid;
    const [major, minor] = python.version;
    if (major < 3 || minor < 8) {
      throw missingTool(
        `${python.executable} is Python ${major}.${minor}, and debugging needs 3.8 or later. Name a newer one in the command.`,
      );
    }
    const debugpy = await this.joining.debugpyFor(python);
    await this.ask(
      'start',
      { ...debugpy, dump: this.#dumpFile(python) },
      this.host.settings.startTimeoutMs,
    ).catch((error: unknown) => {
      if (!isKind(error, 'debugger')) throw error;
      const remedy = debugpy.pinned ? 'Delete that folder to fetch it again' : 'Upgrade it';
      throw missingTool(`The debugpy in ${debugpy.debugpy} did not load: ${messageOf(error)}. ${remedy}.`);
    });
    await configure();
    await this.ask('run', { entry: this.joining.stopOnEntry });
  }

  override async sample(): Promise<SampledThread[]> {
    const asked = super.sample();
    const answer = await within(asked, STUCK_MS);
    if (answer !== TIMED_OUT) return answer;
    const python = await this.#hello.promise;
    const dumped = await dumpStacks(python.pid, this.#dumpFile(python), python.library).catch(ignore);
    const late = await within(asked, 0);
    if (!dumped || late !== TIMED_OUT) return asked;
    this.host.note(STUCK);
    return dumped.map((thread) => ({ ...thread, ...this.named(thread) }));
  }

  override async detach(terminate: boolean): Promise<void> {
    // A process that ends cannot answer.
    await this.ask('detach', { terminate }).catch(ignore);
    this.dap.close();
  }

  protected override onEvent(name: string, body: unknown): void {
    if (name === 'breakwater/hello') this.#hello.resolve(body as Hello);
    else super.onEvent(name, body);
  }

  protected override onClosed(): void {
    super.onClosed();
    this.#hello.reject(connectionClosed());
  }

  #dumpFile({ pid }: Hello): string {
    return path.join(this.host.scratch, `stacks-${pid}`);
  }
}
