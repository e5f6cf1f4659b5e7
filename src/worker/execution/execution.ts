import type { DriverStop } from '../../languages/driver.js';
import { badInput, isKind, messageOf, wrongState } from '../../protocol/errors.js';
import type { ResumeRequest } from '../../protocol/messages.js';
import { ignore, Sequence } from '../../support/async.js';
import type { BreakpointTable } from '../breakpoints/table.js';
import type { Tally } from '../breakpoints/tally.js';
import type { DebuggerConnection, Connections, ThreadRef } from '../connections.js';
import { EvaluationStops } from './evaluation-stops.js';
import { StopQueue } from './stop-queue.js';
import type { StoppedThread } from './stopped-thread.js';
import { isStep, ResumePlan } from './resume-plan.js';
import { findStopCause, type Cause } from './stop-cause.js';
import { ActiveStep } from './active-step.js';

/** Other threads' stops wait this long during a step. Not for ever: the step may be waiting for one of them. */
const STEP_PRIORITY_MS = 2000;

export interface ReportedStop extends Cause {
  stopped: StoppedThread;
  /** A `step_out` ended here. */
  returned?: boolean;
  path?: string;
  note?: string;
}

export interface ExecutionPorts {
  connections: Connections;
  table: BreakpointTable;
  tally: Tally;
  report(reported: ReportedStop): Promise<void>;
  /** The paused program runs again, though no request resumed it. */
  resumedByItself(why: string): void;
  note(text: string, again?: boolean): void;
}

interface Running {
  phase: 'running';
  plan: ResumePlan;
  step?: ActiveStep;
  /** While it is set, only the stepping thread's stops are taken. */
  priorityTimer?: NodeJS.Timeout;
  pausing?: boolean;
}

type RunState = Running | { phase: 'paused'; reported: ReportedStop };

const freeRun = (): Running => ({ phase: 'running', plan: new ResumePlan({ motion: 'continue' }) });

/** Whether the program runs or is paused, and what becomes of each stop: a report, or another motion. */
export class Execution {
  readonly queue = new StopQueue();
  readonly evaluation: EvaluationStops;
  readonly #tasks = new Sequence();
  #state: RunState = freeRun();
  /** The latest stop that was taken from the queue. */
  #taken: StoppedThread | undefined;

  constructor(private readonly ports: ExecutionPorts) {
    this.evaluation = new EvaluationStops(ports);
  }

  get current(): ReportedStop | undefined {
    return this.#state.phase === 'paused' ? this.#state.reported : undefined;
  }

  /** The stop that holds a thread, as seen from that thread. */
  findStopped(ref: ThreadRef): StoppedThread | undefined {
    const candidates = [...(this.current ? [this.current.stopped] : []), ...this.queue.all];
    const own = candidates.find(
      ({ connection, thread }) => connection === ref.connection && thread === ref.thread,
    );
    return own ?? candidates.find((stopped) => stopped.connection === ref.connection)?.sibling(ref.thread);
  }

  isStopped(connection: DebuggerConnection): boolean {
    return (
      this.current?.stopped.connection === connection ||
      this.queue.all.some((stopped) => stopped.connection === connection)
    );
  }

  stopped(connection: DebuggerConnection, stop: DriverStop): void {
    if (this.evaluation.take(connection, stop)) return;
    this.queue.arrive(connection, stop);
    this.#advance();
  }

  /** A pause that found no process to stop, as under a wrapper, takes the next that connects. */
  connectionOpened(connection: DebuggerConnection): void {
    this.exclusively(async () => {
      const state = this.#state;
      if (state.phase === 'running' && state.pausing && this.queue.all.length === 0)
        await this.queue.freeze([connection]);
    }).catch(ignore);
  }

  connectionClosed(connection: DebuggerConnection): void {
    this.queue.forget(connection);
    void this.exclusively(() => {
      const state = this.#state;
      if (
        state.phase === 'running'
          ? state.step?.connection !== connection
          : state.reported.stopped.connection !== connection
      )
        return;
      this.#enter(freeRun());
      if (state.phase === 'paused') this.ports.resumedByItself('The process that was paused has gone.');
    });
  }

