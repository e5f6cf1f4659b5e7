import path from 'node:path';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { CallsEnded, Outcome } from './adapter/returns.js';
import type { StopEvent } from './adapter/run-controller.js';
import type { FunctionRequest } from './adapter/session.js';
import type { Binding, ExceptionMode } from '../../protocol/breakpoints.js';
import type { Capability } from '../../protocol/capabilities.js';
import { fromWire, type WireError } from '../../protocol/errors.js';
import type { Variable } from '../../protocol/results.js';
import type { DriverException, DriverFrame, DriverStop, FunctionSite, ProbeRunner, Site } from '../driver.js';
import { DapDriver, type DapSetup } from '../shared/dap-driver.js';
import type { Declarations } from './declarations.js';

/** The adapter interrupts an evaluation itself, and needs a moment to say so. */
const INTERRUPT_MS = 5000;

/** A test's `$this`, whose preview is all PHPUnit's own properties. */
const TEST_CASE = /^\w+ \{(backupGlobals|preserveGlobalState): /;

export function isLibrary(file: string): boolean {
  return !path.isAbsolute(file) || /[\\/]vendor[\\/]|^\/usr\/(local\/)?(share|bin|lib)\/|\.phar$/.test(file);
}

export class PhpDriver extends DapDriver {
  override capabilities: readonly Capability[] = ['loads', 'traceResults'];
  #stop: Partial<StopEvent> = {};
  #timeoutMs: number | undefined;
  /** The traced calls under way, outermost first. */
  readonly #followed: { depth: number; ended: (outcome: Outcome) => void }[] = [];

  constructor(
    setup: Pick<DapSetup, 'streams' | 'host' | 'events'>,
    private readonly declarations: Declarations,
  ) {
    super({ ...setup, adapterId: 'xdebug', request: 'launch', arguments: {} });
  }

  override runnerOf(site: Site): ProbeRunner {
    return conditionOf(site) === undefined ? 'worker' : 'filtered';
  }

  override async setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    const breakpoints = sites.map(({ place, probes }): FunctionRequest => {
      const name = place.name.replace(/^\\|\(\)$/g, '').replace(/->|[#.]/, '::');
      return {
        name,
        declarations: this.declarations.find(name, place.file),
        traced: probes.some(({ trace }) => trace),
      };
    });
    await this.sendSites('setFunctionBreakpoints', sites, { breakpoints });
    const message =
      "not found in the project; a library's function needs its full name, as Vendor\\Class::method";
    return breakpoints.map(({ declarations: [first] }) =>
      first
        ? { verified: true, file: first.file, line: first.first, message: first.caveat }
        : { verified: false, pending: true, message },
    );
  }

  /** A name in PHP never falls back on a global: one that a function declares `global` is among its locals. */
  override async variables(
    frame: DriverFrame,
    scope: 'locals' | 'globals',
    names?: string[],
  ): Promise<Variable[]> {
    const variables = names ? [] : await super.variables(frame, scope);
    return variables.map((each) => (TEST_CASE.test(each.value) ? { ...each, runner: true } : each));
  }

  override async test(expression: string, frame: DriverFrame): Promise<boolean> {
    return (await this.evaluateRaw(`(bool) (${expression}\n)`, frame)).value === 'true';
  }

  override exception(): Promise<DriverException> {
    return Promise.resolve(this.#stop.thrown ?? { type: 'Exception', message: '' });
  }

  override returned(): Promise<string | undefined> {
    return Promise.resolve(this.#stop.returned);
  }

  followCall(ended: (outcome: Outcome) => void): void {
    this.#followed.push({ depth: this.#stop.depth ?? 0, ended });
  }

  protected override siteFields(site: Site): object {
    return { condition: conditionOf(site) };
  }

  protected override toBinding(breakpoint: Dap.Breakpoint): Binding {
    return { ...super.toBinding(breakpoint), message: breakpoint.message };
  }

  protected override exceptionFilters(mode: ExceptionMode): string[] {
    return [mode];
  }

  protected override isLibrary(file: string | undefined): boolean {
    return file === undefined || isLibrary(file);
  }

  protected override evaluateArguments(expression: string, frame: DriverFrame): Dap.EvaluateArguments {
    return Object.assign(super.evaluateArguments(expression, frame), { timeoutMs: this.#timeoutMs });
  }

  protected override async evaluateRaw(
    expression: string,
    frame: DriverFrame,
    timeoutMs?: number,
  ): Promise<Dap.Variable> {
    this.#timeoutMs = timeoutMs;
    const result: Dap.Variable & { failure?: WireError } = await super.evaluateRaw(
      expression,
      frame,
      timeoutMs && timeoutMs + INTERRUPT_MS,
    );
    if (result.failure) throw fromWire(result.failure);
    return result;
  }

  protected override toStop(body: Dap.StoppedEvent['body']): DriverStop {
    this.#stop = body as StopEvent;
    return {
      ...super.toStop(body),
      test: this.#stop.thrown && this.#stop.test,
      testOutput: this.#stop.testOutput,
    };
  }

  protected override onEvent(name: string, body: unknown): void {
    if (name === 'loadedSource')
      this.events.loaded((body as Dap.LoadedSourceEvent['body']).source.path ?? '');
    else if (name === 'callsEnded') this.#endCalls(body as CallsEnded);
    else super.onEvent(name, body);
  }

  #endCalls({ depth, outcome }: CallsEnded): void {
    while ((this.#followed.at(-1)?.depth ?? -1) >= depth) this.#followed.pop()?.ended(outcome);
  }
}

/** Xdebug can test one condition on a line by itself. */
function conditionOf({ place, probes }: Site): string | undefined {
  return place.kind === 'line' && probes.length === 1 ? probes[0]?.condition : undefined;
}
