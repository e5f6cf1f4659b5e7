import type { Binding, ExceptionMode } from '../../protocol/breakpoints.js';
import type { Capability } from '../../protocol/capabilities.js';
import { BreakwaterError, buildFailed, timedOut, unsupported } from '../../protocol/errors.js';
import { say, toolCall } from '../../protocol/message.js';
import type { Motion } from '../../protocol/messages.js';
import type { Evaluation, Variable } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import type {
  DataSite,
  Driver,
  DriverEvents,
  DriverException,
  DriverFrame,
  DriverStack,
  DriverStop,
  DriverThread,
  EvaluateOptions,
  FunctionSite,
  LineSite,
  ProbeRunner,
  SampledThread,
  Site,
} from '../driver.js';
import type { Host } from '../language.js';
import { VALUE_LIMITS } from '../shared/limits.js';
import { PathMap } from '../shared/path-map.js';
import type { AgentConnection, Connect } from './connection.js';
import {
  PREFIX,
  type AgentEvent,
  type AgentFrame,
  type AgentFrameAddress,
  type AgentMethod,
  type AgentMethods,
  type AgentResponse,
  type AgentStop,
} from './protocol.js';

const CONDITION_TIMEOUT_MS = 10_000;
const RELOAD_TIMEOUT_MS = 120_000;
/** For a request whose deadline is kept elsewhere. */
export const NO_DEADLINE_MS = 2 ** 31;

export interface AgentSetup {
  connect: Connect;
  host: Host;
  events: DriverEvents;
  stopOnEntry?: boolean;
  /** For a program on another machine, or built in another folder. */
  paths?: Pick<PathMap, 'toLocal' | 'toRemote'>;
  /** How long the agent may take to interrupt an overdue expression and say so. */
  interruptMs?: number;
}

/** Drives any of our agents. A language overrides only how it opens, and what its debugger does for the agent. */
export class AgentDriver implements Driver {
  capabilities: readonly Capability[] = [];
  pid?: number;
  /** Each is there once the handshake has named its capability. */
  sample?: Driver['sample'];
  pending?: Driver['pending'];
  reload?: Driver['reload'];
  protected readonly connection: AgentConnection;
  protected readonly host: Host;
  protected readonly events: DriverEvents;
  protected readonly paths: NonNullable<AgentSetup['paths']>;
  readonly #setup: AgentSetup;
  /** The latest stop of each thread. */
  readonly #stops = new Map<number, AgentStop>();
  /** An expression is past its deadline, and could not be interrupted. */
  #blocked = false;

  constructor(setup: AgentSetup) {
    this.#setup = setup;
    this.host = setup.host;
    this.events = setup.events;
    this.paths = setup.paths ?? new PathMap();
    this.connection = setup.connect({
      event: (name, body) => {
        if (name.startsWith(PREFIX)) this.onEvent({ event: name.slice(PREFIX.length), body } as AgentEvent);
        else this.onDapEvent(name, body);
      },
      closed: () => this.onClosed(),
    });
  }

  async open(configure: () => Promise<void>): Promise<void> {
    await this.handshake();
    await configure();
    await this.ask('start', { stopOnEntry: this.#setup.stopOnEntry ?? false });
  }

  async detach(terminate: boolean): Promise<void> {
    await this.ask('detach', { terminate });
  }

  runnerOf(_site: Site): ProbeRunner {
    return 'driver';
  }

  async setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    const bindings = await this.ask('setLineSites', { file: this.paths.toRemote(file), sites });
    return bindings.map((binding) => this.toLocal(binding));
  }

  async setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    const remote = sites.map(({ place, ...site }) => ({
      ...site,
      place: { ...place, file: place.file && this.paths.toRemote(place.file) },
    }));
    return (await this.ask('setFunctionSites', { sites: remote })).map((binding) => this.toLocal(binding));
  }

  async setDataSites(sites: DataSite[], frame: DriverFrame | undefined): Promise<Binding[]> {
    if (this.capabilities.includes('dataBreakpoints')) {
      return this.ask('setDataSites', { sites, ...(frame && addressOf(frame)) });
    }
    const message = 'this debugger cannot watch variables; use step_until or record';
    return sites.map(() => ({ verified: false, message }));
  }

  async setExceptions(mode: ExceptionMode): Promise<void> {
    await this.ask('setExceptions', { mode });
  }

  async resume(motion: Motion, thread: number): Promise<void> {
    if ((motion === 'step_back' || motion === 'reverse') && !this.capabilities.includes('reverse')) {
      throw unsupported(
        'This debugger cannot run backwards. Set an earlier breakpoint (with hit or condition) and restart.',
      );
    }
    await this.ask('resume', { motion, thread });
  }

  async pause(thread?: number): Promise<void> {
    await this.ask('pause', { thread });
  }

  threads(): Promise<DriverThread[]> {
    return this.ask('threads', {});
  }

  async stack(thread: number, start: number, count: number): Promise<DriverStack> {
    const { frames, depth } = await this.ask('stack', { thread, start, count });
    return { frames: frames.map((frame) => this.toFrame(frame, thread)), depth };
  }

  variables(frame: DriverFrame, scope: 'locals' | 'globals', names?: string[]): Promise<Variable[]> {
    return this.ask('variables', { ...addressOf(frame), scope, names });
  }

  async argumentsOf(frame: DriverFrame): Promise<string | undefined> {
    return (await this.ask('arguments', addressOf(frame))) || undefined;
  }

  evaluate(
    expression: string,
    frame: DriverFrame,
    options: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    return this.#run('evaluate', { ...addressOf(frame), ...options, expression });
  }

  test(expression: string, frame: DriverFrame): Promise<boolean> {
    return this.#run('isTrue', { ...addressOf(frame), expression, timeoutMs: CONDITION_TIMEOUT_MS });
  }

