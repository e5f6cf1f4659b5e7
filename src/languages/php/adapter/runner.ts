import { readFileSync } from 'node:fs';
import { unsupported } from '../../../protocol/errors.js';
import { ignore } from '../../../support/async.js';
import type { Breakpoints } from './breakpoints.js';
import type { DbgpConnection, Element } from './connection.js';
import type { Exceptions, Thrown } from './exceptions.js';
import { preview } from './notation.js';
import { Route, type Command, type Move } from './route.js';
import { readStack, type Location } from './stack.js';

export interface Halt {
  reason: 'breakpoint' | 'step' | 'exception' | 'pause' | 'entry';
  hitBreakpointIds?: number[];
  thrown?: Thrown;
  returned?: string;
}

export interface Surroundings {
  isLibrary: (file: string) => boolean;
  isHelper: (file: string) => boolean;
  /** Makes the running script break, and says whether it could ask. */
  interrupt: () => boolean;
}

/** Runs the script from one stop that the client should see to the next. */
export class Runner {
  /** Innermost frames that the client is not shown: a call that has returned, and the helper's own. */
  hidden = 0;
  #running = false;
  #pausing = false;
  #at: { depth: number; top?: Location; statement: boolean } = { depth: 0, statement: true };
  readonly #chores: (() => Promise<void>)[] = [];

  constructor(
    private readonly dbgp: DbgpConnection,
    private readonly breakpoints: Breakpoints,
    private readonly exceptions: Exceptions,
    private readonly around: Surroundings,
  ) {}

  /** Xdebug hears nothing while the script runs, so the script is interrupted for a moment. */
  whenStopped(chore: () => Promise<void>): Promise<void> {
    if (!this.#running) return chore();
    return new Promise((resolve, reject) => {
      this.#chores.push(() => chore().then(resolve, reject));
      this.around.interrupt();
    });
  }

  pause(): void {
    if (!this.#running) return;
    if (!this.around.interrupt()) {
      throw unsupported(
        'A running script can be paused only with the pcntl extension, which this PHP lacks. Set a breakpoint and restart.',
      );
    }
    this.#pausing = true;
  }

  /** Resolves with the next stop, or with nothing at the end of the script. */
  async run(move: Move): Promise<Halt | undefined> {
    const { depth, top, statement } = this.#at;
    const inLibrary =
      top === undefined || (this.hidden === 0 && statement && this.around.isLibrary(top.file));
    const route = new Route(
      move,
      depth - this.hidden,
      inLibrary ? this.around.isHelper : this.around.isLibrary,
    );
    this.#running = true;
    try {
      for (let next: Command | Halt = route.first(statement, depth); ;) {
        while (this.#chores.length > 0) await this.#chores.shift()?.();
        if (typeof next !== 'string') return next;
        const reply = await this.dbgp.send(next);
        if (reply.attributes.status !== 'break') return undefined;
        next = await this.#decide(reply, route);
      }
    } finally {
      this.#running = this.#pausing = false;
    }
  }

  async #decide(reply: Element, route: Route): Promise<Command | Halt> {
    const notice = reply.message?.[0];
    const threw = notice?.attributes.exception !== undefined;
    const thrown = threw ? await this.exceptions.judge(notice) : undefined;
    if (threw && !thrown && !route.stepping && !this.#pausing) return 'run';
    const hit = reply.breakpoint?.[0];
    const returned = reply.return_value?.[0]?.property?.[0];
    const top = await this.#locate(!threw && !returned);
    if (!top) return 'run';
    const inHelper = this.around.isHelper(top.file) && !returned;
    this.hidden = returned || inHelper ? 1 : 0;
    if (thrown) return { reason: 'exception', thrown };

    const { statement } = this.#at;
    const ids = new Set(
      [this.breakpoints.idOf(hit) ?? [], statement ? this.breakpoints.idsAt(top) : []].flat(),
    );
    if (ids.size > 0) return { reason: 'breakpoint', hitBreakpointIds: [...ids] };
    // Inside the signal handler, PHP could not be interrupted again.
    const inHandler = inHelper && !top.file.endsWith('waits.php');
    if (this.#pausing) return statement && !inHandler ? { reason: 'pause' } : 'step_into';
    if (!route.stepping)
      return statement && !hit && asksToBreak(top) && !inHelper ? { reason: 'pause' } : 'run';

    const depth = this.#at.depth - (returned ? 1 : 0);
    if (returned && route.leaves(depth) && !this.around.isLibrary(top.file)) {
      return { reason: 'step', returned: preview(returned) };
    }
    const command = route.from({ top, depth, statement: statement && !inHelper });
    // At a return, the finished call is still the one that a step out would leave.
    return command === undefined ? { reason: 'step' } : returned ? 'step_into' : command;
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
