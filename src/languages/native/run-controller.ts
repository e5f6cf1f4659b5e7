// Moves the program, and decides which of the debugger's many stops are stops for the caller.
import type { ExceptionMode } from '../../protocol/breakpoints.js';
import { unsupported } from '../../protocol/errors.js';
import type { Motion } from '../../protocol/messages.js';
import { deferred, ignore, type Deferred } from '../../support/async.js';
import type { AgentStop } from '../agent/protocol.js';
import { expectedPanic } from './expected-panic.js';
import type { NativeFrame } from './frames.js';
import type { StoppedThread } from './protocol.js';
import { HOW_TO_RECORD, type NativeOptions } from './options.js';
import { firstMove, nextMove, type StepPlan, type Move } from './stepping.js';

const PAUSE_RETRY_MS = 250;

export interface RunControllerSetup {
  connection: { request(method: string, args?: object): Promise<unknown> };
  frames(thread: number): Promise<NativeFrame[]>;
  stopped(stop: AgentStop): void;
  note(text: string): void;
  record: NativeOptions['record'];
  stopOnEntry: boolean;
}

interface CurrentMotion {
  motion: Motion;
  thread?: number;
  plan?: StepPlan;
  /** A step over an `.await`. The agent has breakpoints where it may end. */
  awaits?: boolean;
}

export class RunController {
  exceptions: ExceptionMode = 'uncaught';
  /** Those of the current stop, by thread. */
  readonly stoppedThreads = new Map<number, StoppedThread>();
  #current: CurrentMotion = { motion: 'continue' };
  #pauseWanted = false;
  #recording = false;
  #moving = false;
  #pauseRetry: NodeJS.Timeout | undefined;
  /** Once set, the program's next stop is its last. */
  #finalStop: Deferred<void> | undefined;
  /** The user frame of the crash that was last reported, until the program stops anywhere else. */
  #crashedAt: string | undefined;

  constructor(private readonly setup: RunControllerSetup) {}

