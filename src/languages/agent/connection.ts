// The way to an agent.
import type { DapChannel, DapStreams } from '../../dap/channel.js';
import { DapConnection } from '../../dap/connection.js';
import { debuggerError, unsupported } from '../../protocol/errors.js';
import { clip } from '../../support/text.js';
import type { Host } from '../language.js';

/** What `DapConnection` does. A debugger that serves several processes, or only relays for its agent, has its own. */
export type AgentConnection = Pick<DapConnection, 'request' | 'close'>;

export interface AgentListener {
  /** `name` is as sent: the agent's own events have the prefix, DAP's do not. */
  event(name: string, body: unknown): void;
  closed(): void;
}

export type Connect = (listener: AgentListener) => AgentConnection;

/** DAP's framing, over a socket, a pair of pipes or a channel. */
export function overDap(carrier: DapStreams | DapChannel, host: Host): Connect {
  return (listener) => {
    const connection = new DapConnection(carrier, {
      event: (name, body) => listener.event(name, body),
      request: (command) => Promise.reject(unsupported(`Breakwater does not answer "${command}".`)),
      text: (text) => host.log.debug(`debugger printed: ${clip(text, 500)}`),
      malformed: (cause) =>
        host.fail(debuggerError(`The debugger sent a malformed DAP frame: ${cause}. Restart.`)),
      closed: () => listener.closed(),
    });
    host.defer(() => connection.close());
    return connection;
  };
}
