// Speaks to the agent in runtime/breakwater_agent, however it got into the program.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Binding, ExceptionMode, ProbeEvent } from '../../protocol/breakpoints.js';
import { buildFailed, timedOut, unsupported } from '../../protocol/errors.js';
import type { Motion } from '../../protocol/messages.js';
import type { Evaluation, ExceptionInfo, Variable } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import type {
  DriverFrame,
  DriverStack,
  DriverStop,
  DriverThread,
  EvaluateOptions,
  FunctionSite,
  LineSite,
  ProbeRunner,
  Site,
} from '../driver.js';
import { DapDriver } from '../shared/dap-driver.js';
import { PathMap } from '../shared/path-map.js';
import { FROZEN, LATE, type AgentFrame } from './agent-replies.js';
import type { SampledThread } from './stack-dump.js';
import { describeTasks, type Task } from './tasks.js';

const TEST_TIMEOUT_MS = 10_000;
/** The agent's time to interrupt an evaluation and say so. */
const INTERRUPT_MS = 2500;
/** The agent cannot answer while native code holds the interpreter lock. What can do without it waits this long. */
const BUSY_MS = 3000;
const FOREVER_MS = 2 ** 31;

export class AgentDriver extends DapDriver {
  override readonly reportsLoads = true;
  protected paths = new PathMap();
  /** Set for a child process, whose threads are named after it. */
  protected childPid?: number;
  #frozen = false;

  override runnerOf(): ProbeRunner {
    return 'driver';
  }

  override setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    return this.#bind('lines', sites, { file: this.paths.toRemote(file) });
  }

  override setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    const remote = sites.map(({ place, ...site }) => ({
      ...site,
      place: { ...place, file: place.file && this.paths.toRemote(place.file) },
    }));
    return this.#bind('functions', remote);
  }

  override async setExceptions(mode: ExceptionMode): Promise<void> {
    await within(this.ask('exceptions', { mode }, FOREVER_MS), BUSY_MS);
  }

  override async resume(motion: Motion, thread: number): Promise<void> {
    if (motion === 'step_back' || motion === 'reverse') return super.resume(motion, thread);
    await this.ask('resume', { motion, thread });
  }

  override async pause(thread?: number): Promise<void> {
    await this.ask('pause', { thread });
  }

  override async threads(): Promise<DriverThread[]> {
    return (await this.ask<{ threads: DriverThread[] }>('threads')).threads.map((thread) =>
      this.named(thread),
    );
  }

  override async stack(thread: number, start: number, count: number): Promise<DriverStack> {
    const { frames, depth } = await this.ask<{ frames: AgentFrame[]; depth: number }>('stack', {
      thread,
      start,
      count,
    });
    return { frames: this.#frames(frames, thread), depth };
  }

  async sample(): Promise<SampledThread[]> {
    const { threads } = await this.ask<{ threads: (DriverThread & { frames: AgentFrame[] })[] }>('sample');
    return threads.map((thread) => ({
      ...this.named(thread),
      frames: this.#frames(thread.frames, thread.id),
    }));
  }

  async pending(): Promise<string[]> {
    const { tasks } = await this.ask<{ tasks: Task[] }>('tasks', {}, BUSY_MS);
    return describeTasks(
      tasks.map((task) => this.#local(task)),
      this.host.root,
    );
  }

  override async variables(frame: DriverFrame, scope: 'locals' | 'globals'): Promise<Variable[]> {
    return (await this.ask<{ variables: Variable[] }>('variables', { frame: frame.id, scope })).variables;
  }

  argumentsOf(frame: DriverFrame): Promise<string | undefined> {
    return this.#text('arguments', frame);
  }

  override evaluate(
    expression: string,
    frame: DriverFrame,
    { timeoutMs, depth, start, count }: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    return this.#run('evaluate', { expression, frame: frame.id, depth, start, count }, timeoutMs);
  }

  override async test(expression: string, frame: DriverFrame): Promise<boolean> {
    return (await this.#run<{ holds: boolean }>('test', { expression, frame: frame.id }, TEST_TIMEOUT_MS))
      .holds;
  }

  override async exception(): Promise<ExceptionInfo> {
    const info = await this.ask<ExceptionInfo>('exception');
    return info.causes ? { ...info, causes: info.causes.map((cause) => this.#local(cause)) } : info;
  }

  override returned(frame: DriverFrame): Promise<string | undefined> {
    return this.#text('returned', frame);
  }

  override source(frame: DriverFrame): Promise<string | undefined> {
    return this.#text('source', frame);
  }

  protected ask<Body>(name: string, args: object = {}, timeoutMs?: number): Promise<Body> {
    if (this.#frozen) return Promise.reject(unsupported(FROZEN));
    return this.dap.request<Body>(`breakwater/${name}`, args, timeoutMs);
  }

  protected override onEvent(name: string, body: unknown): void {
    switch (name) {
      case 'breakwater/stopped':
        this.events.stopped(body as DriverStop);
        break;
      case 'breakwater/probes':
        this.events.probes((body as { events: ProbeEvent[] }).events);
        break;
      case 'breakwater/bound': {
        const { key, binding } = body as { key: string; binding: Binding };
        this.events.bound(key, this.#local(binding));
        break;
      }
      case 'breakwater/loaded':
        this.events.loaded(this.paths.toLocal((body as { file: string }).file));
        break;
      case 'breakwater/note':
        this.host.note((body as { text: string }).text);
        break;
      case 'breakwater/uncompilable':
        if (this.childPid !== undefined) break;
        this.host.explainFailure(
          buildFailed(
            `The program does not compile. Fix it and restart.\n${(body as { text: string }).text}`,
          ),
        );
        break;
      default:
        super.onEvent(name, body);
    }
  }

  /** A process that is busy in native code reads the request when that ends. */
  async #bind(name: string, sites: Site[], args: object = {}): Promise<Binding[]> {
    const asked = this.ask<{ bindings: Binding[] }>(name, { ...args, sites }, FOREVER_MS).then(
      ({ bindings }) => bindings.map((binding) => this.#local(binding)),
    );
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

  /** Runs the program's own code, which may never end. */
  async #run<Body>(name: string, args: object, timeoutMs: number): Promise<Body> {
    const asked = this.ask<Body & { late?: keyof typeof LATE }>(name, { ...args, timeoutMs }, FOREVER_MS);
    const answer = await within(asked, timeoutMs + INTERRUPT_MS);
    if (answer === TIMED_OUT) {
      this.#frozen = true;
      void asked.catch(ignore).then(() => (this.#frozen = false));
      throw timedOut(LATE.frozen);
    }
    if (answer.late) throw timedOut(LATE[answer.late]);
    return answer;
  }

  async #text(name: string, frame: DriverFrame): Promise<string | undefined> {
    return (await this.ask<{ text?: string }>(name, { frame: frame.id })).text;
  }

  protected named({ id, name }: DriverThread): DriverThread {
    return { id, name: this.childPid === undefined ? name : `${name} of pid ${this.childPid}` };
  }

  #local<T extends { file?: string }>(located: T): T {
    return located.file === undefined ? located : { ...located, file: this.paths.toLocal(located.file) };
  }

  #frames(frames: AgentFrame[], thread: number): DriverFrame[] {
    return frames.map((frame) => {
      const local = { id: -1, ...this.#local(frame), thread };
      const elsewhere = frame.id !== undefined && !(path.isAbsolute(local.file) && existsSync(local.file));
      return elsewhere ? { ...local, sourceReference: 1 } : local;
    });
  }
}
