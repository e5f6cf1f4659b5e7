// Drives the agent in runtime/breakwater_agent, however it got into the program.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Binding, ExceptionMode } from '../../protocol/breakpoints.js';
import { ignore } from '../../support/async.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import { AgentDriver, NO_DEADLINE_MS, type AgentSetup } from '../agent/driver.js';
import type { AgentEvent, AgentFrame } from '../agent/protocol.js';
import type { DriverFrame, DriverThread, FunctionSite, LineSite, Site } from '../driver.js';
import type { SampledThread } from './stack-dump.js';

/** The agent's time to interrupt an evaluation and say so. */
const INTERRUPT_MS = 2500;
/** The agent cannot answer while native code holds the interpreter lock. What can do without it waits this long. */
const BUSY_MS = 3000;
const ANSWERED_LATER = ['setLineSites', 'setFunctionSites', 'setExceptions', 'pending'];

export class PythonDriver extends AgentDriver {
  /** Set for a child process, whose threads are named after it. */
  protected childPid?: number;

  constructor(setup: AgentSetup) {
    super({ ...setup, interruptMs: INTERRUPT_MS });
  }

  override setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    return this.#bindWhenFree(sites, super.setLineSites(file, sites));
  }

  override setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    return this.#bindWhenFree(sites, super.setFunctionSites(sites));
  }

  override async setExceptions(mode: ExceptionMode): Promise<void> {
    await within(super.setExceptions(mode), BUSY_MS);
  }

  override async threads(): Promise<DriverThread[]> {
    return (await super.threads()).map((thread) => this.named(thread));
  }

  protected override async handshake(): Promise<void> {
    await super.handshake({ root: this.paths.toRemote(this.host.root) });
    this.pending = async () => {
      const tasks = await within(this.ask('pending', {}), BUSY_MS);
      return tasks === TIMED_OUT ? [] : tasks;
    };
  }

  protected override async sampleThreads(): Promise<SampledThread[]> {
    return (await super.sampleThreads()).map((thread) => this.named(thread));
  }

  protected override request<Result>(method: string, args: object, timeoutMs?: number): Promise<Result> {
    return super.request(method, args, ANSWERED_LATER.includes(method) ? NO_DEADLINE_MS : timeoutMs);
  }

  protected override onEvent(event: AgentEvent): void {
    // A child that does not compile is its parent's business.
    if (event.event !== 'compileFailed' || this.childPid === undefined) super.onEvent(event);
  }

  protected override toFrame(frame: AgentFrame, thread: number): DriverFrame {
    const local = super.toFrame(frame, thread);
    const { file = '' } = local;
    const elsewhere = frame.id >= 0 && !(path.isAbsolute(file) && existsSync(file));
    return elsewhere ? { ...local, sourceReference: 1 } : local;
  }

  protected named<T extends DriverThread>(thread: T): T {
    return this.childPid === undefined
      ? thread
      : { ...thread, name: `${thread.name} of pid ${this.childPid}` };
  }

  /** A process that is busy in native code reads the request when that ends. */
  async #bindWhenFree(sites: Site[], asked: Promise<Binding[]>): Promise<Binding[]> {
    const answer = await within(asked, BUSY_MS);
    if (answer !== TIMED_OUT) return answer;
    void asked.then(
      (late) => sites.forEach(({ key }, index) => this.events.bound(key, late[index] as Binding)),
      ignore,
    );
    return sites.map(() => ({
      verified: false,
      pending: true,
      message: 'the program is busy in native code',
    }));
  }
}