  async resume(motion: Motion, thread?: number): Promise<void> {
    const backwards = motion === 'step_back' || motion === 'reverse';
    if (backwards && !this.#recording) {
      throw unsupported(`Nothing has been recorded, so the program cannot run backwards. ${HOW_TO_RECORD}`);
    }
    this.#pauseWanted = false;
    this.#current = { motion, thread };
    if (backwards) this.#crashedAt = undefined;
    if (thread === undefined || motion === 'continue' || motion === 'reverse')
      return this.#move({ motion, level: 0 });

    const origin = (await this.setup.frames(thread)).find((frame) => !frame.library);
    if (!origin) return this.#move({ motion, level: 0 });
    if (motion === 'step_back') {
      return this.#move(origin.id > 0 ? { motion: 'back_out', level: origin.id - 1 } : { motion, level: 0 });
    }
    const writtenAt = this.stoppedThreads.get(thread)?.writtenAt;
    if (motion !== 'step_out' && origin.id === 0 && (writtenAt ?? origin.line) !== origin.line) {
      // The stop showed the line that wrote, but the program is on the next one already.
      setImmediate(() => this.#report([{ thread, reason: 'step' }], [{ thread, reason: 'step' }]));
      return;
    }
    this.#current.plan = { step: motion, origin };
    await this.#move(firstMove(motion, origin));
  }

  async pause(): Promise<void> {
    this.#pauseWanted = true;
    await this.#interrupt();
  }

  /** Stops the program for good, and reports no stop. */
  async stopForDetach(): Promise<void> {
    const finalStop = (this.#finalStop ??= deferred());
    if (this.#moving) await Promise.all([this.#interrupt(), finalStop.promise]);
  }

  onExit(): void {
    this.#markStopped();
  }

  async onStopped(stoppedThreads: StoppedThread[]): Promise<void> {
    this.#markStopped();
    if (this.#finalStop) return;
    const stops: AgentStop[] = [];
    for (const stopped of stoppedThreads) {
      if (stopped.entry && this.setup.record === 'main') await this.#startRecording();
      const stop = await this.#toStop(stopped);
      if (stop) stops.push(stop);
    }
    if (stops.length === 0) {
      const { motion, thread = stoppedThreads[0]?.thread ?? 1 } = this.#current;
      const arrived = stoppedThreads.some(
        (stopped) => stopped.reason === 'step' && stopped.thread === thread,
      );
      const move = await this.#remainder(thread, arrived);
      if (move && !this.#pauseWanted) return this.#move(move);
      stops.push({ thread, reason: move || motion === 'continue' ? 'pause' : 'step' });
    }
    if (this.#current.awaits) await this.setup.connection.request('endStep');
    if (this.setup.record) await this.#startRecording();
    this.#report(stoppedThreads, stops);
  }

  /** LLDB 19 can lose the signal while several threads pass breakpoints, so it is sent until the program stops. */
  async #interrupt(): Promise<void> {
    await this.setup.connection.request('pause');
    clearTimeout(this.#pauseRetry);
    if (this.#moving && (this.#pauseWanted || this.#finalStop))
      this.#pauseRetry = setTimeout(() => void this.#interrupt().catch(ignore), PAUSE_RETRY_MS).unref();
  }

  #markStopped(): void {
    clearTimeout(this.#pauseRetry);
    this.#moving = false;
    this.#finalStop?.resolve();
  }

  #report(stoppedThreads: StoppedThread[], stops: AgentStop[]): void {
    this.#pauseWanted = false;
    if (stops.every((stop) => stop.reason !== 'exception')) this.#crashedAt = undefined;
    this.stoppedThreads.clear();
    for (const stopped of stoppedThreads) this.stoppedThreads.set(stopped.thread, stopped);
    for (const stop of stops) {
      this.setup.stopped({ ...stop, returned: this.stoppedThreads.get(stop.thread)?.returned });
    }
  }

  async #toStop(stopped: StoppedThread): Promise<AgentStop | undefined> {
    const { thread, sites, probes, data, exception, test, mayGoOn } = stopped;
    if (exception && (await this.#isNewCrash(stopped)))
      return { thread, reason: 'exception', exception, test, mayGoOn };
    if (sites) return { thread, reason: data ? 'data' : 'breakpoint', sites, probes, data };
    if (stopped.awaited) return { thread, reason: 'step', endsStep: true };
    if (stopped.entry && this.setup.stopOnEntry) return { thread, reason: 'entry' };
    if (stopped.reason === 'suspended') {
      this.setup.note(
        'The program was stopped by a SIGSTOP that Breakwater did not send. Continuing resumes it.',
      );
      return { thread, reason: 'pause' };
    }
    if (stopped.reason !== 'history') return undefined;
    this.setup.note(
      this.#current.motion === 'step_back' || this.#current.motion === 'reverse'
        ? 'This is where the recording begins: the program cannot go further back.'
        : 'This is where the recording ends. From here the program runs for real again.',
    );
    return { thread, reason: 'pause' };
  }

  /** A panic, a throw or a handled fault often ends in a signal, which is the same crash again. */
  async #isNewCrash({ thread, reason, exception }: StoppedThread): Promise<boolean> {
    const frames = await this.setup.frames(thread);
    if (exception?.type === 'panic' && this.exceptions !== 'all' && expectedPanic(frames)?.isMetBy(exception))
      return false;
    const frame = frames.find(({ library }) => !library) ?? frames[0];
    const [before, place] = [this.#crashedAt, `${frame?.address} ${frame?.base}`];
    this.#crashedAt = place;
    return reason !== 'signal' || place !== before;
  }

  async #remainder(thread: number, arrived: boolean): Promise<Move | undefined> {
    const { motion, plan } = this.#current;
    if (!plan) return arrived ? undefined : { motion, level: 0 };
    const move = nextMove(plan, await this.setup.frames(thread), !arrived);
    if (move?.motion === 'continue') this.#current = { motion: 'continue', thread };
    return move;
  }

  async #move(move: Move): Promise<void> {
    if (this.#finalStop) return;
    // A thread that is merely continued may have ended meanwhile.
    const thread = move.motion === 'continue' ? undefined : this.#current.thread;
    this.#moving = true;
    const awaits = await this.setup.connection
      .request('move', { ...move, thread })
      .catch((error: unknown) => {
        this.#markStopped();
        throw error;
      });
    if (awaits) this.#current = { motion: 'continue', thread, awaits: true };
  }

  async #startRecording(): Promise<void> {
    if (this.#recording) return;
    await this.setup.connection.request('record');
    this.#recording = true;
  }
}
