// A program that runs under `debugpy --listen`. The agent is sent into it, and shares debugpy's connection.
import type { Socket } from 'node:net';
import { badInput, debuggerError, isKind, messageOf } from '../../protocol/errors.js';
import { ignore } from '../../support/async.js';
import type { DriverEvents } from '../driver.js';
import type { AttachPlan, Host } from '../language.js';
import { dial } from '../shared/dial.js';
import { PathMap } from '../shared/path-map.js';
import { AgentDriver } from './agent-driver.js';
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

interface Connection {
  socket: Socket;
  host: Host;
  events: DriverEvents;
  plan: AttachPlan;
  port: number;
  childPid?: number;
}

class PortDriver extends AgentDriver {
  constructor(private readonly connection: Connection) {
    const { socket, host, events, plan, childPid } = connection;
    const options = { justMyCode: false, ...plan.options, subProcessId: childPid };
    super({
      streams: { input: socket, output: socket },
      host,
      events,
      adapterId: 'debugpy',
      request: 'attach',
      arguments: options,
    });
    this.paths = new PathMap(plan.pathMappings);
    this.childPid = childPid;
  }

  override open(configure: () => Promise<void>): Promise<void> {
    return super.open(async () => {
      await this.#inject();
      await configure();
      await this.ask('run', { entry: false });
    });
  }

  protected override onEvent(name: string, body: unknown): void {
    if (name === 'debugpyAttach') void this.#joinChild((body as { subProcessId: number }).subProcessId);
    else super.onEvent(name, body);
  }

  async #inject(): Promise<void> {
    const { 'inject.py': injector = '', ...sources } = runtimeSources();
    // A JSON string, or an object of them, is a Python literal too.
    const expression = `exec(${JSON.stringify(`${injector}\ninject(sources)`)}, {"sources": ${JSON.stringify(sources)}})`;
    await this.dap.request('evaluate', { expression, context: 'clipboard' }).catch((error: unknown) => {
      if (!isKind(error, 'debugger')) throw error;
      throw debuggerError(
        `The program's debugpy could not be taken over: ${messageOf(error).split('\n').at(-1) ?? ''}. It needs Python 3.8 and debugpy 1.8, or later.`,
      );
    });
  }

  /** The child waits until a client attaches to it, through the same port. */
  async #joinChild(pid: number): Promise<void> {
    const { plan, port, host } = this.connection;
    await attachByPort(plan, port, host, pid).catch(ignore);
  }
}