  /** The debugger says that one thread runs, or all. Stops that came before that are over. */
  resumed(connection: DebuggerConnection, thread: number | undefined): void {
    if (this.evaluation.isResuming(connection)) return;
    const isOver = (stopped: StoppedThread): boolean =>
      stopped.connection === connection && (thread === undefined || stopped.thread === thread);
    this.queue.drop(isOver);
    const taken = this.#taken;
    void this.exclusively(() => {
      if (!this.current || this.#taken !== taken || !isOver(this.current.stopped)) return;
      this.#enter(freeRun());
      this.ports.resumedByItself('The debugger resumed the program by itself.');
    });
  }

  /** Runs a task while no stop is being handled. */
  exclusively<T>(task: () => Promise<T> | T): Promise<T> {
    return this.#tasks.run(task).finally(() => this.#advance());
  }

  resume(request: ResumeRequest): Promise<void> {
    return this.exclusively(async () => {
      const before = this.#state;
      if (before.phase !== 'paused') {
        if (request.motion !== 'continue') throw wrongState('The program is running. Pause it first.');
        await this.#setRunTo(request.runTo);
        this.#enter({ ...before, plan: new ResumePlan(request), pausing: false });
        return;
      }
      if (request.whileRunning) return;
      const from = this.#threadToResume(before.reported.stopped, request.thread);
      const plan = new ResumePlan(request, (await from.stack()).depth);
      await plan.check(from);
      await this.#setRunTo(request.runTo);
      await this.#move(plan, from).catch(async (error: unknown) => {
        this.#enter(before);
        await this.ports.table.setRunTo(undefined);
        throw error;
      });
      if (!before.reported.stopped.holds(from)) this.queue.putBack(before.reported.stopped);
    });
  }

  pause(thread: number | undefined): Promise<void> {
    return this.exclusively(async () => {
      const state = this.#state;
      if (state.phase === 'paused') return;
      const { connections } = this.ports;
      const target = thread === undefined ? undefined : connections.find(thread);
      await this.queue.freeze(target ? [target.connection] : connections.ready, target?.thread);
      this.#enter({ ...state, pausing: true });
    });
  }

  #enter(state: RunState): void {
    const old = this.#state.phase === 'running' ? this.#state.priorityTimer : undefined;
    if (state.phase === 'paused' || state.priorityTimer !== old) clearTimeout(old);
    this.#state = state;
  }

  #threadToResume(current: StoppedThread, thread: number | undefined): StoppedThread {
    if (thread === undefined) return current;
    const from = this.findStopped(this.ports.connections.find(thread));
    if (from && (current.holds(from) || this.queue.all.some((stopped) => stopped.holds(from)))) return from;
    throw wrongState(`Thread ${thread} is running, so it cannot be stepped. Set a breakpoint in its code.`);
  }

  async #setRunTo(target: ResumeRequest['runTo']): Promise<void> {
    const binding = await this.ports.table.setRunTo(target);
    if (!binding || binding.verified || binding.pending) return;
    await this.ports.table.setRunTo(undefined);
    throw badInput(
      `run_to cannot stop there: ${binding.message ?? 'that line has no code'}. Pick another line.`,
    );
  }

  /** Begins one motion of a plan. */
  async #move(plan: ResumePlan, from: StoppedThread): Promise<void> {
    const { motion } = plan;
    if (!isStep(motion)) {
      this.#enter({ phase: 'running', plan });
      this.queue.drop((stopped) => stopped === from);
      return this.#release(from, motion);
    }
    const priorityTimer = setTimeout(() => {
      if (this.#state.phase === 'running') this.#enter({ ...this.#state, priorityTimer: undefined });
      this.#advance();
    }, STEP_PRIORITY_MS);
    this.#enter({
      phase: 'running',
      plan,
      step: new ActiveStep(motion, from, await from.stack()),
      priorityTimer,
    });
    const overtaken = this.queue.all.filter((stopped) => from.holds(stopped));
    await from.connection.driver.resume(motion, from.thread);
    this.queue.drop((stopped) => overtaken.includes(stopped));
    if (overtaken.some((stopped) => stopped.thread !== from.thread && !stopped.asked)) {
      this.ports.note('Another thread had stopped at the same moment; this step let it run on.');
    }
  }

  /** Resumes, unless the same stop holds another thread whose stop is not handled yet. */
  async #release(stopped: StoppedThread, motion: ResumeRequest['motion']): Promise<void> {
    if (!this.queue.all.some((other) => stopped.holds(other)))
      await stopped.connection.driver.resume(motion, stopped.thread);
  }

  #advance(): void {
    if (this.#state.phase === 'paused' || this.queue.all.length === 0) return;
    void this.#tasks.run(async () => {
      const state = this.#state;
      const stopped = state.phase === 'running' ? await this.#next(state) : undefined;
      if (!stopped || state.phase !== 'running') return;
      this.#taken = stopped;
      try {
        await this.#handle(stopped, state);
      } catch (error) {
        // The thread is still stopped, and silence would leave it so for ever.
        const note = `The program was left paused, because the debugger failed: ${messageOf(error)}`;
        if (!isKind(error, 'died')) await this.#report({ stopped, reason: 'pause', note }).catch(ignore);
      }
      this.#advance();
    });
  }

  async #next({ step, priorityTimer, pausing }: Running): Promise<StoppedThread | undefined> {
    if (!pausing)
      return this.queue.take((stopped) => !step || !priorityTimer || stopped.asked || stopped.holds(step));
    // Of several paused processes, the newest one that is in the user's code is the likeliest to matter.
    for (const stopped of this.queue.all.length > 1 ? this.queue.all.toReversed() : []) {
      const stack = await stopped.stack().catch(ignore);
      if (stack?.frames.some((frame) => !frame.library)) return this.queue.take((other) => other === stopped);
    }
    return this.queue.take(() => true);
  }

  async #handle(stopped: StoppedThread, { plan, step, pausing }: Running): Promise<void> {
    // A step needs the whole stack in any case, so the top frame comes from it.
    if (step ?? stopped.stop.probes) stopped.stack().catch(ignore);
    const cause = await findStopCause(stopped, step, this.ports);
    const { path } = plan;
    if (pausing) return this.#report({ stopped, path, ...(cause ?? { reason: 'pause' }) });
    if (cause?.reason === 'until') return this.#report({ stopped, ...cause });

    const atBreakpoint = cause?.reason === 'breakpoint' || cause?.reason === 'data';
    if (cause && (!atBreakpoint || plan.request.runTo || (await step?.isBeneath(stopped)))) {
      return this.#report({ stopped, path, note: plan.unfinished, ...cause });
    }
    if (!cause && step && stopped.stop.endsStep) return this.#finishMotion(plan, stopped, { reason: 'step' });
    if (!cause) {
      if (!step || !stopped.holds(step)) return this.#release(stopped, step ? 'continue' : plan.motion);
      const onward = await step.nextMotion(stopped);
      if (onward) return stopped.connection.driver.resume(onward, step.thread);
    }
    return this.#finishMotion(
      plan,
      step && !cause ? stopped.sibling(step.thread) : stopped,
      cause ?? { reason: 'step' },
    );
  }

  async #finishMotion(plan: ResumePlan, stopped: StoppedThread, cause: Cause): Promise<void> {
    const result = await plan.arrive(stopped);
    if (!result.done) return this.#move(plan, stopped);
    const outcome = result.reached ? { reason: 'until' as const } : cause;
    return this.#report({
      stopped,
      ...outcome,
      returned: plan.motion === 'step_out',
      path: plan.path,
      note: result.note,
    });
  }

  async #report(reported: ReportedStop): Promise<void> {
    this.#enter({ phase: 'paused', reported });
    await this.ports.table.setRunTo(undefined);
    await this.ports.report(reported);
  }
}
