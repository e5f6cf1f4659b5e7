import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { isAlive, isDying } from '../../containment/identity.js';
import type { Binding, ExceptionMode } from '../../protocol/breakpoints.js';
import { badInput, debuggerError, isKind, messageOf, unsupported } from '../../protocol/errors.js';
import { exitFromStatus } from '../shared/exit-status.js';
import { ignore } from '../../support/async.js';
import { clip } from '../../support/text.js';
import type { DataSite, DriverFrame, DriverStop } from '../driver.js';
import type { AttachPlan, LaunchPlan } from '../language.js';
import { DapDriver, refuse, type DapSetup } from '../shared/dap-driver.js';
import { findExecutable } from '../shared/executables.js';
import { PathMap } from '../shared/path-map.js';
import { DebuggerConsole } from './console.js';
import type { Declaration } from './declaration.js';
import { matcher } from './template.js';
import { ConfiguredValues } from './values.js';

const ASSIGNMENT = /^\s*([\w$@.[\]'"]+)\s*=(?![=~>])(.+)$/s;

/** Plain DAP, steered by a declaration. The worker fills in conditions, records and the rest. */
export class ConfiguredDriver extends DapDriver {
  declare protected values: ConfiguredValues;
  readonly #paths: PathMap;
  readonly #isLibraryPath: (file: string) => boolean;
  /** The debugger's ids for the watched variables, which it can look up only while they are in scope. */
  readonly #dataIds = new Map<string, string>();
  readonly #console = new DebuggerConsole(this.host);
  #everStopped = false;
  #ended = false;
  #pid: number | undefined;
  /** Set when the debugger had us start the program, whose exit we then see ourselves. */
  #terminalPid: number | undefined;

  constructor(
    setup: DapSetup,
    private readonly declaration: Declaration,
    private readonly plan: LaunchPlan | AttachPlan,
  ) {
    super(setup);
    this.values = new ConfiguredValues(this.dap, declaration);
    this.#paths = new PathMap('argv' in plan ? [] : plan.pathMappings);
    this.#isLibraryPath = matcher(declaration.libraryPaths);
  }

  override async open(configure: () => Promise<void>): Promise<void> {
    await super.open(configure).catch((error: unknown) => {
      this.#console.report();
      throw error;
    });
    const hasOurStdio = this.#terminalPid !== undefined || this.declaration.inheritsStdio;
    if ('argv' in this.plan && this.plan.tty === true && !hasOurStdio) {
      throw unsupported(
        `"${this.declaration.name}" started the program without our terminal. Launch without tty, or declare a launch that asks for runInTerminal.`,
      );
    }
  }

  /** DAP allows the request only to a debugger that offers filters. */
  override async setExceptions(mode: ExceptionMode): Promise<void> {
    if (
      !this.dapCapabilities.exceptionBreakpointFilters?.length &&
      this.exceptionFilters(mode).length === 0
    ) {
      if (mode === 'all') this.host.note('This debugger offers no way to stop at every exception.');
      return;
    }
    await super.setExceptions(mode).catch((error: unknown) => {
      if (!isKind(error, 'debugger')) throw error;
      this.host.note(
        `The debugger refused its exception filters, so an exception may not stop: ${error.message}`,
      );
    });
  }

  override async setDataSites(sites: DataSite[], frame: DriverFrame | undefined): Promise<Binding[]> {
    if (!this.dapCapabilities.supportsDataBreakpoints) return super.setDataSites(sites, frame);
    const bindings = await Promise.all(sites.map((site) => this.#lookUp(site, frame)));
    const found = sites.filter((_, index) => !bindings[index]);
    const breakpoints = found.map(({ key }) => ({ dataId: this.#dataIds.get(key), accessType: 'write' }));
    const set = await this.sendSites('setDataBreakpoints', found, { breakpoints }).catch((error: unknown) =>
      refuse(found, error),
    );
    return bindings.map((binding) => binding ?? set.shift() ?? { verified: false });
  }

  override async returned(frame: DriverFrame): Promise<string | undefined> {
    return this.declaration.returnVariable === undefined ? undefined : this.values.returned(frame.id);
  }

  protected override initializeArguments(): Dap.InitializeRequestArguments {
    return { ...super.initializeArguments(), supportsRunInTerminalRequest: 'argv' in this.plan };
  }

  protected override exceptionFilters(mode: ExceptionMode): string[] {
    return (mode === 'none' ? [] : this.declaration.exceptionFilters[mode]) ?? super.exceptionFilters(mode);
  }

  protected override toLocal(file: string): string {
    return this.#paths.toLocal(file);
  }

  protected override toRemote(file: string): string {
    return this.#paths.toRemote(file);
  }

  protected override isLibrary(file: string | undefined, frame: Dap.StackFrame): boolean {
    return super.isLibrary(file, frame) || this.#isLibraryPath(file?.replaceAll('\\', '/') ?? '');
  }

  protected override evaluateArguments(expression: string, frame: DriverFrame): Dap.EvaluateArguments {
    return { expression, frameId: frame.id, context: this.declaration.evaluateContext ?? 'watch' };
  }

  protected override async evaluateRaw(
    expression: string,
    frame: DriverFrame,
    timeoutMs?: number,
  ): Promise<Dap.Variable> {
    const [, target, value] = ASSIGNMENT.exec(expression) ?? [];
    if (!target || !value || !this.dapCapabilities.supportsSetExpression)
      return super.evaluateRaw(expression, frame, timeoutMs);
    await this.dap.request(
      'setExpression',
      { expression: target, value: value.trim(), frameId: frame.id },
      timeoutMs,
    );
    return super.evaluateRaw(target, frame, timeoutMs);
  }

  protected override onEvent(name: string, body: unknown): void {
    if (name === 'process') this.#onProcess(body as Dap.ProcessEvent['body']);
    else if (name === 'stopped') this.#onStopped(body as Dap.StoppedEvent['body']);
    else if (name === 'continued') this.#onContinued(body as Dap.ContinuedEvent['body']);
    else if (name === 'exited') this.#onExited(body as Dap.ExitedEvent['body']);
    else if (name === 'terminated') void this.#onTerminated();
    else super.onEvent(name, body);
  }

  protected override toStop(body: Dap.StoppedEvent['body']): DriverStop {
    return { ...super.toStop(body), alone: body.allThreadsStopped !== true };
  }

  protected override onOutput(body: Dap.OutputEvent['body']): void {
    const { category = 'console', output } = body;
    if (category === 'important') this.host.note(`The debugger says: ${clip(output.trim(), 1000)}`);
    else if (category === 'console') this.#console.add(output);
    else super.onOutput(body);
  }

  protected override onClosed(): void {
    if (!this.#ended && !this.host.signal.aborted) {
      this.#console.report();
      if (this.#terminalPid !== undefined && !isDying(this.#terminalPid))
        this.events.tracingLost('the debugger left while the program ran on');
    }
    super.onClosed();
  }

  protected override async onRequest(command: string, args: unknown): Promise<unknown> {
    if (command !== 'runInTerminal') return super.onRequest(command, args);
    const {
      args: [word = '', ...rest],
      cwd: folder,
      env: changes,
    } = args as Dap.RunInTerminalRequestArguments;
    const cwd = folder || this.plan.cwd;
    const entries = Object.entries({ ...this.plan.env, ...changes });
    const env = Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
    const file = findExecutable(word, { cwd, env });
    if (!file) throw badInput(`${word} was not found.`);
    this.#terminalPid = (await this.host.spawnProgram({ file, args: rest, cwd, env })).pid;
    return { processId: this.#terminalPid };
  }

  #onStopped(body: Dap.StoppedEvent['body']): void {
    this.#everStopped = true;
    if (body.threadId !== undefined) return this.events.stopped(this.toStop(body));
    this.#findStoppedThread().then(
      (threadId) => this.events.stopped(this.toStop({ ...body, threadId })),
      (error: unknown) =>
        this.host.note(`The debugger stopped in a thread that it did not name: ${messageOf(error)}`),
    );
  }

  /** Only a stopped thread has a stack to read. */
  async #findStoppedThread(): Promise<number> {
    const threads = await this.threads();
    const stacks = await Promise.all(threads.map(({ id }) => this.stack(id, 0, 1).catch(ignore)));
    const [first, ...others] = threads.filter((_, index) => stacks[index]?.frames.length);
    if (!first) throw debuggerError('none has a stack that can be read.');
    if (others.length > 0) {
      this.host.note('The debugger did not say which thread caused the stop; the first is shown.', {
        again: true,
      });
    }
    return first.id;
  }

  #onContinued({ threadId, allThreadsContinued }: Dap.ContinuedEvent['body']): void {
    this.events.resumed(allThreadsContinued === false ? threadId : undefined);
  }

  #onExited({ exitCode }: Dap.ExitedEvent['body']): void {
    this.#ended = true;
    if (exitCode !== 0 || !this.#everStopped) this.#console.report();
    this.host.programExited(exitFromStatus(exitCode));
  }

  /** A pid from behind a port may be another machine's, so only a launch believes it. */
  #onProcess({ systemProcessId, isLocalProcess }: Dap.ProcessEvent['body']): void {
    if (!('argv' in this.plan) || isLocalProcess === false || this.#pid !== undefined) return;
    // Some debuggers name pid 0 first, before the program exists.
    if (systemProcessId === undefined || systemProcessId <= 0) return;
    this.#pid = systemProcessId;
    this.host.programStarted(systemProcessId);
  }

  /** For a program whose exit is not ours to see. Some debuggers tell its code only after a disconnect, and some never. */
  async #onTerminated(): Promise<void> {
    if (!this.#ended) this.#console.report();
    this.#ended = true;
    if (this.#terminalPid !== undefined) return;
    await this.detach(false).catch(ignore);
    if (this.#pid === undefined ? 'argv' in this.plan : !isAlive(this.#pid)) this.host.programExited({});
    this.dap.close();
  }

  /** Undefined once the debugger has an id for it. */
  async #lookUp({ key, place }: DataSite, frame: DriverFrame | undefined): Promise<Binding | undefined> {
    if (this.#dataIds.has(key)) return undefined;
    if (!frame) return { verified: false, pending: true };
    try {
      const args = { name: place.name, frameId: frame.id };
      const { dataId, description } = await this.dap.request<Dap.DataBreakpointInfoResponse['body']>(
        'dataBreakpointInfo',
        args,
      );
      if (dataId === null) return { verified: false, pending: true, message: description };
      this.#dataIds.set(key, dataId);
      return undefined;
    } catch (error) {
      if (!isKind(error, 'debugger')) throw error;
      return { verified: false, pending: true, message: messageOf(error) };
    }
  }
}
