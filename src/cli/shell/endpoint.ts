// What the file at an `Address` is: the server's socket, or on Windows a note of its named pipe.
//
// Any user there can open a pipe to read it, or take its name once the server has died. So the note also holds a
// secret for each end, and neither end says anything else before it has heard the other's.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, type Server } from 'node:net';
import { platform } from '../../platform/index.js';
import { sameSecret } from '../../support/secret.js';
import { Channel } from './wire.js';

interface PipeNote {
  pipe: string;
  caller: string;
  server: string;
}

type AnyChannel = Channel<unknown, unknown>;

export class Endpoint {
  readonly #note: PipeNote | undefined = platform.hasUnixSockets
    ? undefined
    : { pipe: platform.socketPath('breakwater', 'shell'), caller: randomUUID(), server: randomUUID() };

  async listen(server: Server, file: string): Promise<void> {
    await once(server.listen(this.#note?.pipe ?? file), 'listening');
    if (this.#note) writeFileSync(file, JSON.stringify(this.#note));
    chmodSync(file, 0o600);
  }

  /** Whether the caller has shown that it can open the file. */
  async admit(channel: AnyChannel): Promise<boolean> {
    if (!this.#note) return true;
    if (!(await hears(channel, this.#note.caller))) return false;
    channel.send(this.#note.server);
    return true;
  }
}

/** Where no server is, this gives either nothing or a channel that reads as closed. */
export async function dial<Incoming, Outgoing>(
  file: string,
): Promise<Channel<Incoming, Outgoing> | undefined> {
  if (platform.hasUnixSockets) return new Channel(connect(file));
  const note = readNote(file);
  if (!note) return undefined;
  const channel: AnyChannel = new Channel(connect(note.pipe));
  channel.send(note.caller);
  return (await hears(channel, note.server)) ? channel : undefined;
}

function readNote(file: string): PipeNote | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as PipeNote;
  } catch {
    return undefined;
  }
}

/** Hangs up on anything else. */
async function hears(channel: AnyChannel, secret: string): Promise<boolean> {
  const said = await channel.receive().catch(() => undefined);
  if (typeof said === 'string' && sameSecret(said, secret)) return true;
  channel.socket.destroy();
  return false;
}
