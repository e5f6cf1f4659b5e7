import path from 'node:path';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapChannel } from '../../../dap/channel.js';
import type { Parsed } from '../../../dap/framing.js';
import type { Binding } from '../../../protocol/breakpoints.js';
import type { Capability } from '../../../protocol/capabilities.js';
import { BreakwaterError, partsOf, timedOut, unsupported } from '../../../protocol/errors.js';
import { say, toolCall } from '../../../protocol/message.js';
import type { Motion } from '../../../protocol/messages.js';
import type { Evaluation, Variable } from '../../../protocol/results.js';
import { PREFIX, type AgentMethod, type AgentMethods, type AgentResponse } from '../../agent/protocol.js';
import type { EntryStop } from '../entry.js';
import type { ValueLimits } from '../../shared/limits.js';
import type { AsyncStackPolicy } from './agent/contract.js';
import type { WantedSite } from './breakpoints.js';
import type { Cdp } from './cdp.js';
import { THREAD_ID, type Emit } from './events.js';
import type { ToLocal } from './source-map.js';
import { toAgentFrame } from './stacks.js';
import type { StepKind } from './stepper.js';
import type { EvaluateRequest } from './stop-view.js';
import { Thread } from './thread.js';

export interface NodeTarget {
  cdp: Cdp;
  toLocal: ToLocal;
  /** For a worker thread. A process is named by its script and pid. */
  name?: string;
  /** The inspector's port was opened for this session, and closes with it. */
  closesInspector?: boolean;
  /** Our relay carries it, and ends a paused process when the connection closes. */
  relayed?: boolean;
  /** For a launch. */
  entry?: EntryStop;
}

/** The caller's `adapter_options`. */
export interface NodeOptions {
  asyncStacks?: unknown;
}

type Handlers = {
  [M in AgentMethod]?: (args: AgentMethods[M][0]) => AgentMethods[M][1] | Promise<AgentMethods[M][1]>;
};

const CAPABILITIES: Capability[] = [
  'loads',
  'sample',
  'pending',
  'recordsWithoutStop',
  'traceResults',
  'wildcards',
  'testEvents',
];
const STEPS: Partial<Record<Motion, StepKind>> = {
  next: 'stepOver',
  step_in: 'stepInto',
  step_out: 'stepOut',
};
const SAMPLED_FRAMES = 100;

/** Answers the agent protocol for one thread of Node. It runs in the worker, so messages pass as objects. */
export class NodeSession implements DapChannel {
  readonly #thread: Thread;
  #receive: ((parsed: Parsed) => void) | undefined;
  #name = '';
  #started = false;

