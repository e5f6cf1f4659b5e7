import type { Socket } from 'node:net';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import {
  NodeSession,
  THREAD_ID,
  type NodeAttachArguments,
  type NodeEvaluateArguments,
  type NodeTarget,
} from './adapter/session.js';
import { overSocket, watchWorkers } from './adapter/transports.js';
import type { ExceptionMode, ProbeEvent } from '../../protocol/breakpoints.js';
import { buildFailed, isKind, messageOf, timedOut } from '../../protocol/errors.js';
import type { Evaluation, ExceptionInfo, Variable } from '../../protocol/results.js';
import type { DriverFrame, DriverStop, DriverThread, EvaluateOptions, ProbeRunner, Site } from '../driver.js';
import type { Host } from '../language.js';
import { DapDriver } from '../shared/dap-driver.js';

const TEST_TIMEOUT_MS = 10_000;
/** V8 ends an expression at its deadline; only one that is blocked outside JavaScript takes longer. */
const TERMINATION_MS = 3000;

interface StopDetails {
  exception?: ExceptionInfo;
  returned?: string;
}

/** Joins a process to the debug session, and then each of its worker threads. */
export function joinProcess(host: Host, target: NodeTarget, options: NodeAttachArguments): Promise<void> {
  const join = (thread: NodeTarget): Promise<void> =>
    host.connect((events) => {
      const streams = new NodeSession(thread).channel;
      return new NodeDriver({
        streams,
        host,
        events,
        adapterId: 'node',
        request: 'attach',
        arguments: options,
      });
    });
  // An exit that the agent did not see must not wait for us. A worker thread would wait because it was asked to tell.
  target.cdp.on('NodeRuntime.waitingForDisconnect', () => target.cdp.close());
  target.cdp.post('NodeRuntime.notifyWhenWaitingForDisconnect', { enabled: true });
  watchWorkers(target.cdp, (cdp, name) => {
    join({ cdp, name, toLocal: target.toLocal, claimEntry: target.claimEntry }).catch((error: unknown) => {
      host.log.debug(`${name} did not join: ${messageOf(error)}`);
      cdp.post('Runtime.runIfWaitingForDebugger');
    });
  });
  return join(target);
}

/** The same, for a process whose relay has connected. */
export function joinRelayed(
  host: Host,
  relay: Socket,
  claimEntry: () => boolean,
  options: NodeAttachArguments,
): Promise<void> {
  const target = { cdp: overSocket(relay), toLocal: (file: string) => file, relayed: true, claimEntry };
  return joinProcess(host, target, options);
}

class NodeDriver extends DapDriver {
  override readonly reportsLoads = true;

  override runnerOf(): ProbeRunner {
    return 'driver';
  }

  override async variables(frame: DriverFrame, scope: 'locals' | 'globals'): Promise<Variable[]> {
    const { variables, gone } = await this.dap.request<{ variables: Variable[]; gone: boolean }>(
      'frameVariables',
      { frameId: frame.id, scope },
    );
    if (gone && !frame.library)
      this.host.note(
        `The variables of ${frame.function} are gone. To see them, set a breakpoint on its line and restart.`,
      );
    return variables;
  }

  async argumentsOf(frame: DriverFrame): Promise<string | undefined> {
    return (await this.dap.request<{ text?: string }>('frameArguments', { frameId: frame.id })).text;
  }

  override async evaluate(
    expression: string,
    frame: DriverFrame,
    options: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    const args: NodeEvaluateArguments = { ...options, expression, frameId: frame.id };
    try {
      const r: any = await this.dap.request('frameEvaluate', args, options.timeoutMs + TERMINATION_MS);
      if (r.error ?? r.syntaxError ?? r.timedOut)
        throw new Error(r.error ?? r.syntaxError ?? 'It did not finish, still paused');
      return r;
    } catch (error) {
      if (messageOf(error).startsWith('It did not finish')) throw timedOut(messageOf(error));
      if (!isKind(error, 'timeout')) throw error;
      throw timedOut(
        'It is blocked outside JavaScript and cannot be ended, which blocks this program. Restart or close the debug session.',
      );
    }
  }

  override async test(expression: string, frame: DriverFrame): Promise<boolean> {
    const options = { depth: 0, start: 0, timeoutMs: TEST_TIMEOUT_MS };
    return (await this.evaluate(`!!(${expression}\n)`, frame, options)).value === 'true';
  }

  override async exception(stop: DriverStop, frames: DriverFrame[]): Promise<ExceptionInfo> {
    return (await this.dap.request<StopDetails>('stopDetails')).exception ?? super.exception(stop, frames);
  }

  override async returned(): Promise<string | undefined> {
    return (await this.dap.request<StopDetails>('stopDetails')).returned;
  }

  async sample(): Promise<(DriverThread & { frames: DriverFrame[] })[]> {
    const { name, stackFrames } = await this.dap.request<{ name: string; stackFrames: Dap.StackFrame[] }>(
      'sample',
    );
    return [{ id: THREAD_ID, name, frames: stackFrames.map((frame) => this.toFrame(frame, THREAD_ID)) }];
  }

  async pending(): Promise<string[]> {
    return (await this.dap.request<{ lines: string[] }>('pendingWork')).lines;
  }

  protected override siteFields({ place, probes }: Site): object {
    return { probes, ...(place.kind === 'function' && { file: place.file }) };
  }

  protected override exceptionFilters(mode: ExceptionMode): string[] {
    return [mode];
  }

  protected override toStop(body: Dap.StoppedEvent['body'] & { probes?: number[] }): DriverStop {
    return { ...super.toStop(body), probes: body.probes };
  }

  protected override onEvent(name: string, body: unknown): void {
    if (name === 'probes') this.events.probes((body as { events: ProbeEvent[] }).events);
    else if (name === 'loadedSource') this.events.loaded((body as { source: { path: string } }).source.path);
    else if (name === 'note') this.host.note((body as { text: string }).text);
    else if (name === 'compileFailed')
      this.host.explainFailure(buildFailed((body as { words: string }).words));
    else if (name === 'exited') this.host.programExited({ code: (body as Dap.ExitedEvent['body']).exitCode });
    else super.onEvent(name, body);
  }
}
