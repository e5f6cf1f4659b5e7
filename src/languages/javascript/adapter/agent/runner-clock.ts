const MAX_TIMERS = 200;
const now = Date.now;

/** Keeps the time spent in the debugger from counting against a test. */
export class RunnerClock {
  /** All the time that the thread has been stopped for. */
  stoppedMs = 0;
  #since: number | undefined;
  #timers: NodeJS.Timeout[] = [];

  /** Takes a runner's timeout, and returns false so that the breakpoint that hands it over does not pause. */
  extend(timer: NodeJS.Timeout | undefined): false {
    if (timer?.refresh) this.#timers = [...this.#live().slice(-MAX_TIMERS), timer];
    return false;
  }

  stopped(): void {
    this.#since ??= now();
  }

  resumed(): void {
    if (this.#since === undefined) return;
    this.stoppedMs += now() - this.#since;
    this.#since = undefined;
    for (const timer of this.#live()) timer.refresh();
  }

  /** Refreshing a timer that has fired would run it again. */
  #live(): NodeJS.Timeout[] {
    return this.#timers.filter((timer) => !Reflect.get(timer, '_destroyed'));
  }
}
