import { DebugSession } from '@vscode/debugadapter';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapChannel } from '../../dap/channel.js';

/**
 * One of our adapters, which runs in its client's process. Messages pass as objects, so neither side may change
 * one. The adapter ends the connection with `stop()`, and gets `shutdown()` when the client does.
 */
export abstract class InProcessSession extends DebugSession {
  #ended: (() => void) | undefined;

  readonly channel: DapChannel = {
    open: (receive, ended) => {
      this.#ended = ended;
      this.onDidSendMessage((message) => this.#ended && receive({ kind: 'message', message }));
    },
    send: (message) => this.handleMessage(message as Dap.ProtocolMessage),
    close: () => {
      this.#ended = undefined;
      this.shutdown();
    },
  };

  override stop(): void {
    this.#ended?.();
  }

  /** The library's own would exit the process. */
  abstract override shutdown(): void;
}
