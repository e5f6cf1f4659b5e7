import path from 'node:path';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapChannel, DapStreams } from '../../dap/channel.js';
import { connectionClosed, DapConnection } from '../../dap/connection.js';
import type { Binding, ExceptionMode } from '../../protocol/breakpoints.js';
import type { Capability } from '../../protocol/capabilities.js';
import {
  BreakwaterError,
  debuggerError,
  isKind,
  messageOf,
  timedOut,
  unsupported,
} from '../../protocol/errors.js';
import { say, toolCall } from '../../protocol/message.js';
import type { Motion } from '../../protocol/messages.js';
import type { Evaluation, ExceptionInfo, Variable } from '../../protocol/results.js';
import { deferred, ignore } from '../../support/async.js';
import { clip } from '../../support/text.js';
import type {
  DataSite,
  Driver,
  DriverEvents,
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
import type { Host } from '../language.js';
import { disassemble, readMemory } from './dap-memory.js';
import { capabilitiesOf, COMMANDS, stopReason, toExceptionInfo } from './dap-terms.js';
import { DapValues } from './dap-values.js';

export interface DapSetup {
  streams: DapStreams | DapChannel;
  host: Host;
  events: DriverEvents;
  adapterId: string;
  request: 'launch' | 'attach';
  arguments: object;
}

/** A launch may include a build, which the caller's own timeout reports on meanwhile. */
const LAUNCH_TIMEOUT_MS = 600_000;
/** DAP's errors have no kinds, so this one is known by the name that most languages give it. */
const SYNTAX_ERROR = /\b(syntax ?error|parse ?error|invalid syntax)\b/i;

/** DAP as the specification has it. A language overrides the methods where its debugger differs. */
export class DapDriver implements Driver {
  /** A language lists its own. The handshake adds those that the debugger announces. */
  capabilities: readonly Capability[] = [];
  protected readonly dap: DapConnection;
  protected readonly host: Host;
  protected readonly events: DriverEvents;
  protected values: DapValues;
  protected dapCapabilities: Dap.Capabilities = {};
  /** Site keys by the debugger's own breakpoint ids. */
  protected readonly siteKeys = new Map<number, string>();
  readonly #initialized = deferred();
  #opened = false;

  constructor(protected readonly setup: DapSetup) {
    this.host = setup.host;
    this.events = setup.events;
    this.dap = new DapConnection(setup.streams, {
      event: (name, body) => this.onEvent(name, body),
      request: (command, args) => this.onRequest(command, args),
      text: (text) => this.host.log.debug(`debugger printed: ${clip(text, 500)}`),
      malformed: (cause) => this.#onMalformed(cause),
      closed: () => this.onClosed(),
    });
    this.values = new DapValues(this.dap);
    this.host.defer(() => this.dap.close());
  }

  async open(configure: () => Promise<void>): Promise<void> {
    const initialize = this.dap.request<Dap.Capabilities>(
      'initialize',
      this.initializeArguments(),
      LAUNCH_TIMEOUT_MS,
    );
    const answered = Promise.race([initialize, this.#initialized.promise.then(() => initialize)]);
    this.dapCapabilities = await this.host.expect(answered, 'The debugger did not answer');
    this.capabilities = [...new Set([...this.capabilities, ...capabilitiesOf(this.dapCapabilities)])];
    // Some debuggers answer the launch only after configurationDone, so it is not awaited yet.
    const started = this.dap.request(this.setup.request, this.setup.arguments, LAUNCH_TIMEOUT_MS);
    const ready = this.#initialized.promise;
    await Promise.race([
      ready,
      started.then(() => this.host.expect(ready, 'The debugger did not get ready')),
    ]);
    await configure();
    await Promise.all([this.configurationDone(), started]);
    this.#opened = true;
  }

  async detach(terminate: boolean): Promise<void> {
    await this.dap.request('disconnect', { terminateDebuggee: terminate });
  }

  runnerOf(_site: Site): ProbeRunner {
    return 'worker';
  }

  setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    return this.sendSites('setBreakpoints', sites, {
      source: { path: this.toRemote(file), name: path.basename(file) },
      breakpoints: sites.map((site) => ({ line: site.place.line, ...this.siteFields(site) })),
    });
  }

  async setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    if (!this.dapCapabilities.supportsFunctionBreakpoints) {
      return refuse(sites, 'this debugger has no function breakpoints; use {file, text}');
    }
    return this.sendSites('setFunctionBreakpoints', sites, {
      breakpoints: sites.map((site) => ({ name: site.place.name, ...this.siteFields(site) })),
    });
  }

  setDataSites(sites: DataSite[], _frame: DriverFrame | undefined): Promise<Binding[]> {
    return Promise.resolve(refuse(sites, 'this debugger cannot watch variables; use step_until or record'));
  }

  async setExceptions(mode: ExceptionMode): Promise<void> {
    await this.dap.request('setExceptionBreakpoints', { filters: this.exceptionFilters(mode) });
  }

  async resume(motion: Motion, thread: number): Promise<void> {
    if ((motion === 'step_back' || motion === 'reverse') && !this.dapCapabilities.supportsStepBack) {
      throw unsupported(
        'This debugger cannot run backwards. Set an earlier breakpoint (with hit or condition) and restart.',
      );
    }
    await this.dap.request(COMMANDS[motion], { threadId: thread });
  }

  async pause(thread?: number): Promise<void> {
    await this.dap.request('pause', { threadId: thread ?? (await this.threads())[0]?.id ?? 1 });
  }

  async threads(): Promise<DriverThread[]> {
    return (await this.dap.request<Dap.ThreadsResponse['body']>('threads')).threads;
  }

  async stack(thread: number, start: number, count: number): Promise<DriverStack> {
    const { stackFrames, totalFrames } = await this.dap.request<Dap.StackTraceResponse['body']>(
      'stackTrace',
      {
        threadId: thread,
        startFrame: start,
        levels: count,
      },
    );
    const frames = stackFrames.slice(0, count).map((frame) => this.toFrame(frame, thread));
    // `totalFrames` may be a guess that only invites a further page; a short page settles it.
    const short = stackFrames.length < count && (start === 0 || frames.length > 0);
    return { frames, depth: short ? start + frames.length : (totalFrames ?? start + stackFrames.length) };
  }

  async variables(frame: DriverFrame, scope: 'locals' | 'globals', names?: string[]): Promise<Variable[]> {
    const all = await this.values.inScope(frame.id, scope);
    return this.values.summarise(all.filter(({ name }) => !names || names.includes(name)));
  }

  async evaluate(
    expression: string,
    frame: DriverFrame,
    options: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    return this.values.open(await this.evaluateRaw(expression, frame, options.timeoutMs), options);
  }

  async test(expression: string, frame: DriverFrame): Promise<boolean> {
    const { value } = await this.evaluateRaw(expression, frame);
    return !/^(false|0|0x0+|nil|null|none|undefined|)$/i.test(value.trim());
  }

  async exception(stop: DriverStop, _frames: DriverFrame[]): Promise<ExceptionInfo> {
    const info = this.dapCapabilities.supportsExceptionInfoRequest
      ? await this.dap
          .request<Dap.ExceptionInfoResponse['body']>('exceptionInfo', { threadId: stop.thread })
          .catch(ignore)
      : undefined;
    return toExceptionInfo(info, stop.description);
  }

  returned(_frame: DriverFrame): Promise<string | undefined> {
    return Promise.resolve(undefined);
  }

  async source({ sourceReference }: DriverFrame): Promise<string | undefined> {
    if (!sourceReference) return undefined;
    const args = { sourceReference, source: { sourceReference } };
    return (await this.dap.request<Dap.SourceResponse['body']>('source', args)).content;
  }

  async memory(address: string, frame: DriverFrame, start: number, count: number): Promise<string[]> {
    if (!this.dapCapabilities.supportsReadMemoryRequest) {
      throw unsupported('This debugger cannot read raw memory. Use evaluate to see a value.');
    }
    return readMemory(this.dap, await this.addressOf(address, frame), start, count);
  }

  async disassembly(
    address: string | undefined,
    frame: DriverFrame,
    start: number,
    count: number,
  ): Promise<string[]> {
    const from = address === undefined ? frame.address : await this.addressOf(address, frame);
    if (!this.dapCapabilities.supportsDisassembleRequest || from === undefined) {
      throw unsupported(
        say`This debugger has no disassembly here. Use ${toolCall('inspect', { what: 'source' })}.`,
      );
    }
    return disassemble(this.dap, { from, current: frame.address, start, count });
  }

  protected initializeArguments(): Dap.InitializeRequestArguments {
    return {
      clientID: 'breakwater',
      adapterID: this.setup.adapterId,
      pathFormat: 'path',
      linesStartAt1: true,
      columnsStartAt1: true,
      supportsVariableType: true,
      supportsVariablePaging: true,
      supportsMemoryReferences: true,
    };
  }

  protected async configurationDone(): Promise<void> {
    if (this.dapCapabilities.supportsConfigurationDoneRequest) await this.dap.request('configurationDone');
  }

  /** Further fields for a site's DAP breakpoint. They must agree with `runnerOf`. */
  protected siteFields(_site: Site): object {
    return {};
  }

  protected async sendSites(command: string, sites: Site[], args: object): Promise<Binding[]> {
    const { breakpoints } = await this.dap.request<{ breakpoints?: Dap.Breakpoint[] }>(command, args);
    return sites.map((site, index) => {
      const breakpoint = breakpoints?.[index] ?? { verified: false };
      if (breakpoint.id !== undefined) this.siteKeys.set(breakpoint.id, site.key);
      return this.toBinding(breakpoint);
    });
  }

  protected toBinding({ verified, reason, source, line, message }: Dap.Breakpoint): Binding {
    const file = source?.path === undefined ? undefined : this.toLocal(source.path);
    return verified ? { verified, file, line } : { verified, pending: reason === 'pending', message };
  }

  protected exceptionFilters(mode: ExceptionMode): string[] {
    if (mode === 'none') return [];
    return (this.dapCapabilities.exceptionBreakpointFilters ?? [])
      .filter((offer) => mode === 'all' || /uncaught|unhandled/i.test(offer.filter) || offer.default === true)
      .map((offer) => offer.filter);
  }

  protected toLocal(file: string): string {
    return file;
  }

  protected toRemote(file: string): string {
    return file;
  }

  protected isLibrary(file: string | undefined, frame: Dap.StackFrame): boolean {
    return file === undefined || !path.isAbsolute(file) || frame.source?.presentationHint === 'deemphasize';
  }

  protected toFrame(frame: Dap.StackFrame, thread: number): DriverFrame {
    const file = frame.source?.path ? this.toLocal(frame.source.path) : undefined;
    return {
      id: frame.id,
      thread,
      function: frame.name,
      file,
      line: file !== undefined && frame.line > 0 ? frame.line : undefined,
      library: this.isLibrary(file, frame),
      sourceReference: frame.source?.sourceReference,
      address: frame.instructionPointerReference,
    };
  }

  protected evaluateArguments(expression: string, frame: DriverFrame): Dap.EvaluateArguments {
    return { expression, frameId: frame.id, context: 'watch' };
  }

  protected async evaluateRaw(
    expression: string,
    frame: DriverFrame,
    timeoutMs?: number,
  ): Promise<Dap.Variable> {
    try {
      const args = this.evaluateArguments(expression, frame);
      const { result, ...rest } = await this.dap.request<Dap.EvaluateResponse['body']>(
        'evaluate',
        args,
        timeoutMs,
      );
      return { ...rest, name: expression, value: result };
    } catch (error) {
      if (isKind(error, 'debugger') && SYNTAX_ERROR.test(error.message))
        throw new BreakwaterError('syntax', error.message);
      if (!isKind(error, 'timeout')) throw error;
      throw timedOut(
        'It did not finish in time and may still be running, which blocks this program. Restart or close the debug session.',
      );
    }
  }

  /** A number as it stands; else the value of a pointer, or the place of any other variable. */
  protected async addressOf(address: string, frame: DriverFrame): Promise<string> {
    if (/^(0x[\da-f]+|\d+)$/i.test(address)) return `0x${BigInt(address).toString(16)}`;
    const { value, memoryReference } = await this.evaluateRaw(address, frame);
    const found = /^(?:\(.*?\)\s*)?(0x[\da-f]+)/i.exec(value)?.[1] ?? memoryReference;
    if (found === undefined) throw debuggerError(`${address} is ${value}, not an address. Try &${address}.`);
    return found;
  }

  protected onEvent(name: string, body: unknown): void {
    switch (name) {
      case 'initialized':
        this.#initialized.resolve();
        break;
      case 'capabilities':
        Object.assign(this.dapCapabilities, (body as Dap.CapabilitiesEvent['body']).capabilities);
        break;
      case 'stopped':
        this.events.stopped(this.toStop(body as Dap.StoppedEvent['body']));
        break;
      case 'breakpoint': {
        const { reason, breakpoint } = body as Dap.BreakpointEvent['body'];
        const key = breakpoint.id === undefined ? undefined : this.siteKeys.get(breakpoint.id);
        if (key !== undefined && reason !== 'removed') this.events.bound(key, this.toBinding(breakpoint));
        break;
      }
      case 'output':
        this.onOutput(body as Dap.OutputEvent['body']);
        break;
    }
  }

  protected toStop(body: Dap.StoppedEvent['body']): DriverStop {
    const sites = body.hitBreakpointIds?.flatMap((id) => this.siteKeys.get(id) ?? []);
    return {
      thread: body.threadId ?? 1,
      reason: stopReason(body.reason),
      alone: body.allThreadsStopped === false,
      sites: sites?.length ? sites : undefined,
      description: body.text ?? body.description,
    };
  }

  protected onOutput({ category, output }: Dap.OutputEvent['body']): void {
    if (category === 'stdout' || category === 'stderr') this.host.output(output);
    else if (category !== 'telemetry') this.host.log.debug(`debugger: ${clip(output.trimEnd(), 500)}`);
  }

  /** A request from the debugger, such as `runInTerminal`. */
  protected onRequest(command: string, _args: unknown): Promise<unknown> {
    return Promise.reject(unsupported(`Breakwater does not answer "${command}".`));
  }

  protected onClosed(): void {
    this.events.closed();
    this.#initialized.reject(connectionClosed());
  }

  #onMalformed(cause: string): void {
    const problem = `The debugger sent a malformed DAP frame: ${cause}.`;
    if (this.#opened)
      this.host.note(`${problem} It was skipped; if a reply is missing, repeat the call or restart.`);
    else this.#initialized.reject(debuggerError(`${problem} Check that it is a working DAP debugger.`));
  }
}

export function refuse(sites: readonly Site[], cause: unknown): Binding[] {
  return sites.map(() => ({ verified: false, message: messageOf(cause) }));
}