  readonly #handlers: Handlers = {
    handshake: ({ limits }) => this.#handshake(limits),
    start: async () => {
      this.#started = true;
      await this.#thread.run();
      return null;
    },
    detach: ({ terminate }) => this.#detach(terminate),
    setLineSites: ({ file, sites }) => this.#set(file, sites),
    setFunctionSites: ({ sites }) => this.#set('', sites),
    setExceptions: ({ mode }) => {
      if (mode === 'all') this.#thread.expectStops();
      this.#thread.exceptions.mode = mode;
      this.#thread.exceptions.apply();
      return null;
    },
    resume: async ({ motion }) => {
      await this.#thread.resume(STEPS[motion]);
      return null;
    },
    pause: () => {
      this.#thread.pauses.pause();
      return null;
    },
    threads: () => [{ id: THREAD_ID, name: this.#name }],
    stack: ({ start, count }) => {
      const { frames } = this.#thread.pauses.view;
      const page = frames.slice(start, start + count);
      return { frames: page.map((frame, index) => toAgentFrame(frame, start + index)), depth: frames.length };
    },
    sample: async () => {
      const { frames, ...busy } = await this.#thread.sample();
      const shown = frames.slice(0, SAMPLED_FRAMES).map(toAgentFrame);
      return [{ id: THREAD_ID, name: this.#name, frames: shown, ...busy }];
    },
    pending: () => this.#thread.pending(),
    variables: ({ frame, scope, names }) =>
      names ? this.#thread.pauses.view.named(frame, names) : this.#variables(frame, scope),
    arguments: async ({ frame }) => (await this.#thread.pauses.view.argumentsOf(frame)) ?? null,
    evaluate: ({ frame, expression, timeoutMs, depth, start, count }) =>
      this.#evaluate(frame, { expression, timeoutMs, page: { depth, start, count } }),
    isTrue: async ({ frame, expression, timeoutMs }) =>
      (await this.#evaluate(frame, { expression, timeoutMs, page: 'truth' })).value === 'true',
    source: async ({ frame }) => {
      const [, scriptId = ''] = this.#thread.pauses.view.frame(frame)?.raw ?? [];
      return (await this.#thread.scripts.get(scriptId)?.text())?.source ?? null;
    },
  };

  readonly #emit: Emit = (event, body) => this.#deliver({ type: 'event', event: PREFIX + event, body });

  constructor(
    private readonly target: NodeTarget,
    options: NodeOptions,
  ) {
    this.#thread = new Thread(target.cdp, target.toLocal, this.#emit, asyncStackPolicy(options));
    this.#thread.attached = !target.entry;
    this.#thread.reportsExit = !target.relayed && target.name === undefined;
    this.#thread.pauses.inWorker = target.name !== undefined;
    this.#thread.breakpoints.entryStop = target.entry;
  }

  open(receive: (parsed: Parsed) => void, ended: () => void): void {
    this.#receive = receive;
    // Answers that the closing settles go out first.
    void this.target.cdp.closed.then(() => setImmediate(ended));
  }

  send(message: object): void {
    const { seq, command, arguments: args } = message as Dap.Request & { arguments: never };
    void this.#answer(command.slice(PREFIX.length), args).then((body) =>
      this.#deliver({ type: 'response', request_seq: seq, command, success: true, body }),
    );
  }

  close(): void {
    this.#receive = undefined;
    this.target.cdp.close();
  }

  #deliver(message: object): void {
    this.#receive?.({ kind: 'message', message });
  }

  async #answer(method: string, args: never): Promise<AgentResponse> {
    try {
      const handle = this.#handlers[method as AgentMethod];
      if (!handle) throw unsupported(`The Node adapter has no "${method}" request.`);
      return { result: await handle(args) };
    } catch (error) {
      return {
        error: { kind: error instanceof BreakwaterError ? error.kind : 'internal', message: partsOf(error) },
      };
    }
  }

  async #handshake(limits: ValueLimits): Promise<AgentMethods['handshake'][1]> {
    const { pid, script } = await this.#thread.open(limits);
    this.#name = this.target.name ?? `${path.basename(script ?? 'node')} (pid ${pid})`;
    return { capabilities: CAPABILITIES, pid };
  }

  async #detach(terminate: boolean): Promise<null> {
    if (terminate && this.target.relayed && this.#thread.pauses.stopped) {
      this.target.cdp.close();
    } else if (terminate) {
      this.#thread.agent.tell('end()');
      await this.target.cdp.closed;
    } else {
      await this.#thread.unlessBlocked(() => this.#thread.leave(this.target.closesInspector));
    }
    return null;
  }

  async #set(group: string, wanted: WantedSite[]): Promise<Binding[]> {
    const { breakpoints } = this.#thread;
    if (wanted.some(({ probes }) => probes.some(({ stops }) => stops))) this.#thread.expectStops();
    const sites = breakpoints.replace(group, wanted);
    await (this.#started ? this.#thread.unlessBlocked(() => breakpoints.settled()) : breakpoints.settled());
    return sites.map(({ binding }) => binding);
  }

  #variables(index: number, scope: 'locals' | 'globals'): Promise<Variable[]> {
    const { view } = this.#thread.pauses;
    const frame = view.frame(index);
    if (frame && frame.values === undefined && !frame.library) {
      const restart = toolCall('control', { action: 'restart' });
      this.#emit('note', {
        message: say`The variables of ${frame.name} are gone. To see them, set a breakpoint on its line, then ${restart}.`,
      });
    }
    return view.variables(index, scope);
  }

  async #evaluate(frame: number, request: EvaluateRequest): Promise<Omit<Evaluation, 'expression'>> {
    const {
      failure,
      timedOut: late,
      skipped = [],
      ...value
    } = await this.#thread.pauses.view.evaluate(frame, request);
    // The worker's own probes have ids below 1.
    for (const id of skipped.filter((each) => each > 0)) {
      this.#emit('note', {
        message: `Breakpoint ${id} was reached inside the expression, where it cannot stop.`,
        again: true,
      });
    }
    if (failure) throw new BreakwaterError(failure.kind, failure.text);
    if (!late) return value;
    throw timedOut(
      `It did not finish in ${request.timeoutMs / 1000} s and was ended. The program is still paused; what the expression had changed stays changed.`,
    );
  }
}

function asyncStackPolicy({ asyncStacks }: NodeOptions): AsyncStackPolicy {
  if (asyncStacks === undefined) return 'between bursts';
  return asyncStacks === false ? 'never' : 'always';
}
