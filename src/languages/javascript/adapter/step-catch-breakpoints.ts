import type { Debugger } from 'node:inspector';
import { ignore } from '../../../support/async.js';
import type { Script, Scripts } from './script.js';
import type { SharedBreakpoints } from './shared-breakpoints.js';

const FEW_THROWS = 10;

type Kind = 'statements' | 'handlers';

async function stopsIn(frame: Debugger.CallFrame, script: Script): Promise<Debugger.Location[]> {
  const start = frame.functionLocation ?? frame.location;
  const text = await script.text();
  // At the very top of a script, V8 would take a function that is declared there for the one meant.
  const first = text.offset(start) <= 0 ? (await script.outline()).statements[0] : undefined;
  return script.stopsFrom(first === undefined ? start : text.position(first));
}

/**
 * Temporary breakpoints wherever a step may go on after a throw. V8 follows an exception only to its first handler, and
 * loses the step if that is a `finally`, or an async function that turns it into a rejection.
 */
export class StepCatchBreakpoints {
  /** The step's function is known to have no `await` or `yield`, so once it is off the stack it is over. */
  cannotSuspend = false;
  #throws = 0;
  readonly #owners = new Map<Kind, object>();

  constructor(
    private readonly scripts: Scripts,
    private readonly shared: SharedBreakpoints,
  ) {}

  get waiting(): boolean {
    return this.#owners.size > 0;
  }

  /** Following each throw to its handler costs a second pause, so after a few these breakpoints alone must do. */
  get suffice(): boolean {
    return this.#throws > FEW_THROWS && this.#owners.has('statements');
  }

  /** At a throw in or beneath the step's frame, which is the first of `frames`. */
  async atThrow(frames: Debugger.CallFrame[]): Promise<void> {
    const [own] = frames;
    const script = own && this.scripts.get(own.location.scriptId);
    if (!own || !script) return;
    this.#throws++;
    await this.#add('statements', () => stopsIn(own, script).catch(ignore));
    await this.#add('handlers', () => this.#handlersAround(frames));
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
    await this.#add('handlers', () => this.#handlersAround(frames));
  }

  /** The thread is back in the step's function, where every statement would pause. The handlers stay. */
  async backInFunction(): Promise<void> {
    await this.#remove('statements');
  }

  async end(): Promise<void> {
    await Promise.all([this.#remove('statements'), this.#remove('handlers')]);
  }

  async #add(kind: Kind, find: () => Promise<Debugger.Location[] | undefined>): Promise<void> {
    if (this.#owners.has(kind)) return;
    const owner = {};
    this.#owners.set(kind, owner);
    await Promise.all(((await find()) ?? []).map((location) => this.shared.add(owner, location, 'true')));
  }

  async #remove(kind: Kind): Promise<void> {
    const owner = this.#owners.get(kind);
    this.#owners.delete(kind);
    if (owner) await this.shared.remove(owner);
  }

  /** Those in the user's code, up to the first function that keeps an exception from its caller. */
  async #handlersAround(frames: Debugger.CallFrame[]): Promise<Debugger.Location[]> {
    const found = new Map<object, Debugger.Location>();
    for (const [index, { location }] of frames.entries()) {
      const script = this.scripts.get(location.scriptId);
      if (!script?.user && index === 0) break;
      if (!script?.user) continue;
      const [text, { handlers }] = await Promise.all([script.text(), script.outline()]);
      const offset = text.offset(location);
      for (const handler of handlers.filter(({ start, entry }) => start <= offset && offset < entry))
        found.set(handler, { scriptId: script.id, ...text.position(handler.entry) });
      // The top of a module may await.
      const within = await script.functionAt(location);
      if (!within || within.async || within.generator) break;
      this.cannotSuspend = true;
    }
    return [...found.values()];
  }
}
