// A program that runs under `debugpy --listen`. The agent is sent into it, and shares debugpy's connection.
import type { Socket } from 'node:net';
import { badInput, debuggerError, isKind, messageOf } from '../../protocol/errors.js';
import { deferred } from '../../support/async.js';
import { overDap } from '../agent/connection.js';
import { NO_DEADLINE_MS } from '../agent/driver.js';
import type { AgentEvent } from '../agent/protocol.js';
import type { DriverEvents } from '../driver.js';
import type { AttachPlan, Host } from '../language.js';
import { dial } from '../shared/dial.js';
import { PathMap } from '../shared/path-map.js';
import { PythonDriver } from './driver.js';
import { runtimeSources } from './runtime-files.js';

export async function attachByPort(
  plan: AttachPlan,
  port: number,
  host: Host,
  childPid?: number,
): Promise<void> {
  const address = plan.host ?? '127.0.0.1';
  const dialled = dial({ host: address, port }, host.signal);
  const socket = await host.expect(dialled, `${address}:${port} did not answer`).catch((error: unknown) => {
    throw badInput(
      `Nothing accepts connections at ${address}:${port} (${messageOf(error)}). Start the program as: python -m debugpy --listen ${port} app.py`,
    );
  });
  await host.connect((events) => new PortDriver({ socket, host, events, plan, port, childPid }));
}

interface Target {
  socket: Socket;
  host: Host;
  events: DriverEvents;
  plan: AttachPlan;
  port: number;
  childPid?: number;
}

class PortDriver extends PythonDriver {
  readonly #initialized = deferred();
  #finished = false;

  constructor(private readonly target: Target) {
    const { socket, host, events, plan, childPid } = target;
    const connect = overDap({ input: socket, output: socket }, host);
    super({ connect, host, events, paths: new PathMap(plan.pathMappings) });
    this.childPid = childPid;
  }

  /** debugpy answers `attach` only after `configurationDone`, which also lets a waiting program run. */
  override async open(configure: () => Promise<void>): Promise<void> {
    const { plan, childPid } = this.target;
    const initialize = { adapterID: 'debugpy', clientID: 'breakwater', pathFormat: 'path' };
    await this.host.expect(this.connection.request('initialize', initialize), 'debugpy did not answer');
    const options = { justMyCode: false, ...plan.options, subProcessId: childPid };
    const attached = this.connection.request('attach', options, NO_DEADLINE_MS);
    await this.host.expect(Promise.race([this.#initialized.promise, attached]), 'debugpy did not get ready');
    await this.#inject();
    await super.open(configure);
    const done = Promise.all([this.connection.request('configurationDone'), attached]);
    await this.host.expect(done, 'debugpy did not finish attaching');
  }

  override async detach(terminate: boolean): Promise<void> {
    await this.connection.request('disconnect', { terminateDebuggee: terminate });
  }

  protected override onDapEvent(name: string, body: unknown): void {
    if (name === 'initialized') this.#initialized.resolve();
    // debugpy's adapter outlives the process.
    if (name === 'terminated') this.connection.close();
    if (name === 'output') this.#onOutput(body as { category?: string; output: string });
    if (name === 'debugpyAttach') void this.#joinChild((body as { subProcessId: number }).subProcessId);
  }

  protected override onEvent(event: AgentEvent): void {
    if (event.event === 'finished') this.#finished = true;
    super.onEvent(event);
  }

  protected override onClosed(): void {
    super.onClosed();
    // Nothing here can see the exit code.
    if (this.#finished && this.childPid === undefined) this.host.programExited({});
  }

  /** It comes only with the `redirectOutput` option. */
  #onOutput({ category, output }: { category?: string; output: string }): void {
    if (category === 'stdout' || category === 'stderr') this.host.output(output);
  }

  async #inject(): Promise<void> {
    const { 'breakwater_importer.py': importer = '', ...sources } = runtimeSources();
    const code = `${importer}\nload("breakwater_agent.adoption", sources).adopt()`;
    // A JSON string, or an object of them, is a Python literal too.
    const expression = `exec(${JSON.stringify(code)}, {"sources": ${JSON.stringify(sources)}})`;
    await this.connection
      .request('evaluate', { expression, context: 'clipboard' })
      .catch((error: unknown) => {
        if (!isKind(error, 'debugger')) throw error;
        throw debuggerError(
          `The program's debugpy could not be taken over: ${messageOf(error).split('\n').at(-1) ?? ''}. It needs Python 3.8 and debugpy 1.8, or later.`,
        );
      });
  }

  /** The child waits until a client attaches to it, through the same port. */
  async #joinChild(pid: number): Promise<void> {
    const { plan, port, host } = this.target;
    await attachByPort(plan, port, host, pid).catch(() =>
      this.events.tracingLost(`child process ${pid} could not be attached to`),
    );
  }
}
