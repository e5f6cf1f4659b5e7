// The pseudo-terminal of a launch with `tty`. Node cannot make one, and an addon would need a compiler, so Perl does
// the few system calls that Node lacks.
import { spawnSync } from 'node:child_process';
import { constants, openSync, writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import { waitsForInput } from '../../containment/input-wait.js';
import { isExecutable } from '../../languages/shared/executables.js';
import { platform } from '../../platform/index.js';
import { badInput, messageOf, missingTool, unsupported, wrongState } from '../../protocol/errors.js';
import { ignore, Sequence } from '../../support/async.js';
import type { Children } from './children.js';
import { PERL, toForeground } from './process-group.js';

const { O_RDWR, O_NOCTTY, O_NONBLOCK } = constants;
const PERL_ENV = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
const PERL_MS = 30_000;
const POLL_MS = 20;
const SLOWEST_POLL_MS = 300;
const END_OF_FILE = '\x04';
/** Linux drops the rest of a longer line in silence. */
const MAX_LINE_BYTES = 4095;
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;
/** A longer input is data, and no answers to prompts. */
const MAX_ANSWERS = 100;

/**
 * Given the master as descriptor 3 (Node would make a stdin blocking): TIOCSPTLCK unlocks the slave, and TIOCGPTN numbers it. Without echo, input that comes
 * before a line editor's prompt is not shown twice, nor a password at all.
 */
const UNLOCK = `
  my ($lock, $number) = (pack("i", 0)) x 2;
  open(my $master, "+<&=", 3) or die "open: $!\\n";
  ioctl($master, 0x40045431, $lock) && ioctl($master, 0x80045430, $number) or die "ioctl: $!\\n";
  my $slave = "/dev/pts/" . unpack("i", $number);
  system("stty", "-F", $slave, qw(-echo -onlcr iutf8 rows 40 cols 120)) == 0 or die "stty failed\\n";
  print $slave`;
/** Given the slave as stdin, it ends once nothing is left to read there. */
const UNTIL_READ = `select(undef, undef, undef, ${POLL_MS / 1000}) while select(my $stdin = "\\1", undef, undef, 0) > 0`;

/** Synchronous, since a debugger's program must be in the foreground before the next message lets it run. */
function runPerl(script: string, ...descriptors: number[]): string {
  const { status, stdout, stderr, error } = spawnSync(PERL, ['-e', script], {
    env: PERL_ENV,
    stdio: ['ignore', 'pipe', 'pipe', ...descriptors],
    encoding: 'utf8',
    timeout: PERL_MS,
  });
  if (status !== 0) throw error ?? new Error(stderr.trim());
  return stdout;
}

/**
 * The worker plays the shell's part: it leads the OS session, so the terminal becomes `/dev/tty` for all that it starts,
 * whichever debugger is in between. Both ends stay open until the worker exits, since a hang-up would signal it.
 */
export class Terminal {
  readonly output: ReadStream;
  readonly #typing = new Sequence();
  #unreadBytes = 0;
  #answering = false;

  private constructor(
    readonly master: number,
    readonly slave: number,
    private readonly children: Children,
  ) {
    this.output = new ReadStream(master).on('error', ignore);
  }

  static open(children: Children): Terminal {
    if (!platform.hasProcfs) throw unsupported('tty works only on Linux. Launch without it.');
    if (!isExecutable(PERL)) throw missingTool(`tty needs ${PERL}. Install Perl, or launch without tty.`);
    try {
      const master = openSync('/dev/ptmx', O_RDWR | O_NOCTTY | O_NONBLOCK);
      const slave = openSync(runPerl(UNLOCK, master), O_RDWR);
      // A Ctrl-C must never reach the worker, so a group that ends at once takes the foreground from it.
      runPerl(`setpgrp; ${toForeground('$$')}`);
      return new Terminal(master, slave, children);
    } catch (error) {
      throw unsupported(`No terminal could be opened (${messageOf(error)}). Launch without tty.`);
    }
  }

  /** Only the foreground group may read. One that we start takes its place by itself, but not a debugger's child. */
  giveToGroupOf(pid: number): void {
    runPerl(toForeground(`getpgrp(${pid})`));
  }

  get awaitsInput(): boolean {
    return !this.#answering && this.#isBeingRead();
  }

  /** On a terminal the end of file is a key like any other, so more input may follow it. */
  type(text: string, eof: boolean): void {
    checkLines(text);
    if (this.#unreadBytes > MAX_UNREAD_BYTES) {
      throw wrongState('The program has not read its earlier input. Let it run, then send more.');
    }
    // The terminal would read CRLF as two line ends.
    void this.#write(text.replaceAll('\r\n', '\n') + (eof ? endAfter(text) : ''));
  }

  /** Types each line once the program waits for one, since a password prompt discards what was typed ahead. */
  answerWith(text: string): void {
    checkLines(text);
    const answers = [...(text.match(/[^\n]*\n|[^\n]+/g) ?? []).map(asEntered), END_OF_FILE];
    this.#answering = true;
    this.#answer(answers.length > MAX_ANSWERS ? [answers.join('')] : answers).then(() => {
      this.#answering = false;
    }, ignore);
  }

  async #answer(answers: string[]): Promise<void> {
    for (const answer of answers) {
      for (let ms = POLL_MS; !this.#isBeingRead(); ms = Math.min(ms + POLL_MS, SLOWEST_POLL_MS))
        await delay(ms, undefined, { ref: false });
      await this.#write(answer);
      // Until the line is read, the program still looks as if it waited for one.
      const spec = { file: PERL, args: ['-e', UNTIL_READ], cwd: '/', env: PERL_ENV };
      await (
        await this.children.spawn(spec, 'helper', [this.slave, 'ignore', 'ignore'])
      ).exited;
    }
  }

  #isBeingRead(): boolean {
    return waitsForInput(process.pid, `/proc/self/fd/${this.slave}`, '/dev/tty');
  }

  /** Not through a stream: libuv would block the worker on a master whose input queue is full. */
  #write(text: string): Promise<void> {
    let rest = Buffer.from(text);
    this.#unreadBytes += rest.length;
    return this.#typing.run(async () => {
      while (rest.length > 0) {
        const size = writeAvailable(this.master, rest);
        rest = rest.subarray(size);
        this.#unreadBytes -= size;
        if (size === 0) await delay(POLL_MS, undefined, { ref: false });
      }
    });
  }
}

/** A person ends the last answer with Enter too. */
function asEntered(line: string): string {
  return line.replace(/\r?\n?$/, '\n');
}

/** After an unfinished line, the first Ctrl-D only ends that line. */
function endAfter(text: string): string {
  return END_OF_FILE.repeat(text === '' || text.endsWith('\n') ? 1 : 2);
}

function checkLines(text: string): void {
  if (text.split('\n').some((line) => Buffer.byteLength(line) > MAX_LINE_BYTES)) {
    throw badInput(
      `A terminal takes lines of at most ${MAX_LINE_BYTES} bytes. Shorten the line, or feed the program with < FILE.`,
    );
  }
}

function writeAvailable(descriptor: number, bytes: Buffer): number {
  try {
    return writeSync(descriptor, bytes);
  } catch {
    // EAGAIN: the input queue is full.
    return 0;
  }
}
