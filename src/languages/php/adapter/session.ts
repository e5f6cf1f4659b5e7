import type { Socket } from 'node:net';
import path from 'node:path';
import { Event, InitializedEvent, Response } from '@vscode/debugadapter';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { ExceptionMode } from '../../../protocol/breakpoints.js';
import { isKind, messageOf, toWire, unsupported } from '../../../protocol/errors.js';
import { ignore } from '../../../support/async.js';
import { within } from '../../../support/deadline.js';
import { InProcessSession } from '../../shared/in-process.js';
import type { Declaration } from '../declarations.js';
import type { SourceLines } from '../lines.js';
import { Breakpoints, type Wanted } from './breakpoints.js';
import { DbgpConnection } from './connection.js';
import { Exceptions } from './exceptions.js';
import { runningTest } from './failure.js';
import { Interrupts } from './interrupts.js';
import { LinePasses } from './line-passes.js';
import type { CallsEnded } from './returns.js';
import type { Move } from './step-plan.js';
import { RunController, type StopEvent } from './run-controller.js';
import { readStack, type Location } from './stack.js';
import { phpString, Variables } from './variables.js';

export interface DbgpOptions {
  /** The PHP file that is loaded into the script before it starts. */
  helper: string;
  isLibrary: (file: string) => boolean;
  lines: SourceLines;
  stopOnEntry: boolean;
  /** Xdebug has refused a feature of its protocol, and this is what goes missing. */
  onRefused: (loss: string) => void;
}

/** DAP's function breakpoint, with the project's declarations of that name. */
export interface FunctionRequest extends Dap.FunctionBreakpoint {
  declarations: Declaration[];
  traced: boolean;
}

const THREAD = 1;
const TEST_RUNNER = /phpunit|pest/;
/** Each with what goes missing where Xdebug refuses it. */
const FEATURES = {
  resolved_breakpoints: 'breakpoints cannot be verified',
  notify_ok: 'breakpoints cannot be verified',
  breakpoint_details: 'function breakpoints do not stop',
  breakpoint_include_return_value: 'step_out shows no returned value',
};
/** How long a change to a running script's breakpoints may take before it is answered as pending. */
const CHANGE_MS = 2000;
/** The helper's clock starts a little after ours. */
const ALARM_SLACK_MS = 250;

/** DAP for one Xdebug connection: one script, or one request of a web server. A frame's id is its level. */
export class DbgpSession extends InProcessSession {
  readonly #dbgp: DbgpConnection;
  readonly #variables: Variables;
  readonly #breakpoints: Breakpoints;
  readonly #exceptions: Exceptions;
  readonly #controller: RunController;
  readonly #interrupts: Interrupts;
  #name = 'php';
  #stack: Promise<Location[]> | undefined;

