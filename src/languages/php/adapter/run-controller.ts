import { readFileSync } from 'node:fs';
import { unsupported } from '../../../protocol/errors.js';
import { ignore } from '../../../support/async.js';
import type { Breakpoints } from './breakpoints.js';
import type { DbgpConnection, Element } from './connection.js';
import type { Exceptions, Thrown } from './exceptions.js';
import type { Interrupts } from './interrupts.js';
import type { LinePasses } from './line-passes.js';
import { preview } from './notation.js';
import { returnAt, type CallsEnded } from './returns.js';
import { StepPlan, type Command, type Move } from './step-plan.js';
import { readStack, type Location } from './stack.js';

export interface StopEvent {
  reason: 'breakpoint' | 'step' | 'exception' | 'pause' | 'entry';
  hitBreakpointIds?: number[];
  thrown?: Thrown;
  returned?: string;
  /** Of the stack. */
  depth?: number;
  test?: string;
  testOutput?: string;
}

export interface ScriptAccess {
  isLibrary: (file: string) => boolean;
  isHelper: (file: string) => boolean;
  interrupts: Interrupts;
  passes: LinePasses;
  callsEnded: (ended: CallsEnded) => void;
}

/** Runs the script from one stop that the client should see to the next. */
export class RunController {
  /** Innermost frames that the client is not shown: a call that has returned, and the helper's own. */
  hidden = 0;
  #running = false;
  #pausing = false;
  #at: { depth: number; top?: Location; statement: boolean } = { depth: 0, statement: true };
  readonly #tasks: (() => Promise<void>)[] = [];

  constructor(
    private readonly dbgp: DbgpConnection,
    private readonly breakpoints: Breakpoints,
    private readonly exceptions: Exceptions,
    private readonly script: ScriptAccess,
  ) {}

  /** Xdebug hears nothing while the script runs, so the script is interrupted for a moment. */
  whenStopped(task: () => Promise<void>): Promise<void> {
    if (!this.#running) return task();
    return new Promise((resolve, reject) => {
      this.#tasks.push(() => task().then(resolve, reject));
      this.script.interrupts.request();
    });
  }

  pause(): void {
    if (!this.#running) return;
    const obstacle = this.script.interrupts.request();
    if (obstacle)
      throw unsupported(`The script cannot be paused: ${obstacle}. Set a breakpoint and restart.`);
    this.#pausing = true;
  }

  /** Resolves with the next stop, or with nothing at the end of the script. */
  async run(move: Move): Promise<StopEvent | undefined> {
    const { depth, top, statement } = this.#at;
    const inLibrary =
      top === undefined || (this.hidden === 0 && statement && this.script.isLibrary(top.file));
    const plan = new StepPlan(
      move,
      depth - this.hidden,
      inLibrary ? this.script.isHelper : this.script.isLibrary,
    );
    this.#running = true;
    try {
      for (let next: Command | StopEvent = plan.first(statement, depth); ;) {
        while (this.#tasks.length > 0) await this.#tasks.shift()?.();
        if (typeof next !== 'string') return { ...next, depth: this.#at.depth };
        if (next === 'run') next = this.script.passes.runCommand(this.#at.depth, this.#at.statement);
        const reply = await this.dbgp.send(next);
        if (reply.attributes.status !== 'break') return undefined;
        next = await this.#decide(reply, plan);
      }
    } finally {
      this.#running = this.#pausing = false;
    }
  }

  async #decide(reply: Element, plan: StepPlan): Promise<Command | StopEvent> {
    const notice = reply.message?.[0];
    const threw = notice?.attributes.exception !== undefined;
    const thrown = threw ? await this.exceptions.stopFor(notice) : undefined;
    const hit = reply.breakpoint?.[0];
    const returns = hit?.attributes.type === 'return';
    const ended = threw
      ? await this.exceptions.endedBy(notice)
      : returns && (await returnAt(reply, this.dbgp));
    if (ended) this.script.callsEnded(ended);
    const midStatement = threw || returns || (await this.script.interrupts.handles(hit));
    const following = this.script.passes.unfinished;
    if (midStatement && !thrown && !plan.stepping && !this.#pausing && !following) return 'run';
    const returned = reply.return_value?.[0]?.property?.[0];
    const top = await this.#locate(!midStatement && !returned);
    if (!top) return 'run';
    const inHelper = this.script.isHelper(top.file) && !returned;
    this.hidden = returned || inHelper ? 1 : 0;
    if (thrown) return { reason: 'exception', thrown };

    const { statement } = this.#at;
    const onLine = this.breakpoints.idsAt(top);
    const counted = onLine.length > 0 || !this.script.isLibrary(top.file);
    const newLine = statement && this.script.passes.begins(top, this.#at.depth, counted);
    const ids = [...this.breakpoints.idsOfCall(hit, top), ...(newLine ? onLine : [])];
    if (ids.length > 0) return { reason: 'breakpoint', hitBreakpointIds: ids };
    // Inside the signal handler, PHP could not be interrupted again.
    const inHandler = inHelper && !top.file.endsWith('waits.php');
    if (this.#pausing) return statement && !inHandler ? { reason: 'pause' } : 'step_into';
    if (!plan.stepping) {
      const unexplained = statement && !hit && !inHelper && !following;
      return unexplained && asksToBreak(top) ? { reason: 'pause' } : 'run';
    }

    const depth = this.#at.depth - (returned ? 1 : 0);
    if (returned && plan.leaves(depth) && !this.script.isLibrary(top.file)) {
      return { reason: 'step', returned: preview(returned) };
    }
    const command = plan.from({ top, depth, statement: newLine && !inHelper });
    if (command === undefined) return { reason: 'step' };
    // At a return, the finished call is still the one that a step out would leave.
    return returned ? 'step_into' : command;
  }

  async #locate(statement: boolean): Promise<Location | undefined> {
    const [size, frames] = await Promise.all([
      this.dbgp.send('stack_depth'),
      readStack(this.dbgp, 0).catch(ignore),
    ]);
    this.#at = { depth: Number(size.attributes.depth), top: frames?.[0], statement };
    return this.#at.top;
  }
}

/** Tells the program's own `xdebug_break()` from the remains of a step that a breakpoint cut short. */
function asksToBreak({ file }: Location): boolean {
  try {
    return readFileSync(file, 'utf8').includes('xdebug_break');
  } catch {
    return false;
  }
}
