import type { Socket } from 'node:net';
import { BreakwaterError, isKind, messageOf } from '../../protocol/errors.js';
import { deferred } from '../../support/async.js';
import type { DriverEvents } from '../driver.js';
import type { Host } from '../language.js';
import { SocketDriver } from './socket-driver.js';

/** The Python processes of one debug session. Each connects as it starts, and waits for its breakpoints. */
export class PythonProcesses {
  readonly #arrived = deferred();
  readonly #ready = deferred();
  readonly #sockets = new Map<number, Socket>();
  #count = 0;

  constructor(
    private readonly host: Host,
    private readonly stopOnEntry: boolean,
  ) {}

  /** The first process has connected. */
  get arrived(): Promise<void> {
    return this.#arrived.promise;
  }

  /** The first process runs under the debugger; or why it cannot. */
  get ready(): Promise<void> {
    return this.#ready.promise;
  }

  listen(): Promise<string> {
    return this.host.listen((socket) => void this.#join(socket));
  }

  async #join(socket: Socket): Promise<void> {
    const first = this.#count++ === 0;
    this.#arrived.resolve();
    const joining = {
      first,
      stopOnEntry: first && this.stopOnEntry,
      sockets: this.#sockets,
    };
    let driverEvents: DriverEvents | undefined;
    try {
      await this.host.connect(
        (events) => new SocketDriver(socket, this.host, (driverEvents = events), joining),
      );
    } catch (error) {
      // A process may end before it has joined. Its exit tells the rest.
      const ended = isKind(error, 'died');
      if (first && !ended && error instanceof BreakwaterError) {
        this.host.fail(error);
        this.#ready.reject(error);
        return;
      }
      if (!ended) {
        this.host.note(`A child process runs without the debugger. ${messageOf(error)}`);
        driverEvents?.tracingLost('a Python child process ran without the debugger');
      }
      socket.destroy();
    }
    if (first) this.#ready.resolve();
  }
}
