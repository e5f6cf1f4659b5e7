import type { Binding, ExceptionMode, ProbeEvent } from '../../protocol/breakpoints.js';
import { unsupported } from '../../protocol/errors.js';
import type { Motion } from '../../protocol/messages.js';
import type { Evaluation, ExceptionInfo, Variable } from '../../protocol/results.js';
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
} from '../driver.js';
import type { Host } from '../language.js';
import type { Adapter } from './adapter.js';

/** The adapter ends an overdue evaluation itself, and needs time to do it and to say so. */
const ABORT_MS = 30_000;
const COMPILE_MS = 120_000;

export type JvmEvent = { vm: number } & (
  | { event: 'connected' }
  | { event: 'stopped'; stop: DriverStop }
  | { event: 'probe'; probe: ProbeEvent }
  | { event: 'bound'; key: string; binding: Binding }
  | { event: 'loaded'; file: string }
  | { event: 'note'; text: string }
  | { event: 'closed'; exited: boolean }
);

export interface JvmSetup {
  adapter: Adapter;
  host: Host;
  vm: number;
  stopOnEntry?: boolean;
}

/** One JVM. The adapter does the work, breakpoints' probes included. */
export class JavaDriver implements Driver {
  readonly reportsLoads = true;

  constructor(
    private readonly setup: JvmSetup,
    readonly events: DriverEvents,
  ) {}

  handle(event: Exclude<JvmEvent, { event: 'connected' }>): void {
    switch (event.event) {
      case 'stopped':
        return this.events.stopped(event.stop);
      case 'probe':
        return this.events.probes([event.probe]);
      case 'bound':
        return this.events.bound(event.key, event.binding);
      case 'loaded':
        return this.events.loaded(event.file);
      case 'note':
        return this.setup.host.note(event.text);
      case 'closed':
        // JDWP tells that a JVM exits, but not with which code. That of a launched one is seen anyway.
        if (event.exited) this.setup.host.programExited({});
        return this.events.closed();
    }
  }

  async open(configure: () => Promise<void>): Promise<void> {
    await configure();
    await this.#ask('start', { stopOnEntry: this.setup.stopOnEntry });
  }

  detach(terminate: boolean): Promise<void> {
    return this.#ask('detach', { terminate });
  }

  runnerOf(): ProbeRunner {
    return 'driver';
  }

  setLineSites(file: string, sites: LineSite[]): Promise<Binding[]> {
    return this.#ask('setSites', { group: file, sites });
  }

  setFunctionSites(sites: FunctionSite[]): Promise<Binding[]> {
    return this.#ask('setSites', { group: 'function', sites });
  }

  setDataSites(sites: DataSite[], frame: DriverFrame | undefined): Promise<Binding[]> {
    return this.#ask('setSites', { group: 'data', sites, ...(frame && at(frame)) });
  }

  setExceptions(mode: ExceptionMode): Promise<void> {
    return this.#ask('setExceptions', { mode });
  }

  async resume(motion: Motion, thread: number): Promise<void> {
    if (motion === 'step_back' || motion === 'reverse') {
      throw unsupported(
        'The JVM cannot run backwards. Set an earlier breakpoint (with hit or condition) and restart.',
      );
    }
    await this.#ask('resume', { motion, thread });
  }

  pause(thread?: number): Promise<void> {
    return this.#ask('pause', { thread });
  }

  threads(): Promise<DriverThread[]> {
    return this.#ask('threads');
  }

  stack(thread: number, start: number, count: number): Promise<DriverStack> {
    return this.#ask('stack', { thread, start, count });
  }

  sample(): Promise<(DriverThread & { frames: DriverFrame[] })[]> {
    return this.#ask('sample');
  }

  pending(): Promise<string[]> {
    return this.#ask('pending');
  }

  variables(frame: DriverFrame, scope: 'locals' | 'globals'): Promise<Variable[]> {
    return this.#ask('variables', { ...at(frame), scope });
  }

  argumentsOf(frame: DriverFrame): Promise<string | undefined> {
    return this.#ask('arguments', at(frame));
  }

  evaluate(
    expression: string,
    frame: DriverFrame,
    options: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>> {
    return this.#ask('evaluate', { ...at(frame), expression, ...options }, options.timeoutMs + ABORT_MS);
  }

  test(expression: string, frame: DriverFrame): Promise<boolean> {
    return this.#ask('test', { ...at(frame), expression });
  }

  exception({ thread }: DriverStop): Promise<ExceptionInfo> {
    return this.#ask('exception', { thread });
  }

  returned(): Promise<string | undefined> {
    return this.#ask('returned');
  }

  reload(): Promise<string[]> {
    return this.#ask('reload', {}, COMPILE_MS);
  }

  source(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  memory(): Promise<string[]> {
    return Promise.reject(unsupported('The JVM does not show raw memory. Use evaluate to see a value.'));
  }

  disassembly(): Promise<string[]> {
    return Promise.reject(
      unsupported('Java has no disassembly here. Use inspect {what: "source"}, or run javap -c.'),
    );
  }

  #ask<Result>(command: string, args: object = {}, timeoutMs?: number): Promise<Result> {
    return this.setup.adapter.request(command, { vm: this.setup.vm, ...args }, timeoutMs);
  }
}

/** A frame's id is its index in its thread. */
function at({ thread, id }: DriverFrame): { thread: number; frame: number } {
  return { thread, frame: id };
}
