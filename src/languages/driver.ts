// One connection to a debugger, in the worker's terms. `DapDriver` is the standard implementation.
import type { Binding, ExceptionMode, Place, Probe, ProbeEvent } from '../protocol/breakpoints.js';
import type { Capability } from '../protocol/capabilities.js';
import type { Motion } from '../protocol/messages.js';
import type {
  CallSite,
  Evaluation,
  ExceptionCause,
  ExceptionInfo,
  Stop,
  Variable,
} from '../protocol/results.js';
import type { TestEvent } from '../protocol/test-events.js';
import type { DriverFrame } from './driver-frame.js';
import type { ProjectCode } from './project-code.js';

/** One place with all the breakpoints on it, since debuggers keep one per place. */
export interface Site<P extends Place = Place> {
  /** The same for as long as the place is. */
  key: string;
  place: P;
  probes: Probe[];
}

export type LineSite = Site<Extract<Place, { kind: 'line' }>>;
export type FunctionSite = Site<Extract<Place, { kind: 'function' }>>;
export type DataSite = Site<Extract<Place, { kind: 'data' }>>;

/**
 * Who runs a site's probes:
 * - `worker`: the debugger stops at every pass, and the worker evaluates and resumes. Works anywhere.
 * - `filtered`: the same, but the debugger already skips the passes that fail the condition.
 * - `driver`: the driver does, in the program or the debugger. It sends `probes` events and stops only for a hit.
 */
export type ProbeRunner = 'worker' | 'filtered' | 'driver';

export type { DriverFrame };

/** A frame that is no longer on a stack: one of an exception's cause, or of a crash. */
export interface PastFrame extends Omit<DriverFrame, 'id' | 'thread'> {
  /** Where the frame still exists. `variables` and `evaluate` then take it, with the stopped thread. */
  id?: number;
  /** Without `id`: the values that were kept, if any. */
  locals?: Variable[];
}

export interface DriverCause extends Omit<ExceptionCause, 'stack' | 'locals'> {
  /** Innermost first. With them, `file` and `line` may be left out. */
  frames?: PastFrame[];
}

/** `message`, `expected` and `actual` come whole, up to 100,000 characters: the report finds where they differ. */
export interface DriverException extends Omit<ExceptionInfo, 'causes'> {
  causes?: DriverCause[];
}

/** An exception that left the user's code, and that a framework caught. */
export interface CaughtException {
  type: string;
  message: string;
  /** The innermost user frame. */
  at: CallSite;
  /** The framework's name. */
  by?: string;
}

export interface DriverStack {
  frames: DriverFrame[];
  /** How many frames the thread has, as far as is known. */
  depth: number;
}

export interface DriverThread {
  id: number;
  name: string;
}

export interface SampledThread extends DriverThread {
  frames: DriverFrame[];
  /** Of the innermost user frame. A few threads' are enough, the main thread's first. */
  locals?: Variable[];
  /** The lines of that frame that were seen to run more than once. */
  repeating?: number[];
}

export interface DriverStop {
  thread: number;
  reason: 'breakpoint' | 'step' | 'exception' | 'pause' | 'entry' | 'data';
  /** Only this thread is stopped; the connection's others run on. */
  alone?: boolean;
  /** A step has ended here, though it may have begun in another thread: an async task can move. */
  endsStep?: boolean;
  /** The keys of the sites that were reached, if the debugger says. Else the worker goes by the top frame. */
  sites?: string[];
  /** The ids of the probes that decided to stop, for sites that the driver runs. */
  probes?: number[];
  /** The debugger's own words for the stop. */
  description?: string;
  data?: Stop['data'];
  /** The failure here need not end the open calls, as a sanitizer's finding or a handled signal need not. */
  mayGoOn?: boolean;
  /** The full name of the test that failed here. */
  test?: string;
  /** All that the running test has printed or logged and its runner still holds back, without headings. */
  testOutput?: string;
}

export interface EvaluateOptions {
  /** Levels of children to return. With 0, the one-line value alone. */
  depth: number;
  /** The page of the first level's children, or of a string's characters. */
  start: number;
  count?: number;
  timeoutMs: number;
}

