// Moves the program, and decides which of the debugger's many stops are stops for the caller.
import type { ExceptionMode } from '../../protocol/breakpoints.js';
import { unsupported } from '../../protocol/errors.js';
import type { Motion } from '../../protocol/messages.js';
import { deferred, ignore, type Deferred } from '../../support/async.js';
import type { DriverStop } from '../driver.js';
import { expectsPanic } from './expected-panic.js';
import type { NativeFrame } from './frames.js';
import type { Halt, Link } from './link.js';
import { HOW_TO_RECORD, type NativeOptions } from './options.js';
import { firstMove, nextMove, type Journey, type Move } from './stepping.js';

const AGAIN_MS = 250;

export interface PilotSetup {
  link: Pick<Link, 'request'>;
  frames(thread: number): Promise<NativeFrame[]>;
  stopped(stop: DriverStop): void;
  note(text: string): void;
  record: NativeOptions['record'];
  stopOnEntry: boolean;
}

interface Course {
  motion: Motion;
  thread?: number;
  journey?: Journey;
}

export class Pilot {
  exceptions: ExceptionMode = 'uncaught';
  /** Those of the current stop, by thread. */
  readonly halts = new Map<number, Halt>();
  #course: Course = { motion: 'continue' };
  #pauseWanted = false;
  #recording = false;
  #moving = false;
  #again: NodeJS.Timeout | undefined;
  /** Once set, the program's next halt is its last. */
  #rest: Deferred<void> | undefined;
  /** The user frame of the crash that was last reported, until the program stops anywhere else. */
  #crashedAt: string | undefined;

  constructor(private readonly setup: PilotSetup) {}

  async resume(motion: Motion, thread?: number): Promise<void> {
    const backwards = motion === 'step_back' || motion === 'reverse';
    if (backwards && !this.#recording) {
      throw unsupported(`Nothing has been recorded, so the program cannot run backwards. ${HOW_TO_RECORD}`);
    }
    this.#pauseWanted = false;
    this.#course = { motion, thread };
    if (backwards) this.#crashedAt = undefined;
    if (thread === undefined || motion === 'continue' || motion === 'reverse')
      return this.#move({ motion, level: 0 });

    const origin = (await this.setup.frames(thread)).find((frame) => !frame.library);
    if (!origin) return this.#move({ motion, level: 0 });
    if (motion === 'step_back') {
      return this.#move(origin.id > 0 ? { motion: 'back_out', level: origin.id - 1 } : { motion, level: 0 });
    }
    const writtenAt = this.halts.get(thread)?.writtenAt;
    if (motion !== 'step_out' && origin.id === 0 && (writtenAt ?? origin.line) !== origin.line) {
      // The stop showed the line that wrote, but the program is on the next one already.
      setImmediate(() => this.#report([{ thread, reason: 'step' }], [{ thread, reason: 'step' }]));
      return;
    }
    this.#course.journey = { step: motion, origin };
    await this.#move(firstMove(motion, origin));
  }

  async pause(): Promise<void> {
    this.#pauseWanted = true;
    await this.#interrupt();
  }

  /** Stops the program for good, and reports no stop. */
  async bringToRest(): Promise<void> {
    const rest = (this.#rest ??= deferred());
    if (this.#moving) await Promise.all([this.#interrupt(), rest.promise]);
  }

  onExit(): void {
    this.#standStill();
  }

  async onHalts(halts: Halt[]): Promise<void> {
    this.#standStill();
    if (this.#rest) return;
    const stops: DriverStop[] = [];
    for (const halt of halts) {
      if (halt.entry && this.setup.record === 'main') await this.#startRecording();
      const stop = await this.#toStop(halt);
      if (stop) stops.push(stop);
    }
    if (stops.length === 0) {
      const { motion, thread = halts[0]?.thread ?? 1 } = this.#course;
      const arrived = halts.some((halt) => halt.reason === 'step' && halt.thread === thread);
      const move = await this.#remainder(thread, arrived);
      if (move && !this.#pauseWanted) return this.#move(move);
      stops.push({ thread, reason: move || motion === 'continue' ? 'pause' : 'step' });
    }
    if (this.setup.record) await this.#startRecording();
    this.#report(halts, stops);
  }

  /** LLDB can lose the signal while several threads pass breakpoints, so it is sent until the program halts. */
  async #interrupt(): Promise<void> {
    await this.setup.link.request('pause');
    clearTimeout(this.#again);
    if (this.#moving && (this.#pauseWanted || this.#rest))
      this.#again = setTimeout(() => void this.#interrupt().catch(ignore), AGAIN_MS).unref();
  }

  #standStill(): void {
    clearTimeout(this.#again);
    this.#moving = false;
    this.#rest?.resolve();
  }

  #report(halts: Halt[], stops: DriverStop[]): void {
    this.#pauseWanted = false;
    if (stops.every((stop) => stop.reason !== 'exception')) this.#crashedAt = undefined;
    this.halts.clear();
    for (const halt of halts) this.halts.set(halt.thread, halt);
    for (const stop of stops) this.setup.stopped(stop);
  }

  async #toStop(halt: Halt): Promise<DriverStop | undefined> {
    const { thread, sites, probes, data } = halt;
    if (halt.exception && (await this.#isNews(halt))) return { thread, reason: 'exception' };
    if (sites) return { thread, reason: data ? 'data' : 'breakpoint', sites, probes, data };
    if (halt.entry && this.setup.stopOnEntry) return { thread, reason: 'entry' };
    if (halt.reason !== 'history') return undefined;
    this.setup.note(
      this.#course.motion === 'step_back' || this.#course.motion === 'reverse'
        ? 'This is where the recording begins: the program cannot go further back.'
        : 'This is where the recording ends. From here the program runs for real again.',
    );
    return { thread, reason: 'pause' };
  }

  /** A panic, a throw or a handled fault often ends in a signal, which is the same crash again. */
  async #isNews({ thread, reason, exception }: Halt): Promise<boolean> {
    const frames = await this.setup.frames(thread);
    if (exception?.type === 'panic' && this.exceptions !== 'all' && expectsPanic(frames)) return false;
    const frame = frames.find(({ library }) => !library) ?? frames[0];
    const [before, place] = [this.#crashedAt, `${frame?.address} ${frame?.base}`];
    this.#crashedAt = place;
    return reason !== 'signal' || place !== before;
  }

  async #remainder(thread: number, arrived: boolean): Promise<Move | undefined> {
    const { motion, journey } = this.#course;
    if (!journey) return arrived ? undefined : { motion, level: 0 };
    const move = nextMove(journey, await this.setup.frames(thread), !arrived);
    if (move?.motion === 'continue') this.#course = { motion: 'continue', thread };
    return move;
  }

  async #move(move: Move): Promise<void> {
    if (this.#rest) return;
    // A thread that is merely continued may have ended meanwhile.
    const thread = move.motion === 'continue' ? undefined : this.#course.thread;
    this.#moving = true;
    await this.setup.link.request('move', { ...move, thread }).catch((error: unknown) => {
      this.#standStill();
      throw error;
    });
  }

  async #startRecording(): Promise<void> {
    if (this.#recording) return;
    await this.setup.link.request('record');
    this.#recording = true;
  }
}
