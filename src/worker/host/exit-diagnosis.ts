import { tmpdir } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isAlive, isDying } from '../../containment/identity.js';
import { BreakwaterError, debuggerError, died, isKind, toWire } from '../../protocol/errors.js';
import { describeExit } from '../../protocol/exit.js';
import { say, toolCall } from '../../protocol/message.js';
import type { Ending } from '../../protocol/messages.js';
import type { Exit } from '../../protocol/results.js';
import { explainWriteFailure } from '../../protocol/write-failure.js';
import { delay, within } from '../../support/deadline.js';
import { Tail } from '../../support/text.js';
import type { Connections } from '../connections.js';

/** How long one sign of an end waits for the others, which say more: they come by separate channels. */
const LAST_EVENTS_MS = 300;
const BETTER_CAUSE_MS = 1500;
/** A debugger whose process has ended still has that one's last rows and counts to send. */
const LAST_COUNTS_MS = 10_000;
const START_AGAIN = say`Use ${toolCall('control', { action: 'restart' })} to start again.`;

/** Works out why a debug session ended, from the exits and closed connections that it sees. */
export class ExitDiagnosis {
  /** Why the program will fail, if its language knows. */
  explanation: BreakwaterError | undefined;
  /** A program has run that was not meant to get a debugger. */
  hasSkippedProgram = false;
  /** Why a process of the language may have run without connecting, as a clause. */
  whyNotConnected: string | undefined;
  readonly #ended = new AbortController();
  readonly #output = { debugger: new Tail(), program: new Tail(1000) };
  /** `own`: we spawned it, so its exit will be seen. */
  #program: { own: boolean; pid?: number } = { own: false };
  readonly #debuggers = new Map<number, Promise<Exit>>();
  /** By the pid of the one process that each serves. */
  readonly #processDebuggers = new Map<number, Promise<Exit>>();
  #debuggerDeath: BreakwaterError | undefined;

  constructor(
    private readonly connections: Connections,
    private readonly onEnd: (ending: Ending) => void,
    private readonly note: (text: string) => void,
  ) {}

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  get ownsProgram(): boolean {
    return this.#program.own;
  }

  /** Aborts `signal`: the debug session is ending, for whatever cause. */
  markEnded(): void {
    this.#ended.abort();
  }

  recordOutput(chunk: Buffer, from: 'debugger' | 'program'): void {
    // Once a debugger is connected, the program's output is its own, and no clue to a failed start.
    if (from === 'debugger' || !this.connections.everOpened) this.#output[from].add(chunk);
  }

  knowProgram(pid: number): void {
    this.#program.pid = pid;
  }

  watchProgram(exited: Promise<Exit>): void {
    this.#program.own = true;
    void exited.then(async (exit) => {
      const finishing = [...this.#processDebuggers].filter(([pid]) => !isAlive(pid));
      await within(Promise.all(finishing.map(([, gone]) => gone)), LAST_COUNTS_MS);
      await within(this.connections.allClosed(), LAST_EVENTS_MS);
      await this.#concludeUnlessOrphaned(exit);
    });
  }

  watchDebugger(pid: number, exited: Promise<Exit>): void {
    this.#debuggers.set(pid, exited);
    void exited.then(async (exit) => {
      this.#debuggers.delete(pid);
      const death = died(say`The debugger died: it ${describeExit(exit)}. ${START_AGAIN}`);
      // A debugger that leaves in good order may only be ahead of its program's exit.
      if (exit.code === 0) await delay(BETTER_CAUSE_MS, this.signal);
      else this.#debuggerDeath = death;
      await within(this.connections.allClosed(), LAST_EVENTS_MS);
      this.#failNow(death);
    });
  }

  watchDebuggerOf(pid: number, exited: Promise<Exit>): void {
    this.#processDebuggers.set(pid, exited);
    void exited.then(() => this.#processDebuggers.delete(pid));
  }

  endRun(): void {
    this.#conclude({});
  }

  programExited(exit: Exit): void {
    if (!this.#program.own) this.#conclude(exit);
  }

  programFoundDead(exit: Exit): void {
    if (!this.#program.own) void this.#concludeUnlessOrphaned(exit);
  }

  /** With no process of ours to watch, the last connection's end is the only sign. */
  async lastConnectionClosed(): Promise<void> {
    if (this.#program.own) return;
    await delay(BETTER_CAUSE_MS, this.signal);
    if (this.connections.size > 0) return;
    const { pid } = this.#program;
    if (pid !== undefined && !isAlive(pid)) await this.#concludeUnlessOrphaned({});
    else this.#failNow(died(say`The connection to the debugger was lost. ${START_AGAIN}`));
  }

  async fail(error: unknown): Promise<void> {
    // A closed connection is a symptom. The exit behind it says more.
    if (isKind(error, 'died')) await delay(BETTER_CAUSE_MS, this.signal);
    // What the debugger wrote to stderr first is in its pipe by now, and one turn of polling reads it.
    else if (isKind(error, 'debugger')) await nextTurn().then(() => nextTurn());
    // The cache explains its own failures, so a full disk here is that of the scratch folder.
    const isFull = (error as NodeJS.ErrnoException | undefined)?.code === 'ENOSPC';
    this.#failNow(isFull ? explainWriteFailure(error, tmpdir(), 'TMPDIR') : error);
  }

  /** A debugger's death may kill its program, and be reported after it: its other threads have yet to end. */
  async #concludeUnlessOrphaned(exit: Exit): Promise<void> {
    const dying = [...this.#debuggers].filter(([pid]) => exit.code !== 0 && isDying(pid));
    await within(Promise.all(dying.map(([, exited]) => exited)), BETTER_CAUSE_MS);
    this.#conclude(exit);
  }

  #conclude(exit: Exit): void {
    const hasStarted = this.connections.everOpened || this.hasSkippedProgram;
    if (this.#debuggerDeath && exit.code !== 0) {
      this.#failNow(this.#debuggerDeath);
    } else if (exit.code !== 0 && this.explanation) {
      this.end({ cause: 'failed', error: toWire(this.explanation), exit });
    } else if (this.whyNotConnected !== undefined && !hasStarted) {
      this.note(`Nothing was debugged: ${this.whyNotConnected}.`);
      this.end({ cause: 'exited', exit });
    } else if (exit.code !== 0 && !hasStarted) {
      const cause = `The command ${describeExit(exit)} before a debugger could connect. Fix what it reports, then restart.`;
      this.end({ cause: 'failed', error: toWire(debuggerError(cause)), exit });
    } else {
      if (!hasStarted)
        this.note('No process of this language connected to the debugger, so nothing was debugged.');
      this.end({ cause: 'exited', exit });
    }
  }

  #failNow(error: unknown): void {
    const { debugger: own, program } = this.#output;
    const words = String(own) || (this.connections.everOpened ? '' : String(program));
    const quoted = isKind(error, 'died', 'debugger') && words && !error.message.includes(words);
    const failure = quoted ? new BreakwaterError(error.kind, say`${error.parts}\nIt wrote: ${words}`) : error;
    this.end({ cause: 'failed', error: toWire(failure) });
  }

  end(ending: Ending): void {
    this.markEnded();
    this.onEnd(ending);
  }
}
