import type { DriverStop } from '../../languages/driver.js';
import { badInput, isKind, messageOf, wrongState } from '../../protocol/errors.js';
import type { ResumeRequest } from '../../protocol/messages.js';
import { ignore, Sequence } from '../../support/async.js';
import type { BreakpointTable } from '../breakpoints/table.js';
import type { Tally } from '../breakpoints/tally.js';
import type { Link, Links, ThreadRef } from '../links.js';
import { HaltQueue } from './halt-queue.js';
import type { Halt } from './halt.js';
import { isStep, Journey } from './journey.js';
import { judge, type Cause } from './judge.js';
import { Step } from './step.js';

/** How long a step has the floor before other threads' stops are heard. It may be waiting for one of them. */
const STEP_PATIENCE_MS = 2000;

export interface Arrival extends Cause {
  halt: Halt;
  /** A `step_out` ended here. */
  returned?: boolean;
  path?: string;
  note?: string;
}

export interface ExecutionPorts {
  links: Links;
  table: BreakpointTable;
  tally: Tally;
  report(arrival: Arrival): Promise<void>;
  resumedByItself(): void;
  note(text: string): void;
}

interface Running {
  phase: 'running';
  journey: Journey;
  step?: Step;
  /** While it is set, only the stepping thread's stops are taken. */
  patience?: NodeJS.Timeout;
  pausing?: boolean;
}

type RunState = Running | { phase: 'paused'; arrival: Arrival };

const freeRun = (): Running => ({ phase: 'running', journey: new Journey({ motion: 'continue' }) });

/** Whether the program runs or is paused, and what becomes of each stop: a report, or another motion. */
export class Execution {
  readonly queue = new HaltQueue();
  readonly #turns = new Sequence();
  #state: RunState = freeRun();

  constructor(private readonly ports: ExecutionPorts) {}

  get current(): Arrival | undefined {
    return this.#state.phase === 'paused' ? this.#state.arrival : undefined;
  }

  /** The stop that holds a thread, as seen from that thread. */
  haltOf(ref: ThreadRef): Halt | undefined {
    const halts = [...(this.current ? [this.current.halt] : []), ...this.queue.all];
    const own = halts.find(({ link, thread }) => link === ref.link && thread === ref.thread);
    return own ?? halts.find((halt) => halt.link === ref.link)?.sibling(ref.thread);
  }

  isStopped(link: Link): boolean {
    return this.current?.halt.link === link || this.queue.all.some((halt) => halt.link === link);
  }

  stopped(link: Link, stop: DriverStop): void {
    this.queue.arrive(link, stop);
    this.#advance();
  }

  linkClosed(link: Link): void {
    this.queue.forget(link);
    void this.exclusively(() => {
      const state = this.#state;
      if (state.phase === 'running' ? state.step?.link !== link : state.arrival.halt.link !== link) return;
      this.#enter(freeRun());
      if (state.phase === 'paused') this.ports.resumedByItself();
    });
  }

  /** Runs a task while no stop is being handled. */
  exclusively<T>(task: () => Promise<T> | T): Promise<T> {
    return this.#turns.run(task).finally(() => this.#advance());
  }

