import type { Debugger } from 'node:inspector';
import { ignore } from '../../support/async.js';
import type { Scripts } from './script.js';
import type { Spots } from './spots.js';

type Kind = 'statements' | 'handlers';

/**
 * Breakpoints wherever a step may come down after a throw. V8 follows an exception only to its first handler, and
 * loses the step if that is a `finally`, or an async function that turns it into a rejection.
 */
export class Landings {
  /** The step's function is known to have no `await` or `yield`, so once it is off the stack it is over. */
  cannotSuspend = false;
  readonly #owners = new Map<Kind, object>();

  constructor(
    private readonly scripts: Scripts,
    private readonly spots: Spots,
  ) {}

  get waiting(): boolean {
    return this.#owners.size > 0;
  }

  /** At a throw in or beneath the step's frame, which is the first of `frames`. */
  async atThrow(frames: Debugger.CallFrame[]): Promise<void> {
    const [own] = frames;
    const script = own && this.scripts.get(own.location.scriptId);
    if (!own || !script) return;
    await this.#lay('statements', () => script.stopsFrom(own.functionLocation ?? own.location).catch(ignore));
    await this.#lay('handlers', () => this.#handlersAround(frames));
  }

  /** The end of a `finally` may throw its exception again, and V8 does not pause for that. */
  async atStart(frames: Debugger.CallFrame[]): Promise<void> {
    const at = frames[0]?.location;
    const script = at && this.scripts.get(at.scriptId);
    const text = script?.user ? await script.text() : undefined;
    if (!at || !script || !text?.source.includes('finally')) return;
    const offset = text.offset(at);
    const { handlers } = await script.outline();
    if (!handlers.some(({ rethrows, entry, end }) => rethrows && entry <= offset && offset < end)) return;
    await this.#lay('handlers', () => this.#handlersAround(frames));
  }

  /** The thread is back in the step's function, where every statement would pause. The handlers stay. */
  async landed(): Promise<void> {
    await this.#lift('statements');
  }

  async end(): Promise<void> {
    await Promise.all([this.#lift('statements'), this.#lift('handlers')]);
  }

  async #lay(kind: Kind, find: () => Promise<Debugger.Location[] | undefined>): Promise<void> {
    if (this.#owners.has(kind)) return;
    const owner = {};
    this.#owners.set(kind, owner);
    await Promise.all(((await find()) ?? []).map((location) => this.spots.add(owner, location, 'true')));
  }

  async #lift(kind: Kind): Promise<void> {
    const owner = this.#owners.get(kind);
    this.#owners.delete(kind);
    if (owner) await this.spots.remove(owner);
  }

  /** Those in the user's code, up to the first function that keeps an exception from its caller. */
  async #handlersAround(frames: Debugger.CallFrame[]): Promise<Debugger.Location[]> {
    const found = new Map<object, Debugger.Location>();
    for (const [index, { location }] of frames.entries()) {
      const script = this.scripts.get(location.scriptId);
      if (!script?.user && index === 0) break;
      if (!script?.user) continue;
      const [text, { functions, handlers }] = await Promise.all([script.text(), script.outline()]);
      const offset = text.offset(location);
      for (const handler of handlers.filter(({ start, entry }) => start <= offset && offset < entry))
        found.set(handler, { scriptId: script.id, ...text.position(handler.entry) });
      // Inner functions are listed first. The top of a module may await.
      const within = functions.find(({ start, end }) => start <= offset && offset <= end);
      if (!within || within.async || within.generator) break;
      this.cannotSuspend = true;
    }
    return [...found.values()];
  }
}
