import { debuggerError, isKind, messageOf, timedOut } from '../../../protocol/errors.js';
import { ignore, Sequence } from '../../../support/async.js';
import { TIMED_OUT, within } from '../../../support/deadline.js';
import type { DriverStop } from '../../driver.js';
import { FIRST_PAGE } from '../values/expand.js';
import { CURRENT, type Command, type State, type Value } from './api.js';
import type { DelveClient } from './client.js';
import type { Step } from './step.js';

export interface RunnerEvents {
  /** Deals with every goroutine at a breakpoint. Returns the stops that they call for. */
  passes(state: State): Promise<DriverStop[]>;
  passesDuringCall(state: State, caller: number): Promise<void>;
  stopped(stops: DriverStop[], state: State): Promise<void>;
  exited(status: number): void;
  failed(error: unknown): void;
  note(text: string): void;
}

/** Moves the program until there is a reason to stay stopped. Most of Delve's stops are none. */
export class Runner {
  #running = false;
  #inFlight = false;
  #halt: Promise<unknown> | undefined;
  /** The last command was interrupted. */
  #halted = false;
  #pauseWanted = false;
  #state: State | undefined;
  readonly #jobs: (() => Promise<unknown>)[] = [];
  readonly #turns = new Sequence();

  constructor(
    private readonly client: DelveClient,
    private readonly events: RunnerEvents,
  ) {}

  start(first: Command, step?: Step): void {
    this.#running = true;
    this.#pauseWanted = false;
    // After any job that began while the program was stopped.
    this.#turns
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
    if (!this.#running) return this.#turns.run(job);
    return new Promise((resolve, reject) => {
      this.#jobs.push(() => job().then(resolve, reject));
      this.#interrupt();
    });
  }

  /** Delve learns of a stopped program's death, and of its cause, only by trying to move it. */
  collectExit(): void {
    if (!this.#running && !this.#inFlight) this.#send({ name: 'continue' }).catch(ignore);
  }

  /** Ends the run without reporting a stop. */
  release(): Promise<void> {
    return this.whileStopped(() => {
      this.#running = false;
      return Promise.resolve();
    });
  }

  /** Runs a call on a stopped goroutine. The others run too meanwhile: Go allows no less. */
  async call(expr: string, goroutine: number, timeoutMs: number): Promise<Value[]> {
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
      await this.events.passesDuringCall(state, goroutine);
      const caller = state.Threads?.find((thread) => thread.CallReturn);
      if (caller) return caller.ReturnValues ?? [];
      command = { name: 'continue' };
    }
  }

  async #run(first: Command, firstStep: Step | undefined): Promise<void> {
    let command: Command | undefined = first;
    let step = firstStep;
    let stops: DriverStop[] = [];
    for (;;) {
      while (this.#jobs.length > 0) await this.#jobs.shift()?.();
      if (!this.#running) return;
      if (this.#pauseWanted && stops.length === 0) stops = [{ thread: CURRENT, reason: 'pause' }];
      if (stops.length > 0 || !command) return this.#stop(stops, step);

      const state = await this.#attempt(command, step);
      const halted = this.#halted;
      if (state?.exited) continue;
      if (!state) {
        command = undefined;
        continue;
      }
      stops = await this.events.passes(state);
      const passing = (state.Threads ?? []).filter((thread) => thread.breakPoint);
      const expected = halted || (state.WatchOutOfScope ?? []).length > 0;
      if (stops.length > 0) continue;
      if (state.NextInProgress)
        command = { name: 'continue', ReturnInfoLoadConfig: command.ReturnInfoLoadConfig };
      else if (!step) command = expected || passing.length > 0 ? { name: 'continue' } : undefined;
      else {
        const { goroutine } = step;
        command = await step.after(state, expected || passing.some((each) => each.goroutineID === goroutine));
        if (command?.name === 'continue') step = undefined;
      }
    }
  }

  /** Undefined if Delve refuses, which leaves the program where it is. */
  async #attempt(command: Command, step: Step | undefined): Promise<State | undefined> {
    try {
      const isSelected = this.#state?.currentGoroutine?.id === step?.goroutine;
      if (!step || isSelected || command.name === 'continue') return await this.#send(command);
      const selecting = this.client.command({ name: 'switchGoroutine', goroutineID: step.goroutine });
      return (await Promise.all([selecting, this.#send(command)]))[1];
    } catch (error) {
      if (!isKind(error, 'debugger')) throw error;
      this.events.note(`Delve could not ${command.name}: ${messageOf(error)}.`);
      return undefined;
    }
  }

  async #stop(stops: DriverStop[], step: Step | undefined): Promise<void> {
    const state = this.#state ?? (await this.client.request('State', { NonBlocking: true })).State;
    const own: DriverStop = step
      ? { thread: step.goroutine, reason: 'step' }
      : { thread: CURRENT, reason: 'pause' };
    this.#running = false;
    await this.#turns.run(async () => {
      while (this.#jobs.length > 0) await this.#jobs.shift()?.();
      if (state.NextInProgress) await this.client.request('CancelNext', {});
    });
    await this.events.stopped(stops.length > 0 ? stops : [own], state);
  }

  async #send(command: Command): Promise<State> {
    this.#inFlight = true;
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
