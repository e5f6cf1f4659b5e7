import { openSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import { waitsForInput } from '../../containment/input-wait.js';
import { wrongState } from '../../protocol/errors.js';
import type { Children, Descriptor } from './children.js';
import { openTwoPipes, readAvailable, toStream, type Pipe } from './pipes.js';
import type { Terminal } from './terminal.js';

const MAX_UNREAD_INPUT = 16 * 1024 * 1024;

type Pipes = Record<'in' | 'out', Pipe>;
type Input = { open: true; stream: Socket } | { open: false; why: string };

/**
 * The program's stdin, stdout and stderr. They are real pipes, as in a shell: Node's own are sockets, on which
 * `/dev/stdin` cannot be opened. Stdout and stderr share one, which keeps their order. With `tty`, all three are
 * the terminal.
 */
export class ProgramIo {
  stdio: Descriptor[];
  readonly #reading: Socket;
  #input: Input;
  #muted = false;
  readonly #onData = (chunk: Buffer): void => {
    if (!this.#muted) this.onOutput(chunk);
  };

  private constructor(
    private readonly pipes: Pipes,
    private readonly scratch: string,
    private readonly onOutput: (chunk: Buffer) => void,
    readonly terminal: Terminal | undefined,
  ) {
    this.stdio = [terminal?.slave ?? pipes.in.reader, pipes.out.writer, pipes.out.writer];
    this.#input = { open: true, stream: toStream(pipes.in.writer, 'writable') };
    this.#reading = (terminal?.output ?? toStream(pipes.out.reader, 'readable'))
      .on('data', this.#onData)
      .resume();
  }

  static async open(
    scratch: string,
    children: Children,
    onOutput: (chunk: Buffer) => void,
    tty: boolean,
  ): Promise<ProgramIo> {
    const [input, output] = await openTwoPipes(scratch, children);
    const terminal = tty ? (await import('./terminal.js')).Terminal.open(children) : undefined;
    const out = terminal ? { reader: terminal.master, writer: terminal.slave } : output;
    return new ProgramIo({ in: input, out }, scratch, onOutput, terminal);
  }

  /** The writing end of its output. */
  get shared(): Descriptor {
    return this.pipes.out.writer;
  }

  /** Makes `text` the whole of its input. */
  feed(text: string): void {
    if (this.terminal) return this.terminal.answerWith(text);
    const file = path.join(this.scratch, 'stdin');
    writeFileSync(file, text);
    this.stdio[0] = openSync(file, 'r');
    this.closeInput('it ended after the text given as stdin at launch');
  }

  write(text: string | undefined, eof: boolean): void {
    if (this.terminal) return this.terminal.type(text ?? '', eof);
    if (!this.#input.open) {
      if (text === undefined) return;
      throw wrongState(
        `The program's stdin is closed: ${this.#input.why}. To feed it as it runs, launch without.`,
      );
    }
    if (this.#input.stream.writableLength > MAX_UNREAD_INPUT) {
      throw wrongState('The program has not read its earlier input. Let it run, then send more.');
    }
    if (text !== undefined) this.#input.stream.write(text);
    if (eof) this.closeInput('eof was sent');
  }

  get awaitsInput(): boolean {
    if (this.terminal) return this.terminal.awaitsInput;
    const { reader } = this.pipes.in;
    return (
      this.#input.open && typeof reader === 'number' && waitsForInput(process.pid, `/proc/self/fd/${reader}`)
    );
  }

  /** Takes in what the program has written so far, so that a report holds all that came before it. */
  drain(): void {
    const { reader } = this.pipes.out;
    if (typeof reader === 'number' && !this.#reading.destroyed) readAvailable(reader).forEach(this.#onData);
  }

  /** Before a kill, whose only trace would be a shell's "Killed". */
  mute(): void {
    this.drain();
    this.#muted = true;
  }

  closeInput(why: string): void {
    // A pipe cannot be half closed: the reader sees its end only when the descriptor goes.
    if (this.#input.open) {
      const { stream } = this.#input;
      if (stream.writableLength === 0) stream.destroy();
      else stream.write('', () => stream.destroy());
    }
    this.#input = { open: false, why };
  }
}
