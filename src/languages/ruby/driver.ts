import type { Binding, ExceptionMode, ProbeEvent } from '../../protocol/breakpoints.js';
import type { Motion } from '../../protocol/messages.js';
import type { Evaluation, ExceptionInfo, Variable } from '../../protocol/results.js';
import type {
  DriverFrame,
  DriverStack,
  DriverStop,
  DriverThread,
  EvaluateOptions,
  FunctionSite,
  LineSite,
  ProbeRunner,
} from '../driver.js';
import { DapDriver, type DapSetup } from '../shared/dap-driver.js';

export type RubySetup = Pick<DapSetup, 'streams' | 'host' | 'events'>;
type AgentFrame = Omit<DriverFrame, 'id' | 'thread'>;
type AgentStop = DriverStop & { returned?: string; exception?: ExceptionInfo };

/** The agent interrupts an evaluation itself, and needs a moment to say so. */
const INTERRUPT_MS = 5000;

/** Talks to the agent (runtime/agent) inside rdbg, through requests and events of its own. */
export abstract class RubyDriver extends DapDriver {
  override readonly reportsLoads = true;
  #stop: AgentStop | undefined;

  constructor(setup: RubySetup, options: object = {}) {
    super({ ...setup, adapterId: 'rdbg', request: 'attach', arguments: options });
  }

  override runnerOf(): ProbeRunner {
    return 'driver';
  }

  override setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    return this.ask('lines', { file: this.toRemote(file), sites });
  }

  override async setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    const remote = sites.map(({ place, ...site }) => ({
      ...site,
      place: { ...place, file: place.file && this.toRemote(place.file) },
    }));
    return (await this.ask<Binding[]>('functions', { sites: remote })).map((binding) => this.#local(binding));
  }

  override async setExceptions(mode: ExceptionMode): Promise<void> {
    await this.ask('exceptions', { mode });
  }

  override async resume(motion: Motion, thread: number): Promise<void> {
    if (motion === 'step_back' || motion === 'reverse') return super.resume(motion, thread);
    await this.ask('resume', { motion, thread });
  }

  override async pause(): Promise<void> {
    await this.ask('pause');
  }

  override threads(): Promise<DriverThread[]> {
    return this.ask('threads');
  }

  override async stack(thread: number, start: number, count: number): Promise<DriverStack> {
    const page = await this.ask<{ frames: AgentFrame[]; depth: number }>('stack', { thread, start, count });
    return { frames: this.#frames(page.frames, thread, start), depth: page.depth };
  }

  async sample(): Promise<(DriverThread & { frames: DriverFrame[] })[]> {
    const threads = await this.ask<(DriverThread & { frames: AgentFrame[] })[]>('sample');
    return threads.map((thread) => ({ ...thread, frames: this.#frames(thread.frames, thread.id, 0) }));
  }

  override variables(frame: DriverFrame, scope: 'locals' | 'globals'): Promise<Variable[]> {
    return this.ask('variables', { ...address(frame), scope });
  }

  async argumentsOf(frame: DriverFrame): Promise<string | undefined> {
    return (await this.ask<string>('arguments', address(frame))) || undefined;
  }

  override evaluate(
    expression: string,
    frame: DriverFrame,
    { timeoutMs, ...page }: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    const args = { ...address(frame), ...page, expression, seconds: timeoutMs / 1000 };
    return this.ask('evaluate', args, timeoutMs + INTERRUPT_MS);
  }

  override test(expression: string, frame: DriverFrame): Promise<boolean> {
    return this.ask('test', { ...address(frame), expression });
  }

  override exception(): Promise<ExceptionInfo> {
    const info = this.#stop?.exception ?? { type: 'Exception', message: '' };
    return Promise.resolve({ ...info, causes: info.causes?.map((cause) => this.#local(cause)) });
  }

  override returned(): Promise<string | undefined> {
    return Promise.resolve(this.#stop?.returned);
  }

  protected async ask<Result>(request: string, args: object = {}, timeoutMs?: number): Promise<Result> {
    return (await this.dap.request<{ result: Result }>(`breakwater/${request}`, args, timeoutMs)).result;
  }

  /** The process waits for this to end before it exits. */
  protected abstract onExiting(syntaxError: string | undefined): void;

  protected override onEvent(name: string, body: unknown): void {
    switch (name) {
      case 'breakwater/stopped':
        this.onStopped(body as AgentStop);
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
        this.events.loaded(this.toLocal((body as { file: string }).file));
        break;
      case 'breakwater/exiting':
        this.onExiting((body as { syntaxError?: string }).syntaxError);
        this.ask('farewell').catch(() => this.host.log.debug('Ruby left before the farewell'));
        break;
    }
  }

  protected onStopped(stop: AgentStop): void {
    this.#stop = stop;
    this.events.stopped(stop);
  }

  #frames(frames: AgentFrame[], thread: number, start: number): DriverFrame[] {
    return frames.map((frame, index) => ({ ...this.#local(frame), thread, id: start + index }));
  }

  #local<Placed extends { file?: string }>(placed: Placed): Placed {
    return placed.file === undefined ? placed : { ...placed, file: this.toLocal(placed.file) };
  }
}

function address({ thread, id }: DriverFrame): { thread: number; frame: number } {
  return { thread, frame: id };
}
