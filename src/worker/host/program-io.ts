import { openSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import { waitsForInput } from '../../containment/input-wait.js';
import type { SpawnSpec } from '../../languages/language.js';
import { badInput, messageOf, wrongState } from '../../protocol/errors.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import type { Redirect } from '../command/parse.js';
import type { Children, Descriptor } from './children.js';
import { closeDescriptor, openThreePipes, readAvailable, toStream, type Pipe } from './pipes.js';
import type { Terminal } from './terminal.js';

const CONSUMER_MS = 1500;
const MAX_UNREAD_INPUT = 16 * 1024 * 1024;

/** What the command line does with the program's streams. */
export interface Wiring {
  cwd: string;
  redirects: Redirect[];
  producer?: SpawnSpec;
  consumer?: SpawnSpec;
}

type Pipes = Record<'in' | 'out' | 'piped', Pipe>;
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
  #consumer: Promise<unknown> | undefined;
  readonly #onData = (chunk: Buffer): void => {
    if (!this.#muted) this.onOutput(chunk);
  };

  private constructor(
    private readonly pipes: Pipes,
    private readonly scratch: string,
    private readonly children: Children,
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
    const [input, output, piped] = await openThreePipes(scratch, children);
    const terminal = tty ? (await import('./terminal.js')).Terminal.open(children) : undefined;
    const out = terminal ? { reader: terminal.master, writer: terminal.slave } : output;
    return new ProgramIo({ in: input, out, piped }, scratch, children, onOutput, terminal);
  }

  /** For commands that run beside the program, and whose output belongs with its own. */
  get shared(): Descriptor {
    return this.pipes.out.writer;
  }

  async wire({ cwd, redirects, producer, consumer }: Wiring, stdinText: string | undefined): Promise<void> {
    const { in: input, out, piped } = this.pipes;
    const reads = producer ?? redirects.find(({ operator }) => operator.includes('<'));
    if (reads && stdinText !== undefined) {
      throw badInput(
        'The command already feeds the program with < or |, so stdin would be lost. Drop one of the two.',
      );
    }
    if (producer) this.stdio[0] = input.reader;
    if (consumer) this.stdio[1] = piped.writer;
    if (stdinText !== undefined) this.stdio[0] = this.#textFile(stdinText);
    for (const redirect of redirects) this.#redirect(redirect, cwd);

    if (producer)
      await this.children.spawnInOwnGroup(producer, 'helper', ['ignore', input.writer, out.writer]);
    if (consumer) {
      this.#consumer = (
        await this.children.spawnInOwnGroup(consumer, 'helper', [piped.reader, out.writer, out.writer])
      ).exited;
    }
    closeDescriptor(piped.reader);
    if (reads) this.#closeInput('the command feeds it with < or |');
    else if (stdinText !== undefined) this.#closeInput('it ended after the text given as stdin at launch');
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
    if (eof) this.#closeInput('eof was sent');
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

  /** Before a kill, whose only trace would be a shell's "Killed". The rest of a pipeline is still read. */
  mute(): void {
    this.drain();
    this.#muted = !this.#consumer;
  }

  /** After the program's end. Returns false if the rest of its pipeline did not finish. */
  async finish(): Promise<boolean> {
    closeDescriptor(this.pipes.piped.writer);
    const finished = !this.#consumer || (await within(this.#consumer, CONSUMER_MS)) !== TIMED_OUT;
    this.drain();
    return finished;
  }

  #closeInput(why: string): void {
    // A pipe cannot be half closed: the reader sees its end only when the descriptor goes.
    if (this.#input.open) {
      const { stream } = this.#input;
      if (stream.writableLength === 0) stream.destroy();
      else stream.write('', () => stream.destroy());
    }
    this.#input = { open: false, why };
  }

  #textFile(text: string): number {
    const file = path.join(this.scratch, 'stdin');
    writeFileSync(file, text);
    return openSync(file, 'r');
  }

  #redirect({ operator, target }: Redirect, cwd: string): void {
    const [, prefix = '', symbol = ''] = /^([\d&]?)(.*)$/.exec(operator) ?? [];
    const copies = symbol.endsWith('&') && /^\d$/.test(target);
    const both = prefix === '&' || (operator === '>&' && !copies);
    const streams = both ? [1, 2] : [prefix ? Number(prefix) : symbol.startsWith('<') ? 0 : 1];
    const named = { '/dev/stdin': 0, '/dev/stdout': 1, '/dev/stderr': 2 }[target];
    const source = copies ? Number(target) : named;
    if (
      streams.some((stream) => stream > 2) ||
      (source ?? 0) > 2 ||
      (symbol.endsWith('&') && target === '-')
    ) {
      throw badInput(
        `${operator}${target} is not supported: only stdin, stdout and stderr can be redirected. Remove it.`,
      );
    }
    const descriptor = source === undefined ? this.#openTarget(symbol, target, cwd) : this.stdio[source];
    for (const stream of streams) this.stdio[stream] = descriptor as Descriptor;
  }

  #openTarget(symbol: string, target: string, cwd: string): number {
    if (symbol === '<<<') return this.#textFile(`${target}\n`);
    try {
      return openSync(path.resolve(cwd, target), symbol.startsWith('<') ? 'r' : symbol === '>>' ? 'a' : 'w');
    } catch (error) {
      throw badInput(`${symbol} ${target} cannot be opened (${messageOf(error)}). Fix the path.`);
    }
  }
}
