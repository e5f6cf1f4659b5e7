import path from 'node:path';
import { Event, InitializedEvent, Response } from '@vscode/debugadapter';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { ExceptionMode, Probe } from '../../../protocol/breakpoints.js';
import { messageOf, unsupported } from '../../../protocol/errors.js';
import { InProcessSession } from '../../shared/in-process.js';
import type { Page } from './agent/contract.js';
import type { WantedSite } from './breakpoints.js';
import type { Cdp } from './cdp.js';
import type { Site } from './placement.js';
import type { ToLocal } from './source-map.js';
import type { ShownFrame } from './stacks.js';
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
  /** Asked as the user's code loads: whether to stop at its first statement. */
  claimEntry?: () => boolean;
}

export interface NodeAttachArguments {
  asyncStacks?: unknown;
}

export interface NodeEvaluateArguments extends Page {
  expression: string;
  frameId: number;
  timeoutMs: number;
}

interface Probed {
  probes: Probe[];
}

export const THREAD_ID = 1;
const SAMPLED_FRAMES = 100;

/**
 * A DAP adapter for one thread of Node. Beyond the standard, a breakpoint carries `probes`, which run in the
 * program, and the requests from `frameVariables` on answer with finished values.
 */
export class NodeSession extends InProcessSession {
  readonly #thread: Thread;
  #name = '';
  #configured = false;