  constructor(
    socket: Socket,
    private readonly options: DbgpOptions,
  ) {
    super();
    const isHelper = (file: string): boolean => path.dirname(file) === path.dirname(options.helper);
    const isLibrary = (file: string): boolean => isHelper(file) || options.isLibrary(file);
    this.#dbgp = new DbgpConnection(socket);
    this.#variables = new Variables(this.#dbgp);
    this.#exceptions = new Exceptions(this.#dbgp, this.#variables, isLibrary);
    this.#breakpoints = new Breakpoints(this.#dbgp, {
      changed: (breakpoint) => this.sendEvent(new Event('breakpoint', { reason: 'changed', breakpoint })),
      loaded: (file) => this.sendEvent(new Event('loadedSource', { reason: 'new', source: { path: file } })),
    });
    this.#interrupts = new Interrupts(this.#dbgp, this.#variables);
    const passes = new LinePasses(options.lines);
    const callsEnded = (ended: CallsEnded): void => this.sendEvent(new Event('callsEnded', ended));
    const script = { isHelper, isLibrary, interrupts: this.#interrupts, passes, callsEnded };
    this.#controller = new RunController(this.#dbgp, this.#breakpoints, this.#exceptions, script);
    // Answers that are already on their way go out first.
    void this.#dbgp.closed.then(() => setImmediate(() => this.stop()));
  }

  override shutdown(): void {
    this.#dbgp.close();
  }

  protected override dispatchRequest(request: Dap.Request): void {
    const response: Dap.Response = new Response(request);
    Promise.resolve()
      .then(() => this.#answer(request.command, request.arguments))
      .then(
        (body) => this.sendResponse({ ...response, body }),
        (error: unknown) => this.sendResponse({ ...response, success: false, message: messageOf(error) }),
      );
  }

  #answer(command: string, args: unknown): unknown {
    switch (command) {
      case 'initialize':
        return { supportsConfigurationDoneRequest: true, supportsFunctionBreakpoints: true };
      case 'launch':
        return this.#prepare();
      case 'configurationDone':
        if (this.options.stopOnEntry) this.#move('stepIn', 'entry');
        else this.#move('continue');
        return {};
      case 'setBreakpoints':
        return this.#setLines(args as Dap.SetBreakpointsArguments);
      case 'setFunctionBreakpoints':
        return this.#setFunctions(args as { breakpoints: FunctionRequest[] });
      case 'setExceptionBreakpoints': {
        const [mode = 'none'] = (args as { filters: ExceptionMode[] }).filters;
        return this.#change(() => this.#exceptions.setMode(mode));
      }
      case 'continue':
      case 'next':
      case 'stepIn':
      case 'stepOut':
        this.#move(command);
        return {};
      case 'pause':
        this.#controller.pause();
        return {};
      case 'threads':
        return { threads: [{ id: THREAD, name: this.#name }] };
      case 'stackTrace':
        return this.#stackTrace(args as Dap.StackTraceArguments);
      case 'scopes':
        return { scopes: this.#variables.scopes((args as Dap.ScopesArguments).frameId) };
      case 'variables':
        return this.#variables.children(args as Dap.VariablesArguments).then((variables) => ({ variables }));
      case 'evaluate':
        return this.#evaluate(args as Dap.EvaluateArguments);
      case 'disconnect':
        this.#disconnect(args as Dap.DisconnectArguments);
        return {};
      default:
        throw unsupported(`Xdebug has no "${command}".`);
    }
  }

  async #prepare(): Promise<void> {
    const pid = Number((await this.#dbgp.greeting).attributes.appid);
    for (const [n, loss] of Object.entries(FEATURES)) {
      this.#dbgp.send('feature_set', { n, v: 1 }).catch((error: unknown) => {
        if (isKind(error, 'debugger')) this.options.onRefused(loss);
      });
    }
    const facts = await this.#variables.call(`require ${phpString(this.options.helper)}`);
    const [interruptible, ...name] = facts.split(' ');
    if (name.length === 0) this.options.onRefused('pause, evaluate and conditions will fail');
    else this.#name = name.join(' ');
    if (interruptible === 'yes') await this.#interrupts.enable(pid);
    this.sendEvent(new InitializedEvent());
  }

  async #setLines({ source, breakpoints: requests = [] }: Dap.SetBreakpointsArguments): Promise<object> {
    const { lines } = this.options;
    const file = source.path ?? '';
    const wanted: Wanted[] = [];
    const breakpoints = requests.map((request) => {
      const { line, message } = lines.place(file, request.line);
      if (line === undefined) return this.#breakpoints.create({ reason: 'failed', message });
      const breakpoint = this.#breakpoints.create({ line, source, message });
      // Xdebug would test the condition at each statement of the line, and not only as the pass begins.
      const condition = lines.breaksPerPass(file, line) === 1 ? request.condition : undefined;
      wanted.push({ breakpoint, at: line, condition });
      return breakpoint;
    });
    await this.#change(() => this.#breakpoints.replaceLines(file, wanted));
    return { breakpoints };
  }

  async #setFunctions({ breakpoints: requests }: { breakpoints: FunctionRequest[] }): Promise<object> {
    const wanted: Wanted[] = [];
    const breakpoints = requests.map(({ name, declarations, traced }) => {
      const breakpoint = this.#breakpoints.create();
      if (declarations.length === 0) wanted.push({ breakpoint, at: name, traced });
      for (const declaration of declarations) {
        wanted.push(...declaration.names.map((at) => ({ breakpoint, at, declaration, traced })));
      }
      return breakpoint;
    });
    await this.#change(async () => {
      await this.#breakpoints.replaceFunctions(wanted);
      await this.#exceptions.setTracing(requests.some(({ traced }) => traced));
    });
    return { breakpoints };
  }

  async #change(task: () => Promise<void>): Promise<void> {
    await within(this.#controller.whenStopped(task), CHANGE_MS);
  }

  #move(move: Move, reason?: StopEvent['reason']): void {
    this.#stack = undefined;
    this.#variables.forget();
    this.#variables.limitToPreviews();
    const finish = (stop?: StopEvent): void => {
      if (!stop) {
        this.#dbgp.close();
        return;
      }
      const why = stop.reason === 'step' ? (reason ?? 'step') : stop.reason;
      this.sendEvent(
        new Event('stopped', { ...stop, reason: why, threadId: THREAD, allThreadsStopped: true }),
      );
    };
    this.#controller
      .run(move)
      .then((stop) => stop && this.#withTest(stop))
      .then(finish, () => finish());
  }

  async #withTest(stop: StopEvent): Promise<StopEvent> {
    if (!stop.thrown && !TEST_RUNNER.test(this.#name)) return stop;
    return { ...stop, ...(await runningTest(this.#variables).catch(ignore)) };
  }

  async #stackTrace({ startFrame = 0, levels = Infinity }: Dap.StackTraceArguments): Promise<object> {
    const all = await (this.#stack ??= readStack(this.#dbgp));
    const first = this.#controller.hidden + startFrame;
    const stackFrames = all.slice(first, first + levels).map(({ name, file, line }, index) => ({
      id: first + index,
      name,
      line,
      column: 1,
      source: { path: file },
    }));
    return { stackFrames, totalFrames: all.length - this.#controller.hidden };
  }

  async #evaluate(args: Dap.EvaluateArguments & { timeoutMs?: number }): Promise<object> {
    const { expression, frameId = 0, timeoutMs = 10_000 } = args;
    const file = (await (this.#stack ??= readStack(this.#dbgp)))[frameId]?.file ?? '';
    // The helper ends an evaluation at a signal that comes after its deadline.
    const alarm = setInterval(() => this.#interrupts.interruptEvaluation(), timeoutMs + ALARM_SLACK_MS);
    try {
      const { value, ...rest } = await this.#variables.evaluate(expression, frameId, file, timeoutMs / 1000);
      return { ...rest, result: value };
    } catch (error) {
      // A DAP refusal has no place for the error's kind.
      return { failure: toWire(error) };
    } finally {
      clearInterval(alarm);
    }
  }

  /** `stop` would run destructors and shutdown functions, so a script that is to end stays put for the reaper. */
  #disconnect({ terminateDebuggee }: Dap.DisconnectArguments): void {
    if (!terminateDebuggee) this.#dbgp.send('detach').catch(ignore);
  }
}