  exception({ thread, description }: DriverStop): Promise<DriverException> {
    const info = this.#stops.get(thread)?.exception ?? { type: 'exception', message: description ?? '' };
    const causes = info.causes?.map((cause) => ({
      ...this.toLocal(cause),
      frames: cause.frames?.map((frame) => this.toLocal(frame)),
    }));
    return Promise.resolve({ ...info, causes });
  }

  returned({ thread }: DriverFrame): Promise<string | undefined> {
    return Promise.resolve(this.#stops.get(thread)?.returned ?? undefined);
  }

  async source(frame: DriverFrame): Promise<string | undefined> {
    if (!frame.sourceReference) return undefined;
    return (await this.ask('source', addressOf(frame))) ?? undefined;
  }

  memory(..._request: Parameters<Driver['memory']>): Promise<string[]> {
    return Promise.reject(unsupported('This debugger cannot read raw memory. Use evaluate to see a value.'));
  }

  disassembly(..._request: Parameters<Driver['disassembly']>): Promise<string[]> {
    const source = toolCall('inspect', { what: 'source' });
    return Promise.reject(unsupported(say`This debugger has no disassembly here. Use ${source}.`));
  }

  /** `options` are what one language's agent needs besides the limits. */
  protected async handshake(options: object = {}): Promise<void> {
    const asked = this.ask('handshake', { limits: VALUE_LIMITS, ...options }, NO_DEADLINE_MS);
    const { capabilities, pid } = await this.host.expect(asked, 'The debugger did not answer');
    this.capabilities = capabilities;
    this.pid ??= pid;
    if (capabilities.includes('sample')) this.sample = () => this.sampleThreads();
    if (capabilities.includes('pending')) this.pending = () => this.ask('pending', {});
    if (capabilities.includes('reload')) this.reload = () => this.ask('reload', {}, RELOAD_TIMEOUT_MS);
  }

  protected async sampleThreads(): Promise<SampledThread[]> {
    return (await this.ask('sample', {})).map((thread) => ({
      ...thread,
      frames: thread.frames.map((frame) => this.toFrame(frame, thread.id)),
    }));
  }

  protected ask<M extends AgentMethod>(
    method: M,
    args: AgentMethods[M][0],
    timeoutMs?: number,
  ): Promise<AgentMethods[M][1]> {
    return this.request(method, args, timeoutMs);
  }

  /** Like `ask`, for a request that only one language's agent has. */
  protected async request<Result>(method: string, args: object, timeoutMs?: number): Promise<Result> {
    if (this.#blocked && method !== 'detach') {
      throw unsupported(
        'An earlier expression still blocks the program. Restart or close the debug session.',
      );
    }
    const { result, error } = await this.connection.request<AgentResponse>(PREFIX + method, args, timeoutMs);
    if (error) throw new BreakwaterError(error.kind, error.message);
    return result as Result;
  }

  protected onEvent({ event, body }: AgentEvent): void {
    switch (event) {
      case 'stopped':
        return this.onStopped(body);
      case 'probes':
        for (const { call } of body.events) if (call?.caller) call.caller = this.toLocal(call.caller);
        return this.events.probes(body.events);
      case 'bound':
        return this.events.bound(body.key, this.toLocal(body.binding));
      case 'loaded':
        return this.events.loaded(this.paths.toLocal(body.file));
      case 'test':
        return this.events.test(body);
      case 'caught':
        return this.events.caught({ ...body, at: this.toLocal(body.at) });
      case 'printed':
        return this.host.outputUnderWay(body.text);
      case 'crashed':
        return this.host.programCrashed(body.frames.map((frame) => this.toLocal(frame)));
      case 'note':
        return this.host.note(body.message, { again: body.again });
      case 'hookMissed':
        return this.host.note(
          `Breakwater could not hook into ${body.tool} ${body.version ?? '(version unknown)'}, so ${body.consequence}.`,
        );
      case 'tracingLost':
        return this.events.tracingLost(body.cause, body.file && this.paths.toLocal(body.file));
      case 'compileFailed':
        return this.host.explainFailure(
          buildFailed(`The program does not compile. Fix it and restart.\n${body.text}`),
        );
      case 'finished':
        this.events.finished();
        if (body.exit) this.host.programExited(body.exit);
    }
  }

  protected onStopped(stop: AgentStop): void {
    this.#stops.set(stop.thread, stop);
    this.events.stopped(stop);
  }

  /** An event of the debugger in which the agent runs. */
  protected onDapEvent(_name: string, _body: unknown): void {
    // Most agents send all that there is to know themselves.
  }

  protected onClosed(): void {
    this.events.closed();
  }

  protected toFrame(frame: AgentFrame, thread: number): DriverFrame {
    return { ...this.toLocal(frame), thread };
  }

  protected toLocal<T extends { file?: string }>(located: T): T {
    return located.file ? { ...located, file: this.paths.toLocal(located.file) } : located;
  }

  /** Runs the program's own code, which may never end. */
  async #run<M extends 'evaluate' | 'isTrue'>(
    method: M,
    args: AgentMethods[M][0],
  ): Promise<AgentMethods[M][1]> {
    const asked = this.ask(method, args, NO_DEADLINE_MS);
    const answer = await within(asked, args.timeoutMs + (this.#setup.interruptMs ?? 5000));
    if (answer !== TIMED_OUT) return answer;
    this.#blocked = true;
    void asked.catch(ignore).then(() => (this.#blocked = false));
    throw timedOut(
      'It did not finish in time and cannot be interrupted, as it is in native code. That blocks the whole program until it ends. Restart or close the debug session.',
    );
  }
}

export function addressOf({ thread, id }: DriverFrame): AgentFrameAddress {
  return { thread, frame: id };
}
