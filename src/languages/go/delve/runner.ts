import { debuggerError, isKind, messageOf, timedOut } from '../../../protocol/errors.js';
import { ignore, Sequence } from '../../../support/async.js';
import { TIMED_OUT, within } from '../../../support/deadline.js';
import type { DriverStop } from '../../driver.js';
import type { CallOptions } from '../values/evaluator.js';
import { FIRST_PAGE } from '../values/expand.js';
import { CURRENT, type Command, type State, type Value } from './api.js';
import type { DelveClient } from './client.js';
import type { GoroutineStep } from './goroutine-step.js';

export interface RunnerEvents {
  /** Deals with every goroutine at a breakpoint. Returns the stops that they call for. */
  passes(state: State): Promise<DriverStop[]>;
  passesDuringCall(state: State, callThread: number | undefined, counts: boolean): Promise<void>;
  /** Whether the next instruction has to be stepped by itself, and looked at by `afterInstruction`. */
  hidesWrite(state: State, last: Command): boolean;
  afterInstruction(state: State): Promise<DriverStop[]>;
  stopped(stops: DriverStop[], state: State): Promise<void>;
  exited(status: number): void;
  failed(error: unknown): void;
  note(text: string): void;
}

/** The reasons to stay stopped; else the next command, if there is any. */
interface CommandResult {
  stops: DriverStop[];
  next?: Command;
  step?: GoroutineStep;
}

const PAUSE: DriverStop = { thread: CURRENT, reason: 'pause' };

/** Moves the program until there is a reason to stay stopped. Most of Delve's stops are none. */
export class Runner {
  #running = false;
  #inFlight = false;
  #halt: Promise<unknown> | undefined;
  /** The last command was interrupted. */
  #halted = false;
  #pauseWanted = false;
  #state: State | undefined;
  #lastCommand: Command = { name: 'halt' };
  readonly #jobs: (() => Promise<unknown>)[] = [];
  readonly #queue = new Sequence();

  constructor(
    private readonly client: DelveClient,
    private readonly events: RunnerEvents,
  ) {}

  start(first: Command, step?: GoroutineStep): void {
    this.#running = true;
    this.#pauseWanted = false;
    // After any job that began while the program was stopped.
    this.#queue
      .run(ignore)
      .then(() => this.#run(first, step))
      .catch((error: unknown) => this.events.failed(error));
  }

  pause(): void {
    if (!this.#running) return;
    this.#pauseWanted = true;
    this.#interrupt();
  }

  /** Delve answers nothing while the program runs, so it is halted for the job, unnoticed by the caller. */
  whileStopped<T>(job: () => Promise<T>): Promise<T> {
    if (!this.#running) return this.#queue.run(job);
    return new Promise((resolve, reject) => {
      this.#jobs.push(() => job().then(resolve, reject));
      this.#interrupt();
    });
  }

  /** Ends the run without reporting a stop. */
  release(): Promise<void> {
    return this.whileStopped(() => {
      this.#running = false;
      return Promise.resolve();
    });
  }

  /** Runs a call on a stopped goroutine. The others run too meanwhile: Go allows no less. */
  async call(expr: string, goroutine: number, { timeoutMs, countsPasses }: CallOptions): Promise<Value[]> {
    // The call gets a goroutine of its own, on this one's thread.
    const thread = this.#state?.Threads?.find(({ goroutineID }) => goroutineID === goroutine)?.id;
    const deadline = Date.now() + timeoutMs;
    let command: Command = { name: 'call', expr, goroutineID: goroutine };
    for (;;) {
      const moving = this.#send({ ...command, ReturnInfoLoadConfig: FIRST_PAGE });
      const state = await within(moving, deadline - Date.now());
      if (state === TIMED_OUT) {
        this.#interrupt();
        await moving;
        throw timedOut(
          'The call did not return in time. It was halted, but its goroutine is still inside it: restart to be rid of it.',
        );
      }
      if (state.exited) throw debuggerError('The program exited during the call.');
      await this.events.passesDuringCall(state, thread, countsPasses);
      const caller = state.Threads?.find(({ CallReturn }) => CallReturn);
      if (caller) return caller.ReturnValues ?? [];
      command = { name: 'continue' };
    }
  }

  async #run(first: Command, step: GoroutineStep | undefined): Promise<void> {
    let result: CommandResult = { next: first, step, stops: [] };
    for (;;) {
      while (this.#jobs.length > 0) await this.#jobs.shift()?.();
      if (!this.#running) return;
      if (result.stops.length > 0) return this.#stop(result.stops);
      if (this.#pauseWanted) return this.#stop([PAUSE]);
      if (!result.next)
        return this.#stop([result.step ? { thread: result.step.goroutine, reason: 'step' } : PAUSE]);
      result = await this.#advance(result.next, result.step);
    }
  }

  /** Sends one command, and works out what follows from the stop that it leads to. */
  async #advance(command: Command, step: GoroutineStep | undefined): Promise<CommandResult> {
    const before = this.#state;
    const isSelected = !step || before?.currentGoroutine?.id === step.goroutine;
    const alone =
      before && !before.NextInProgress && isSelected && this.events.hidesWrite(before, this.#lastCommand);
    const selecting = isSelected || command.name === 'continue' ? undefined : step.goroutine;
    const state = await this.#attempt(alone ? { name: 'stepInstruction' } : command, selecting);
    if (!state || state.exited) return { step, stops: [] };

    const expected = alone === true || this.#halted || (state.WatchOutOfScope ?? []).length > 0;
    const stops = await (alone ? this.events.afterInstruction(state) : this.events.passes(state));
    const passing = (state.Threads ?? []).filter((thread) => thread.breakPoint);
    if (stops.length > 0) return { stops };
    if (state.NextInProgress) return { next: { ...command, name: 'continue' }, step, stops };
    if (!step) return { next: expected || passing.length > 0 ? command : undefined, stops };
    const next = await step.after(
      state,
      expected || passing.some((each) => each.goroutineID === step.goroutine),
    );
    return { next, step: next?.name === 'continue' ? undefined : step, stops };
  }

  /** Undefined if Delve refuses, which leaves the program where it is. */
  async #attempt(command: Command, goroutineID: number | undefined): Promise<State | undefined> {
    try {
      const selecting =
        goroutineID === undefined ? undefined : this.client.command({ name: 'switchGoroutine', goroutineID });
      return (await Promise.all([selecting, this.#send(command)]))[1];
    } catch (error) {
      if (!isKind(error, 'debugger')) throw error;
      this.events.note(`Delve could not ${command.name}: ${messageOf(error)}.`);
      return undefined;
    }
  }

  async #stop(stops: DriverStop[]): Promise<void> {
    this.#running = false;
    const state = await this.#queue.run(async () => {
      if (this.#state?.NextInProgress) {
        await this.client.request('CancelNext', {});
        this.#state.NextInProgress = false;
      }
      return this.#state ?? (await this.client.request('State', { NonBlocking: true })).State;
    });
    await this.events.stopped(stops, state);
  }

  async #send(command: Command): Promise<State> {
    this.#inFlight = true;
    this.#lastCommand = command;
    try {
      this.#state = await this.client.command(command);
    } finally {
      this.#inFlight = false;
      this.#halted = this.#halt !== undefined;
      await this.#halt;
      this.#halt = undefined;
    }
    if (this.#state.exited) {
      this.#running = false;
      this.events.exited(this.#state.exitStatus);
    }
    return this.#state;
  }

  #interrupt(): void {
    if (this.#inFlight) this.#halt ??= this.client.command({ name: 'halt' }).catch(ignore);
  }
}