  resume(request: ResumeRequest): Promise<void> {
    return this.exclusively(async () => {
      const before = this.#state;
      if (before.phase !== 'paused') {
        if (request.motion !== 'continue') throw wrongState('The program is running. Pause it first.');
        await this.#aimAt(request.runTo);
        this.#enter({ ...before, journey: new Journey(request), pausing: false });
        return;
      }
      if (request.whileRunning) return;
      const from = this.#departure(before.arrival.halt, request.thread);
      const journey = new Journey(request, (await from.stack()).depth);
      await journey.check(from);
      await this.#aimAt(request.runTo);
      await this.#move(journey, from).catch(async (error: unknown) => {
        this.#enter(before);
        await this.ports.table.setRunTo(undefined);
        throw error;
      });
      if (!before.arrival.halt.holds(from)) this.queue.putBack(before.arrival.halt);
    });
  }

  pause(thread: number | undefined): Promise<void> {
    return this.exclusively(async () => {
      const state = this.#state;
      if (state.phase === 'paused') return;
      const { links } = this.ports;
      const target = thread === undefined ? undefined : links.find(thread);
      await this.queue.freeze(target ? [target.link] : links.ready, target?.thread);
      this.#enter({ ...state, pausing: true });
    });
  }

  #enter(state: RunState): void {
    const old = this.#state.phase === 'running' ? this.#state.patience : undefined;
    if (state.phase === 'paused' || state.patience !== old) clearTimeout(old);
    this.#state = state;
  }

  #departure(current: Halt, thread: number | undefined): Halt {
    if (thread === undefined) return current;
    const from = this.haltOf(this.ports.links.find(thread));
    if (from && (current.holds(from) || this.queue.all.some((halt) => halt.holds(from)))) return from;
    throw wrongState(`Thread ${thread} is running, so it cannot be stepped. Set a breakpoint in its code.`);
  }

  async #aimAt(target: ResumeRequest['runTo']): Promise<void> {
    const binding = await this.ports.table.setRunTo(target);
    if (!binding || binding.verified || binding.pending) return;
    await this.ports.table.setRunTo(undefined);
    throw badInput(
      `run_to cannot stop there: ${binding.message ?? 'that line has no code'}. Pick another line.`,
    );
  }

  /** Begins one motion of a journey. */
  async #move(journey: Journey, from: Halt): Promise<void> {
    const { motion } = journey;
    if (!isStep(motion)) {
      this.#enter({ phase: 'running', journey });
      this.queue.drop((halt) => halt === from);
      return this.#letGo(from, motion);
    }
    const patience = setTimeout(() => {
      if (this.#state.phase === 'running') this.#enter({ ...this.#state, patience: undefined });
      this.#advance();
    }, STEP_PATIENCE_MS);
    this.#enter({ phase: 'running', journey, step: new Step(motion, from, await from.stack()), patience });
    const overtaken = this.queue.all.filter((halt) => from.holds(halt));
    await from.link.driver.resume(motion, from.thread);
    this.queue.drop((halt) => overtaken.includes(halt));
    if (overtaken.some((halt) => halt.thread !== from.thread && !halt.asked)) {
      this.ports.note('Another thread had stopped at the same moment; this step let it run on.');
    }
  }

  /** Resumes, unless the same stop holds another thread that has yet to be heard. */
  async #letGo(halt: Halt, motion: ResumeRequest['motion']): Promise<void> {
    if (!this.queue.all.some((other) => halt.holds(other)))
      await halt.link.driver.resume(motion, halt.thread);
  }

  #advance(): void {
    if (this.#state.phase === 'paused' || this.queue.all.length === 0) return;
    void this.#turns.run(async () => {
      const state = this.#state;
      const halt = state.phase === 'running' ? await this.#next(state) : undefined;
      if (!halt || state.phase !== 'running') return;
      try {
        await this.#handle(halt, state);
      } catch (error) {
        // The thread is still stopped, and silence would leave it so for ever.
        const note = `The program was left paused, because the debugger failed: ${messageOf(error)}`;
        if (!isKind(error, 'died')) await this.#report({ halt, reason: 'pause', note }).catch(ignore);
      }
      this.#advance();
    });
  }

  async #next({ step, patience, pausing }: Running): Promise<Halt | undefined> {
    if (!pausing) return this.queue.take((halt) => !step || !patience || halt.asked || halt.holds(step));
    // Of several paused processes, the newest one that is in the user's code is the likeliest to matter.
    for (const halt of this.queue.all.length > 1 ? this.queue.all.toReversed() : []) {
      const stack = await halt.stack().catch(ignore);
      if (stack?.frames.some((frame) => !frame.library)) return this.queue.take((other) => other === halt);
    }
    return this.queue.take(() => true);
  }

  async #handle(halt: Halt, { journey, step, pausing }: Running): Promise<void> {
    // A step needs the whole stack in any case, so the top frame comes from it.
    if (step ?? halt.stop.probes) halt.stack().catch(ignore);
    const cause = await judge(halt, step, this.ports);
    const { path } = journey;
    if (pausing) return this.#report({ halt, path, ...(cause ?? { reason: 'pause' }) });
    if (cause?.reason === 'until') return this.#report({ halt, ...cause });

    const atBreakpoint = cause?.reason === 'breakpoint' || cause?.reason === 'data';
    if (cause && (!atBreakpoint || journey.request.runTo || (await step?.isBeneath(halt)))) {
      return this.#report({ halt, path, note: journey.unfinished, ...cause });
    }
    if (!cause) {
      if (!step || !halt.holds(step)) return this.#letGo(halt, step ? 'continue' : journey.motion);
      const onward = await step.onward(halt);
      if (onward) return halt.link.driver.resume(onward, step.thread);
    }
    return this.#finishLeg(
      journey,
      step && !cause ? halt.sibling(step.thread) : halt,
      cause ?? { reason: 'step' },
    );
  }

  async #finishLeg(journey: Journey, halt: Halt, cause: Cause): Promise<void> {
    const leg = await journey.arrive(halt);
    if (!leg.done) return this.#move(journey, halt);
    const outcome = leg.reached ? { reason: 'until' as const } : cause;
    return this.#report({
      halt,
      ...outcome,
      returned: journey.motion === 'step_out',
      path: journey.path,
      note: leg.note,
    });
  }

  async #report(arrival: Arrival): Promise<void> {
    this.#enter({ phase: 'paused', arrival });
    await this.ports.table.setRunTo(undefined);
    await this.ports.report(arrival);
  }
}
