// What a shell command and the background server say to each other: one connection a call, one JSON message a line.
import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Environment } from '../../protocol/messages.js';
import { ignore } from '../../support/async.js';
import { distPath } from '../../support/paths.js';
import { VERSION } from '../../support/version.js';

/** The server's first line. This and `stop` must stay as they are, so that any version can replace any other. */
export interface Greeting {
  build: string;
  /** The `BREAKWATER_` variables that it started with. */
  variables: Record<string, string>;
}

export interface ShellCall {
  tool: string;
  arguments: Record<string, unknown>;
  cwd: string;
  env: Environment;
}

export type Request = ShellCall | { stop: true };

export interface Response {
  text: string;
  data?: object;
  isError?: boolean;
  /** The server is exiting. The connection closes when it has. */
  last?: boolean;
}

/** The version alone would not tell a rebuilt checkout from the one that a server started from. */
export function thisBuild(): string {
  return `${VERSION} ${statSync(distPath('server-main.cjs')).mtimeMs}`;
}

export function ownVariables(): Record<string, string> {
  const own = Object.entries(process.env).filter(([name]) => name.startsWith('BREAKWATER_'));
  return Object.fromEntries(own) as Record<string, string>;
}

export class Channel<Incoming, Outgoing> {
  readonly #lines: AsyncIterator<string, undefined>;

  constructor(readonly socket: Socket) {
    const lines = createInterface({ input: socket });
    // A failed connection reads as a closed one.
    lines.on('error', ignore);
    socket.on('error', ignore).on('close', () => lines.close());
    this.#lines = lines[Symbol.asyncIterator]();
  }

  /** Undefined once the connection has closed. */
  async receive<T extends Incoming = Incoming>(): Promise<T | undefined> {
    const line = (await this.#lines.next().catch(ignore))?.value;
    return line === undefined ? undefined : (JSON.parse(line) as T);
  }

  send(message: Outgoing): void {
    // Node's readline also ends a line at these two, which JSON leaves as they are.
    const line = JSON.stringify(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
    this.socket.write(`${line}\n`);
  }
}
