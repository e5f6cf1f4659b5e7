import type { Debugger } from 'node:inspector';
import type { ProbeEvent } from '../../protocol/breakpoints.js';
import { messageOf } from '../../protocol/errors.js';
import { ignore } from '../../support/async.js';
import { AgentLink, type Identity } from './agent-link.js';
import { Breakpoints, type BreakpointEvents } from './breakpoints.js';
import type { Cdp } from './cdp.js';
import { Exceptions } from './exceptions.js';
import { Pauses, type Halt } from './pauses.js';
import { Script } from './script.js';
import type { ToLocal } from './source-map.js';
import { Spots } from './spots.js';
import { Stacks, type Paused } from './stacks.js';

export interface ThreadEvents extends BreakpointEvents {
  stopped(halt: Halt): void;
  probes(events: ProbeEvent[]): void;
  compileFailed(words: string): void;
  exiting(code: number): void;
  problem(text: string): void;
}

const ASYNC_DEPTH = 16;

/** One JavaScript thread under the inspector: wires the parts together, and begins and ends their work. */
export class Thread {
  readonly scripts = new Map<string, Script>();
  readonly agent: AgentLink;
  readonly breakpoints: Breakpoints;
  readonly exceptions: Exceptions;
  readonly pauses: Pauses;
  asyncStacks = true;
  readonly #fresh: Script[] = [];
  #sawUserCode = false;
  #exit: { code?: number } | undefined;

  constructor(
    private readonly cdp: Cdp,
    private readonly toLocal: ToLocal,
    private readonly events: ThreadEvents,
  ) {
    const { scripts } = this;
    const agent = (this.agent = new AgentLink(cdp));
    const spots = new Spots(cdp, agent, scripts);
    const breakpoints = (this.breakpoints = new Breakpoints(scripts, spots, agent, events));
    const exceptions = (this.exceptions = new Exceptions(cdp, agent, scripts));
    const stacks = new Stacks(scripts, toLocal);
    this.pauses = new Pauses({ cdp, agent, scripts, spots, breakpoints, exceptions, stacks, events });
  }

  async open(): Promise<Identity> {
    const { cdp } = this;
    cdp.on('Debugger.scriptParsed', (parsed: Debugger.ScriptParsedEventDataType) => this.#onScript(parsed));
    cdp.on('Debugger.paused', (paused: Paused) => this.#onPaused(paused));
    // An exit that the agent did not see must not wait for us either.
    cdp.on('NodeRuntime.waitingForDisconnect', () => cdp.close());
    cdp.post('NodeRuntime.notifyWhenWaitingForDisconnect', { enabled: true });
    const installed = this.agent.install((notice) => {
      if (notice.kind === 'probes') this.events.probes(notice.events);
      else if (notice.kind === 'exit') this.#exit = notice;
      else this.pauses.note(notice);
    });
    const [identity] = await Promise.all([
      installed,
      cdp.request('Debugger.enable', { maxScriptsCacheSize: 0 }),
    ]);
    this.#admitScripts();
    return identity;
  }

  /** Lets a thread that waits for its debugger begin. */
  async run(): Promise<void> {
    await this.breakpoints.updateGate();
    this.#admitScripts();
    await this.breakpoints.settled();
    await this.cdp.request('Runtime.runIfWaitingForDebugger');
  }

  /** Takes everything out of the thread, and leaves it running. */
  async leave(closeInspector = false): Promise<void> {
    this.agent.tell('flush()');
    this.agent.tell(`uninstall(${String(closeInspector)})`);
    await this.cdp.request('Debugger.disable').catch(ignore);
    this.cdp.close();
  }

  #onScript(parsed: Debugger.ScriptParsedEventDataType): void {
    if (!parsed.url) return;
    const script = new Script(parsed, this.cdp, this.toLocal);
    this.scripts.set(script.id, script);
    this.#fresh.push(script);
  }

  /**
   * Only at a pause, or before the thread begins. The gate's own pause is on its way until then, and if it
   * falls inside a request that runs JavaScript, Node's inspector never reads another message.
   */
  #admitScripts(): void {
    const fresh = this.#fresh.splice(0);
    for (const script of fresh) this.breakpoints.add(script);
    if (this.#sawUserCode || !fresh.some((script) => script.user)) return;
    // Both slow a program down, so they wait until its tools have started.
    this.#sawUserCode = true;
    if (this.asyncStacks) this.cdp.post('Debugger.setAsyncCallStackDepth', { maxDepth: ASYNC_DEPTH });
    this.exceptions.arm();
  }

  #onPaused(paused: Paused): void {
    if (this.#exit) {
      if (this.#exit.code !== undefined) this.events.exiting(this.#exit.code);
      // Node would wait at the exit for the debugger to go, and say so on stderr.
      return void this.leave();
    }
    this.#admitScripts();
    this.pauses.take(paused).catch((error: unknown) => {
      this.events.problem(`a pause could not be read: ${messageOf(error)}`);
      this.cdp.post('Debugger.resume');
    });
  }
}
