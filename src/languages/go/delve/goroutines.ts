import { ignore } from '../../../support/async.js';
import type { DriverStack, DriverThread, SampledThread } from '../../driver.js';
import type { Host } from '../../language.js';
import { childrenOf } from '../values/parts.js';
import { CURRENT, CURRENT_SCOPE, ONE_LINE, type Goroutine, type StackFrame, type State } from './api.js';
import type { DelveClient } from './client.js';
import type { Sources } from './sources.js';
import { SEARCH_DEPTH } from './goroutine-step.js';

const MAX_LISTED = 200;
const MAX_SAMPLED = 2000;
const SAMPLED_FRAMES = 40;
/** How many goroutines are searched for one in the user's code. */
const MAX_SEARCHED = 20;
/** A stack overflow has millions of frames. */
const MAX_COUNTED_FRAMES = 2000;
const NOT_THE_RUNTIMES = { Kind: 7 };
const WAITING = 4;

/** The program's goroutines and their stacks. What is read is kept until the program moves. */
export class Goroutines {
  readonly #tops = new Map<number, Promise<StackFrame[]>>();
  #waitReasons: Promise<string[]> | undefined;

  constructor(
    private readonly client: DelveClient,
    private readonly sources: Sources,
    private readonly host: Host,
  ) {}

  forget(): void {
    this.#tops.clear();
  }

  /** Asked at every stop, so it names only the first few and those whose stacks were read. */
  async list(): Promise<DriverThread[]> {
    const named = await this.#named((await this.#first(MAX_LISTED)).goroutines);
    const others = [...this.#tops.keys()].filter((id) => !named.some((thread) => thread.id === id));
    return [...named, ...others.map((id) => ({ id, name: id === CURRENT ? 'runtime' : `goroutine ${id}` }))];
  }

  async sample(): Promise<SampledThread[]> {
    const { goroutines, more } = await this.#first(MAX_SAMPLED);
    const crowded = goroutines.length > MAX_LISTED;
    if (crowded) {
      const count = more
        ? `Only the first ${goroutines.length} goroutines were read`
        : `There are ${goroutines.length} goroutines`;
      this.host.note(`${count}. Those that began and wait at the same lines are shown with one's stack.`, {
        again: true,
      });
    }
    const stacks = new Map<string, Promise<StackFrame[]>>();
    const stackOf = ({ id, userCurrentLoc, goStatementLoc }: Goroutine): Promise<StackFrame[]> => {
      const key = crowded ? `${goStatementLoc.pc} ${userCurrentLoc.pc}` : String(id);
      const stack = stacks.get(key) ?? this.client.stack(id, SAMPLED_FRAMES).catch(() => []);
      stacks.set(key, stack);
      return stack;
    };
    const [named, all] = await Promise.all([this.#named(goroutines), Promise.all(goroutines.map(stackOf))]);
    return named.map((thread, at) => ({
      ...thread,
      frames: (all[at] ?? []).map((frame, index) => this.sources.toFrame(frame, thread.id, index)),
    }));
  }

  /** The innermost frames. */
  top(goroutine: number): Promise<StackFrame[]> {
    const frames = this.#tops.get(goroutine) ?? this.client.stack(goroutine, SEARCH_DEPTH);
    this.#tops.set(goroutine, frames);
    return frames;
  }

  async stack(goroutine: number, start: number, count: number): Promise<DriverStack> {
    let all = await this.top(goroutine);
    if (all.length >= SEARCH_DEPTH && start + count >= SEARCH_DEPTH) {
      all = await this.client.stack(goroutine, Math.max(start + count + 1, MAX_COUNTED_FRAMES));
    }
    const page = all.slice(start, start + count);
    return {
      frames: page.map((frame, index) => this.sources.toFrame(frame, goroutine, start + index)),
      depth: all.length,
    };
  }

  async userFrame(goroutine: number): Promise<StackFrame | undefined> {
    return (await this.top(goroutine)).find(({ file }) => !this.sources.isLibrary(file));
  }

  /** For a stop that is no goroutine's own: one in the user's code, running if possible. */
  async mostRelevant({ currentThread, Threads }: State): Promise<number> {
    const running = [currentThread, ...(Threads ?? [])].flatMap((thread) => thread?.goroutineID || []);
    const listed = (await this.#first(MAX_LISTED)).goroutines.map(({ id }) => id);
    for (const id of [...new Set([...running, ...listed])].slice(0, MAX_SEARCHED)) {
      if (await this.userFrame(id).catch(ignore)) return id;
    }
    return listed[0] ?? CURRENT;
  }

  async #first(count: number): Promise<{ goroutines: Goroutine[]; more: boolean }> {
    const params = { Start: 0, Count: count, Filters: [NOT_THE_RUNTIMES] };
    const { Goroutines, Nextg } = await this.client.request('ListGoroutines', params);
    // With cgo, one is kept ready for calls from C, and has run nothing.
    const started = (Goroutines ?? []).filter(
      (each) => each.userCurrentLoc.function?.name !== 'runtime.goexit',
    );
    return { goroutines: started.sort((a, b) => a.id - b.id), more: Nextg > 0 };
  }

  async #named(goroutines: Goroutine[]): Promise<DriverThread[]> {
    const anyWaits = goroutines.some(({ status }) => status === WAITING);
    const reasons = anyWaits ? await (this.#waitReasons ??= this.#readWaitReasons()) : [];
    return goroutines.map(({ id, status, waitReason }) => {
      const reason = status === WAITING ? reasons[waitReason] : undefined;
      return { id, name: `goroutine ${id}${reason ? ` [${reason}]` : ''}` };
    });
  }

  /** Their numbers change between Go releases, so the program's own table is read. */
  async #readWaitReasons(): Promise<string[]> {
    const table = await this.client
      .evaluate('runtime.waitReasonStrings', CURRENT_SCOPE, { ...ONE_LINE, MaxArrayValues: 256 })
      .catch(ignore);
    return table ? childrenOf(table).map(({ value }) => value) : [];
  }
}