  readonly #requests: Record<string, (args: never) => unknown> = {
    initialize: () => ({ supportsConfigurationDoneRequest: true, supportsFunctionBreakpoints: true }),
    attach: (args: NodeAttachArguments) => this.#attach(args),
    configurationDone: () => {
      this.#configured = true;
      return this.#thread.run();
    },
    disconnect: (args: Dap.DisconnectArguments) => this.#disconnect(args),
    setBreakpoints: (args: { source: { path: string }; breakpoints: (Dap.SourceBreakpoint & Probed)[] }) => {
      const file = args.source.path;
      return this.#set(
        file,
        args.breakpoints.map(({ line, probes }) => ({ place: { kind: 'line', file, line }, probes })),
      );
    },
    setFunctionBreakpoints: (args: { breakpoints: ({ name: string; file?: string } & Probed)[] }) =>
      this.#set(
        '',
        args.breakpoints.map(({ name, file, probes }) => ({
          place: { kind: 'function', name, file },
          probes,
        })),
      ),
    setExceptionBreakpoints: ({ filters }: { filters: ExceptionMode[] }) => {
      this.#thread.exceptions.mode = filters[0] ?? 'none';
      this.#thread.exceptions.apply();
    },
    continue: () => this.#thread.resume(),
    next: () => this.#thread.resume('stepOver'),
    stepIn: () => this.#thread.resume('stepInto'),
    stepOut: () => this.#thread.resume('stepOut'),
    pause: () => this.#thread.pauses.pause(),
    threads: () => ({ threads: [{ id: THREAD_ID, name: this.#name }] }),
    stackTrace: ({ startFrame = 0, levels = Infinity }: Dap.StackTraceArguments) => {
      const { frames } = this.#thread.pauses.view;
      const page = frames.slice(startFrame, startFrame + levels);
      return {
        stackFrames: page.map((frame, index) => toDapFrame(frame, startFrame + index)),
        totalFrames: frames.length,
      };
    },
    source: async ({ sourceReference }: Dap.SourceArguments) => ({
      content: (await this.#thread.scripts.get(String(sourceReference))?.text())?.source,
    }),
    frameVariables: async ({ frameId, scope }: { frameId: number; scope: 'locals' | 'globals' }) => ({
      variables: await this.#thread.pauses.view.variables(frameId, scope),
      gone: this.#thread.pauses.view.frames[frameId]?.values === undefined,
    }),
    frameArguments: async ({ frameId }: { frameId: number }) => ({
      text: await this.#thread.pauses.view.argumentsOf(frameId),
    }),
    frameEvaluate: ({ expression, frameId, timeoutMs, ...page }: NodeEvaluateArguments) =>
      this.#thread.pauses.view.evaluate(expression, frameId, page, timeoutMs),
    stopDetails: () => {
      const { exception, returned } = this.#thread.pauses.view;
      return { exception, returned };
    },
    pendingWork: async () => ({
      lines:
        (await this.#thread.unlessBlocked(() => this.#thread.agent.ask<string[]>('pendingWork()'))) ?? [],
    }),
    sample: async () => ({
      name: this.#name,
      stackFrames: (await this.#thread.sample()).slice(0, SAMPLED_FRAMES).map(toDapFrame),
    }),
  };

  constructor(private readonly target: NodeTarget) {
    super();
    const send = (name: string, body: object): void => this.sendEvent(new Event(name, body));
    this.#thread = new Thread(target.cdp, target.toLocal, {
      stopped: ({ sites, ...stop }) =>
        send('stopped', { ...stop, threadId: THREAD_ID, hitBreakpointIds: sites }),
      probes: (events) => send('probes', { events }),
      bound: (site) => send('breakpoint', { reason: 'changed', breakpoint: toDapBreakpoint(site) }),
      loaded: (file) => send('loadedSource', { reason: 'new', source: { path: file } }),
      compileFailed: (words) => send('compileFailed', { words }),
      exiting: (exitCode) => target.name ?? send('exited', { exitCode }),
      note: (text) => send('note', { text }),
      lost: (file, why) => send('note', { text: `${file}: ${why}` }),
      problem: (output) => send('output', { category: 'console', output }),
    });
    void target.cdp.closed.then(() => setImmediate(() => this.stop()));
  }

  override shutdown(): void {
    this.target.cdp.close();
  }

  protected override dispatchRequest(request: Dap.Request): void {
    const answer = async (): Promise<unknown> => {
      const handle = this.#requests[request.command];
      if (!handle) throw unsupported(`The Node adapter has no "${request.command}" request.`);
      return await handle(request.arguments as never);
    };
    answer().then(
      (body) => this.sendResponse(Object.assign(new Response(request), { body })),
      (error: unknown) => this.sendResponse(new Response(request, messageOf(error))),
    );
  }

  async #attach({ asyncStacks }: NodeAttachArguments): Promise<void> {
    this.#thread.asyncStacks = asyncStacks !== false;
    this.#thread.breakpoints.claimEntry = this.target.claimEntry;
    const { pid, script } = await this.#thread.open();
    this.#name = this.target.name ?? `${path.basename(script ?? 'node')} (pid ${pid})`;
    this.sendEvent(new InitializedEvent());
  }

  async #disconnect({ terminateDebuggee }: Dap.DisconnectArguments): Promise<void> {
    if (terminateDebuggee && this.target.relayed && this.#thread.pauses.stopped) {
      this.target.cdp.close();
    } else if (terminateDebuggee) {
      this.#thread.agent.tell('end()');
      await this.target.cdp.closed;
    } else {
      await this.#thread.unlessBlocked(() => this.#thread.leave(this.target.closesInspector));
    }
  }

  async #set(group: string, wanted: WantedSite[]): Promise<{ breakpoints: Dap.Breakpoint[] }> {
    const { breakpoints } = this.#thread;
    const sites = breakpoints.replace(group, wanted);
    await (this.#configured
      ? this.#thread.unlessBlocked(() => breakpoints.settled())
      : breakpoints.settled());
    return { breakpoints: sites.map(toDapBreakpoint) };
  }
}

function toDapBreakpoint({ id, binding: { verified, pending, file, line, message } }: Site): Dap.Breakpoint {
  return { id, verified, reason: pending ? 'pending' : undefined, source: { path: file }, line, message };
}

function toDapFrame({ name, file, line = 0, library, raw }: ShownFrame, id: number): Dap.StackFrame {
  const sourceReference = raw && file?.startsWith('node:') ? Number(raw[1]) : undefined;
  const source: Dap.Source = {
    path: file,
    sourceReference,
    presentationHint: library ? 'deemphasize' : 'normal',
  };
  return { id, name, line, column: 0, source };
}
