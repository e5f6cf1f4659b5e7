import { ignore } from '../../../support/async.js';
import type { DriverFrame, DriverStack, DriverThread } from '../../driver.js';
import type { Host } from '../../language.js';
import { childrenOf } from '../values/format.js';
import { CURRENT, CURRENT_SCOPE, ONE_LINE, type Goroutine, type StackFrame, type State } from './api.js';
import type { DelveClient } from './client.js';
import type { Sources } from './sources.js';
import { SEARCH_DEPTH } from './step.js';

const MAX_GOROUTINES = 2000;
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

  async list(): Promise<DriverThread[]> {
    this.#waitReasons ??= this.#readWaitReasons();
    const [goroutines, reasons] = await Promise.all([this.#all(), this.#waitReasons]);
    if (goroutines.length === 0) return [{ id: CURRENT, name: 'runtime' }];
    return goroutines.map(({ id, status, waitReason }) => {
      const reason = status === WAITING ? reasons[waitReason] : undefined;
      return { id, name: `goroutine ${id}${reason ? ` [${reason}]` : ''}` };
    });
  }

  async sample(): Promise<(DriverThread & { frames: DriverFrame[] })[]> {
    return Promise.all(
      (await this.list()).map(async (thread) => {
        const stack = (await this.client.stack(thread.id, SAMPLED_FRAMES).catch(ignore)) ?? [];
        return {
          ...thread,
          frames: stack.map((frame, index) => this.sources.toFrame(frame, thread.id, index)),
        };
      }),
    );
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
  async mostTelling({ currentThread, Threads }: State): Promise<number> {
    const running = [currentThread, ...(Threads ?? [])].flatMap((thread) => thread?.goroutineID || []);
    const listed = (await this.#all()).map(({ id }) => id);
    for (const id of [...new Set([...running, ...listed])].slice(0, MAX_SEARCHED)) {
      if (await this.userFrame(id).catch(ignore)) return id;
    }
    return listed[0] ?? CURRENT;
  }

  async #all(): Promise<Goroutine[]> {
    const params = { Start: 0, Count: MAX_GOROUTINES, Filters: [NOT_THE_RUNTIMES] };
    const { Goroutines, Nextg } = await this.client.request('ListGoroutines', params);
    if (Nextg > 0) this.host.note(`Only the first ${MAX_GOROUTINES} goroutines were read.`);
    // With cgo, one is kept ready for calls from C, and has run nothing.
    return (Goroutines ?? [])
      .filter(({ userCurrentLoc }) => userCurrentLoc.function?.name !== 'runtime.goexit')
      .sort((a, b) => a.id - b.id);
  }

  /** Their numbers change between Go releases, so the program's own table is read. */
  async #readWaitReasons(): Promise<string[]> {
    const table = await this.client
      .evaluate('runtime.waitReasonStrings', CURRENT_SCOPE, { ...ONE_LINE, MaxArrayValues: 256 })
      .catch(ignore);
    return table ? childrenOf(table).map(({ value }) => value) : [];
  }
}
