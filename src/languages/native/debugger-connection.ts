// The connection to the agent inside GDB or LLDB: requests go over DAP, and its events come back on a socket.
import type { DapStreams } from '../../dap/channel.js';
import { DapConnection } from '../../dap/connection.js';
import { debuggerError } from '../../protocol/errors.js';
import { deferred } from '../../support/async.js';
import { onLines } from '../../support/lines.js';
import { clip } from '../../support/text.js';
import type { AgentConnection, AgentListener } from '../agent/connection.js';
import { PREFIX } from '../agent/protocol.js';
import type { Host } from '../language.js';
import type { Backend } from './backend.js';
import type { Binary } from './binary.js';

export interface ConnectionSetup {
  streams: DapStreams;
  backend: Backend;
  binary: Binary;
  host: Host;
}

export class DebuggerConnection implements AgentConnection {
  readonly #dap: DapConnection;
  readonly #malformed = deferred<never>();

  constructor(
    private readonly setup: ConnectionSetup,
    private readonly listener: AgentListener,
  ) {
    const { host, streams } = setup;
    this.#dap = new DapConnection(streams, {
      event: (name, body) => listener.event(name, body),
      request: (command) => Promise.reject(debuggerError(`Breakwater does not answer "${command}".`)),
      text: (text) => host.log.debug(`debugger printed: ${clip(text, 500)}`),
      malformed: (cause) =>
        this.#malformed.reject(debuggerError(`The debugger does not speak DAP: ${cause}.`)),
      closed: () => listener.closed(),
    });
    host.defer(() => this.close());
  }

  /** Returns the socket to which the agent is to send its events. */
  async loadAgent(): Promise<string> {
    const { host, backend, binary } = this.setup;
    const args = { clientID: 'breakwater', adapterID: backend.name };
    const answered = this.#dap.request('initialize', args, 2 * host.settings.startTimeoutMs);
    await host.expect(Promise.race([answered, this.#malformed.promise]), 'The debugger did not answer');
    await backend.loadScript(this.#dap, binary);
    return host.listen((socket) => {
      onLines(socket, (line) => {
        const { event, body } = JSON.parse(line) as { event: string; body: unknown };
        this.listener.event(PREFIX + event, body);
      });
    });
  }

  async adopt(): Promise<void> {
    await this.setup.backend.adopt?.(this.#dap);
  }

  request<Body>(command: string, args: object = {}, timeoutMs?: number): Promise<Body> {
    const request = { name: command.slice(PREFIX.length), arguments: args };
    return this.setup.backend.send(this.#dap, request, timeoutMs) as Promise<Body>;
  }

  close(): void {
    this.#dap.close();
  }
}
