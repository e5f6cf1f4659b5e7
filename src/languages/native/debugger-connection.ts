// The connection to the agent inside the debugger: requests go over DAP, and its events come back on a socket.
import { isAlive } from '../../containment/identity.js';
import type { DapStreams } from '../../dap/channel.js';
import { DapConnection } from '../../dap/connection.js';
import type { Binding, ProbeEvent } from '../../protocol/breakpoints.js';
import { debuggerError, fromWire } from '../../protocol/errors.js';
import type { ExceptionInfo, Exit, Stop } from '../../protocol/results.js';
import { deferred } from '../../support/async.js';
import { onLines } from '../../support/lines.js';
import { clip } from '../../support/text.js';
import type { Host } from '../language.js';
import type { Binary } from './binary.js';
import type { Backend } from './backend.js';
import { LIBRARY_PATHS } from './frames.js';

const DEATH_CHECK_MS = 250;

/** Why one thread has stopped. */
export interface StoppedThread {
  thread: number;
  reason: 'breakpoint' | 'step' | 'watch' | 'signal' | 'pause' | 'history' | 'other';
  sites?: string[];
  probes?: number[];
  entry?: boolean;
  exception?: ExceptionInfo;
  data?: Stop['data'];
  /** The line of the instruction that wrote the data. */
  writtenAt?: number;
}

export type ScriptEvent =
  | { event: 'started'; body: number }
  | { event: 'threadsStopped'; body: StoppedThread[] }
  | { event: 'exited'; body: Exit }
  | { event: 'probe'; body: ProbeEvent }
  | { event: 'bound'; body: { key: string; binding: Binding } }
  | { event: 'note'; body: string };

export interface ConnectionSetup {
  streams: DapStreams;
  backend: Backend;
  binary: Binary;
  host: Host;
}

export interface ConnectionHandlers {
  event(event: ScriptEvent): void;
  /** The program has stopped or ended, but how could not be learnt. */
  failed(error: unknown): void;
  closed(): void;
}

export class DebuggerConnection {
  readonly #dap: DapConnection;
  readonly #malformed = deferred<never>();

  constructor(
    private readonly setup: ConnectionSetup,
    private readonly handlers: ConnectionHandlers,
  ) {
    const { host, streams } = setup;
    this.#dap = new DapConnection(streams, {
      event: (name, body) => this.#onDapEvent(name, body),
      request: (command) => Promise.reject(debuggerError(`Breakwater does not answer "${command}".`)),
      text: (text) => host.log.debug(`debugger printed: ${clip(text, 500)}`),
      malformed: (cause) =>
        this.#malformed.reject(debuggerError(`The debugger does not speak DAP: ${cause}.`)),
      closed: () => handlers.closed(),
    });
    host.defer(() => this.#dap.close());
  }

  async open(): Promise<void> {
    const { host, backend, binary } = this.setup;
    const args = { clientID: 'breakwater', adapterID: backend.name };
    const answered = this.#dap.request('initialize', args, 2 * host.settings.startTimeoutMs);
    await host.expect(Promise.race([answered, this.#malformed.promise]), 'The debugger did not answer');
    await backend.loadScript(this.#dap, binary);
    const address = await host.listen((socket) => {
      onLines(socket, (line) => this.handlers.event(JSON.parse(line) as ScriptEvent));
    });
    const runtimes = [binary.language, ...(binary.hasSanitizer ? ['sanitizer'] : [])];
    await this.request('connect', { socket: address, runtimes, libraries: LIBRARY_PATHS.source });
  }

  async adopt(): Promise<void> {
    await this.setup.backend.adopt?.(this.#dap);
  }

  async request<Result = unknown>(name: string, args: object = {}, timeoutMs?: number): Promise<Result> {
    const { result, error } = await this.setup.backend.send(this.#dap, { name, arguments: args }, timeoutMs);
    if (error) throw fromWire(error);
    return (result ?? undefined) as Result;
  }

  /** GDB 17 sends no event when a stopped program is killed. */
  watchForDeath(pid: number): void {
    const timer = setInterval(() => {
      if (isAlive(pid)) return;
      clearInterval(timer);
      this.#requestReport();
    }, DEATH_CHECK_MS);
    this.setup.host.defer(() => clearInterval(timer));
  }

  #requestReport(): void {
    this.request('report').catch((error: unknown) => this.handlers.failed(error));
  }

  #onDapEvent(name: string, body: unknown): void {
    const { log } = this.setup.host;
    // DAP's own account of a stop or an exit is often wrong, so it only tells us when to ask.
    if (name === 'stopped' || name === 'exited') {
      this.#requestReport();
    } else if (name === 'output') {
      log.debug(`debugger: ${clip((body as { output: string }).output.trimEnd(), 500)}`);
    }
  }
}