export interface DriverEvents {
  stopped(stop: DriverStop): void;
  /** The debugger has let one thread run, or all, whether or not it was asked to. */
  resumed(thread?: number): void;
  /** In the order in which they happened, across all probes. */
  probes(events: ProbeEvent[]): void;
  /** A site bound, moved or failed after it was set. */
  bound(key: string, binding: Binding): void;
  /** The program has loaded this file. Needed only for files with breakpoints, and with the `loads` capability. */
  loaded(file: string): void;
  /**
   * Breakpoints may have been passed unseen, so no "never" can be said: of `file` alone, if given.
   * `cause` is a clause without a full stop, such as `a forked child was not followed`.
   */
  tracingLost(cause: string, file?: string): void;
  /** The process is ending, and every count has been sent. */
  finished(): void;
  test(event: TestEvent): void;
  /** The program goes on, and the next reply notes it. */
  caught(exception: CaughtException): void;
  /** The connection is over. That alone does not end the debug session. */
  closed(): void;
}

/** Values are one line in the language's own notation, of about 200 characters at most, and say their true size. */
export interface Driver {
  /** Known from the time that `open` calls `configure`. */
  readonly capabilities: readonly Capability[];
  /** The process that this connection debugs, if it is on this machine. */
  readonly pid?: number;
  /** The main thread's id, where that never varies. A stop in it then needs no list of threads. */
  readonly mainThread?: number;
  /** With it, the stepping recorder is faster, and tells tests apart. */
  readonly code?: ProjectCode;

  /** The handshake. `configure` sets breakpoints and exceptions; the program must not run before it resolves. */
  open(configure: () => Promise<void>): Promise<void>;
  /**
   * Leaves the process running, with no breakpoints; with `terminate`, ends it without letting it run on.
   * At the end of a launch it is called for paused connections, and for a program that the debugger started.
   */
  detach(terminate: boolean): Promise<void>;

  runnerOf(site: Site): ProbeRunner;
  /** Each of the three replaces the earlier sites of its kind (and file), and answers in the same order. */
  setLineSites(file: string, sites: LineSite[]): Promise<Binding[]>;
  setFunctionSites(sites: FunctionSite[]): Promise<Binding[]>;
  /** Names are looked up in `frame`. Without one, answer `pending`: it is called again at the next stop. */
  setDataSites(sites: DataSite[], frame: DriverFrame | undefined): Promise<Binding[]>;
  setExceptions(mode: ExceptionMode): Promise<void>;

  /** Rejects, with the program still stopped, if the motion is not possible. */
  resume(motion: Motion, thread: number): Promise<void>;
  /** Asks for a stop with reason `pause`. */
  pause(thread?: number): Promise<void>;

  threads(): Promise<DriverThread[]>;
  stack(thread: number, start: number, count: number): Promise<DriverStack>;
  /** Every thread's stack, for a debugger that can tell while they run. Otherwise the worker pauses briefly. */
  sample?(): Promise<SampledThread[]>;
  /** What the program waits for besides its threads, a line each: pending tasks, open handles. */
  pending?(): Promise<string[]>;

  /** With `names`, the rest may be left out. They should be: this is asked at most stops. */
  variables(frame: DriverFrame, scope: 'locals' | 'globals', names?: string[]): Promise<Variable[]>;
  /** A frame's arguments, as `a=1, b='x'`. */
  argumentsOf?(frame: DriverFrame): Promise<string | undefined>;
  /** Rejects with the language's own error text; on a timeout, with a `timeout` error that says what state it left. */
  evaluate(
    expression: string,
    frame: DriverFrame,
    options: EvaluateOptions,
  ): Promise<Omit<Evaluation, 'expression'>>;
  /** Whether the expression is true by the language's rules. Rejects as `evaluate` does. */
  test(expression: string, frame: DriverFrame): Promise<boolean>;
  exception(stop: DriverStop, frames: DriverFrame[]): Promise<DriverException>;
  /** What the call that a `step_out` left has returned. */
  returned(frame: DriverFrame): Promise<string | undefined>;
  /** For a traced call that the worker has just noted at its start: `ended` is to be told how it ends. */
  followCall?(ended: (outcome: { returned?: string; threw?: string }) => void): void;
  /** Loads changed code into the running program, and names what was replaced. */
  reload?(): Promise<string[]>;
  /** The text of a frame's source, when it is in no local file. */
  source(frame: DriverFrame): Promise<string | undefined>;
  /** `address` is a number or an expression; `start` and `count` are in bytes. */
  memory(address: string, frame: DriverFrame, start: number, count: number): Promise<string[]>;
  /** `start` and `count` are in instructions, from `address` or the frame's own. */
  disassembly(
    address: string | undefined,
    frame: DriverFrame,
    start: number,
    count: number,
  ): Promise<string[]>;
}
