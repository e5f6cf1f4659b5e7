import type { Runtime } from 'node:inspector';
import type { ExceptionMode } from '../../../protocol/breakpoints.js';
import { ignore } from '../../../support/async.js';
import { scopesOf } from './agent-calls.js';
import type { AgentLink } from './agent-link.js';
import { AGENT_URL, type ScopeLayout } from './agent/contract.js';
import type { Cdp } from './cdp.js';
import { HarmlessThrows } from './harmless-throws.js';
import type { Scripts } from './script.js';
import { rawStack, type Paused } from './stacks.js';

const KEPT_FRAMES = 64;
/** Each throw costs a pause. A program may throw this many at once, and then this many a second. */
const BURST = 400;
const PER_SECOND = 40;
const THROTTLE_MS = 1000;

interface Scopes {
  layouts: ScopeLayout[];
  objects: Runtime.RemoteObject[];
}

/** An object's id names its context. */
function contextOf(object: Runtime.RemoteObject | undefined): string | undefined {
  return object?.objectId?.split('.')[1];
}

export function thrownValue(paused: Paused): Runtime.RemoteObject {
  return paused.data as Runtime.RemoteObject;
}

/**
 * V8 can only guess at a throw whether it will be handled, and takes test runners and module loaders for
 * handlers. So every throw pauses for the agent to keep its variables, and the stop comes when it proves fatal.
 */
export class Exceptions {
  mode: ExceptionMode = 'uncaught';
  readonly #harmless: HarmlessThrows;
  #armed = false;
  #allowance = BURST;
  #countedAt = Date.now();
  #throttled: NodeJS.Timeout | undefined;

  constructor(
    private readonly cdp: Cdp,
    private readonly agent: AgentLink,
    private readonly scripts: Scripts,
  ) {
    this.#harmless = new HarmlessThrows(cdp, scripts);
  }

  /** Until the user's code loads, throws are a runner's, and are ignored. */
  arm(): void {
    this.#armed = true;
    this.apply();
  }

  apply(): void {
    if (this.mode === 'all') this.#harmless.forget();
    const every = this.#armed && (this.mode === 'all' || !this.#throttled);
    this.cdp.post('Debugger.setPauseOnExceptions', { state: every ? 'all' : 'uncaught' });
  }

  /** With `all`: thrown in or beneath the user's code, and not by the module loader as it probes for files. */
  stopsAt({ callFrames }: Paused): boolean {
    if (this.mode !== 'all') return false;
    const urls = callFrames.map(({ location }) => this.scripts.get(location.scriptId));
    const user = urls.findIndex((script) => script?.user);
    return (
      user >= 0 && !urls.slice(0, user).some((script) => script?.url.startsWith('node:internal/modules/'))
    );
  }

  /** Sends all it has to without waiting, so the resume can follow at once. */
  capture(paused: Paused): void {
    this.#throttle();
    const { agent } = this;
    const error = thrownValue(paused);
    const beside = paused.callFrames[0]?.scopeChain.at(-1)?.object;
    // One call can take the objects of only one context. Mostly the error's is the only one.
    const context = contextOf(error) ?? contextOf(beside);
    const groups = this.#scopesByContext(paused);
    const { layouts = [], objects = [] } = groups.get(context) ?? {};
    groups.delete(context);
    const inProject = paused.callFrames.some(({ location }) => this.scripts.get(location.scriptId)?.user);
    const member = `thrown(values, ${agent.literal(rawStack(paused))}, ${agent.literal(layouts)}, ${String(inProject)})`;
    // Time spent in the pause earns no allowance, or a slow machine would never use it up.
    agent.askWith([error, ...objects], beside, member).then(() => (this.#countedAt = Date.now()), ignore);
    for (const other of groups.values()) {
      const keep = `failures.keep(${agent.literal(other.layouts)}, values)`;
      agent.askWith(other.objects, undefined, keep).catch(ignore);
    }
  }

  /** Before the thread goes on, so that the function's next throw takes no pause. */
  async skipIfHarmless(paused: Paused): Promise<void> {
    if (this.mode !== 'all') await this.#harmless.notice(paused.callFrames, thrownValue(paused));
  }

  /** How many of the frames that the agent can count will outlast this throw. */
  async survivors({ callFrames }: Paused): Promise<number> {
    const counted = callFrames.flatMap(({ location }) => {
      const script = this.scripts.get(location.scriptId);
      return script && script.url !== AGENT_URL ? [{ script, location }] : [];
    });
    for (const [index, { script, location }] of counted.entries()) {
      const within = await script.functionAt(location);
      if ((await script.handlersAround(location)).some(({ rethrows }) => !rethrows))
        return counted.length - index;
      if (within?.async) return counted.length - index - 1;
    }
    return 0;
  }

  /** The scopes of the project's frames, and of the innermost few in packages. */
  #scopesByContext({ callFrames }: Paused): Map<string | undefined, Scopes> {
    const kept = [...callFrames.entries()].filter(([index, { location }]) => {
      const script = this.scripts.get(location.scriptId);
      return script?.user || (index < 3 && script?.file !== undefined);
    });
    const groups = new Map<string | undefined, Scopes>();
    for (const [index, frame] of kept.slice(0, KEPT_FRAMES)) {
      const context = contextOf(frame.scopeChain[0]?.object);
      const group = groups.get(context) ?? { layouts: [], objects: [] };
      groups.set(context, group);
      const { layout, objects } = scopesOf(frame, index);
      group.layouts.push(layout);
      group.objects.push(...objects);
    }
    return groups;
  }

  /** A program that throws often would be very slow, so for a while only throws that V8 expects to go uncaught pause. */
  #throttle(): void {
    const now = Date.now();
    this.#allowance = Math.min(this.#allowance + ((now - this.#countedAt) / 1000) * PER_SECOND, BURST) - 1;
    this.#countedAt = now;
    if (this.#allowance > 0 || this.#throttled) return;
    this.#allowance = 0;
    this.#throttled = setTimeout(() => {
      this.#throttled = undefined;
      this.apply();
    }, THROTTLE_MS).unref();
    this.apply();
  }
}
