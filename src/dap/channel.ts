import type { Readable, Writable } from 'node:stream';
import { ignore } from '../support/async.js';
import { encodeFrame, FrameParser, type Parsed } from './framing.js';

/** `input` carries what the other side sends. A socket is both. */
export interface DapStreams {
  input: Readable;
  output: Writable;
}

/** Whatever carries DAP messages. */
export interface DapChannel {
  open(receive: (parsed: Parsed) => void, ended: () => void): void;
  send(message: object): void;
  close(): void;
}

export function overStreams({ input, output }: DapStreams): DapChannel {
  return {
    open(receive, ended) {
      const parser = new FrameParser();
      input.on('data', (chunk: Buffer) => parser.push(chunk).forEach((parsed) => receive(parsed)));
      for (const event of ['end', 'close', 'error']) input.on(event, ended);
      // What the other side wrote before it left is still to be read, so only the input ends the connection.
      output.on('error', ignore);
    },
    send: (message) => void output.write(encodeFrame(message)),
    close() {
      output.destroy();
      input.destroy();
    },
  };
}
