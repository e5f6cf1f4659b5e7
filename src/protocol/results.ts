// What the tools return. These names are public: add to them, never rename or drop one.
import type { Capability } from './capabilities.js';

export type State = 'starting' | 'running' | 'paused' | 'exited' | 'failed' | 'closing' | 'closed';

export interface Frame {
  index: number;
  function: string;
  file?: string;
  line?: number;
  /** Code of the runtime or of a dependency. */
  library?: boolean;
  /** The call's arguments, as `a=1, b='x'`. Given at an exception. */
  args?: string;
}

export interface Variable {
  name: string;
  value: string;
  type?: string;
  changed?: boolean;
  /** The value at the previous stop, when it changed. */
  previous?: string;
  children?: Variable[];
  /** How many children there are, when `children` holds only some. */
  total?: number;
  /** One of the test runner's own objects. A report's text leaves it out. */
  runner?: boolean;
}

export interface ExceptionCause {
  type: string;
  message: string;
  file?: string;
  line?: number;
  /** Innermost first. The indexes go on from those of the stop's own stack. */
  stack?: Frame[];
  /** Those of its innermost user frame. */
  locals?: Variable[];
}

export interface ExceptionInfo {
  type: string;
  message: string;
  /** Of a failed comparison, where the test runner knows them. */
  expected?: string;
  actual?: string;
  /** What else the language prints with it: its own fields, or notes that were added to it. */
  details?: string;
  /** What led to it, nearest cause first. */
  causes?: ExceptionCause[];
}

export type StopReason = 'breakpoint' | 'step' | 'exception' | 'pause' | 'entry' | 'data' | 'until';

export interface Stop {
  reason: StopReason;
  function: string;
  file?: string;
  line?: number;
  thread: number;
  /** Given when the program has several threads or processes. */
  threadName?: string;
  /** The index of the frame that this stop, its source and its locals describe. */
  frame: number;
  breakpoint?: number;
  hit?: number;
  returned?: string;
  exception?: ExceptionInfo;
  /** The full name of the test that failed here. */
  test?: string;
  /** For a data breakpoint: what was written. */
  data?: { name: string; old?: string; new?: string };
}

export interface Shown {
  expression: string;
  value?: string;
  error?: string;
}

export interface ThreadGroup {
  names: string[];
  ids: number[];
  /** How many threads share this stack, when `names` and `ids` hold only some. */
  count?: number;
  stack: Frame[];
  /** The source line of the innermost user frame. */
  source?: string;
}

export interface CallSite {
  function: string;
  file?: string;
  line?: number;
}

export interface RecordRow {
  hit: number;
  values: Record<string, string>;
  /** The row's position among those of all breakpoints. Given when several record or trace. */
  order?: number;
  /** Of a traced call: how many traced calls were around it. */
  depth?: number;
  /** Of a recorded row: how many traced calls were under way. */
  within?: number;
  /** Which function was called, where the breakpoint names several, as `Cart.*` does. */
  function?: string;
  caller?: CallSite;
  returned?: string;
  threw?: string;
  /** How many rows follow that are not listed: equal to this one, then different from it. */
  repeats?: number;
  skipped?: number;
}

export interface Records {
  breakpoint: number;
  hits: number;
  /** `cart.py:14`'s parts, or the traced function. */
  file?: string;
  line?: number;
  function?: string;
  rows: RecordRow[];
  /** How many rows `inspect` can page through. */
  kept: number;
  /** Its rows are calls. */
  trace?: boolean;
}

export interface BreakpointStatus {
  id: number;
  verified: boolean;
  file?: string;
  line?: number;
  function?: string;
  data?: string;
  condition?: string;
  hit?: string;
  record?: string[];
  log?: string;
  trace?: boolean;
  hits?: number;
  message?: string;
}

export interface Exit {
  code?: number;
  signal?: string;
}

export interface Reaped {
  pid: number;
  command: string;
}

export interface SourceExcerpt {
  /** The number of the first line. */
  start: number;
  lines: string[];
}

export interface Report {
  session: string;
  state: State;
  stop?: Stop;
  /** Around the stop or the crash. While the program runs: the loop around the frame of `locals`. */
  source?: SourceExcerpt;
  /** Also of a crash that ended the program without a stop. */
  stack?: Frame[];
  /** The stack's true depth, when `stack` holds only part of it. */
  stackDepth?: number;
  /** While the program runs: those of the first of `threads`, in its innermost user frame. */
  locals?: Variable[];
  /** The lines of that frame that were seen to run again and again. */
  repeating?: { line: number; text: string }[];
  /** How many locals there are, when `locals` holds only some. */
  localCount?: number;
  /** Variables from outside the function that the line names, or that the last step changed. */
  globals?: Variable[];
  show?: Shown[];
  threads?: ThreadGroup[];
  /** What the program waits for: pending tasks, or what keeps its event loop alive. */
  pending?: string[];
  /** The pids of processes that a signal such as SIGSTOP has stopped. The debugger cannot move them. */
  suspended?: number[];
  /** The lines that a repeated step passed, in brief. */
  path?: string;
  records?: Records[];
  breakpoints?: BreakpointStatus[];
  output?: string;
  exit?: Exit;
  /** With `repeat`: which run this is. */
  runs?: number;
  reason?: string;
  reaped?: Reaped[];
  notes?: string[];
}

export interface Evaluation {
  expression: string;
  value?: string;
  type?: string;
  children?: Variable[];
  /** How many children (or characters, for a string) there are, when only some are shown. */
  total?: number;
  error?: string;
}

export interface OutputPage {
  output: string;
  cursor: number;
  dropped?: number;
}

export interface Pids {
  worker?: number;
  adapter?: number;
  program?: number;
}

export interface SessionSummary {
  session: string;
  state: State;
  language: string;
  command?: string;
  reason?: string;
  exit?: Exit;
  pids: Pids;
  /** What its debugger can do beyond what all can. Known once it has connected. */
  capabilities?: readonly Capability[];
  restarts?: number;
  teardown?: { pending_since: string; survivors: number[] };
  mirror?: { port: number; token: string };
}

export interface Sessions {
  capacity: { used: number; limit: number };
  sessions: SessionSummary[];
}

export interface Closed {
  session: string;
  verified: boolean;
  survivors: number[];
  reaped: Reaped[];
  /** What went wrong in leaving an attached program. */
  notes?: string[];
}

export type Endpoint =
  | { state: 'not_checked' }
  | {
      state: 'checked';
      health: 'healthy' | 'unhealthy' | 'unknown';
      target: string;
      httpStatus?: number;
      elapsedMs: number;
      error?: string;
    };

export interface Health {
  /** `alive` is absent when it is unknown. */
  process: { state: State; pid?: number; alive?: boolean };
  endpoint: Endpoint;
  logs?: string;
  notes?: string[];
}
