// Everything that crosses IPC between a ProxyManager and its worker.
import type { LogLevel } from '../support/logger.js';
import type { ExceptionMode, Observation, PlacedBreakpoint } from './breakpoints.js';
import type { Capability } from './capabilities.js';
import type { WireError } from './errors.js';
import type { CallSyntax, Message } from './message.js';
import type { RecordingOrder } from './recording.js';
import type { Evaluation, Exit, Frame, RecordRow, Report, Variable } from './results.js';

export type Environment = Record<string, string>;

export interface PathMapping {
  local: string;
  remote: string;
}

export interface LaunchTarget {
  kind: 'launch';
  /** As typed in a shell. */
  command: string;
  stdin?: string;
  /** Give the program a terminal in place of pipes. */
  tty?: boolean;
  stopOnEntry?: boolean;
  keepChildren?: boolean;
  /** Part of a test's name. Breakpoints count only inside such tests. */
  test?: string;
}

export interface AttachTarget {
  kind: 'attach';
  pid?: number;
  /** The pid's start time when it was first attached to. A pid that was recycled since is refused. */
  pidStart?: string;
  port?: number;
  /** An address that has passed the address policy. */
  host?: string;
  core?: string;
  program?: string;
  pathMappings?: PathMapping[];
}

export interface StartRequest {
  target: LaunchTarget | AttachTarget;
  cwd: string;
  /** The program's whole environment. */
  env: Environment;
  language?: string;
  adapterOptions?: Record<string, unknown>;
  breakpoints: PlacedBreakpoint[];
  exceptions: ExceptionMode;
  show: string[];
  /** Runs the command under its language's recorder. */
  recording?: RecordingOrder;
  settings: WorkerSettings;
  /** The enclosure's private folder, and the variables that every process in it must carry. */
  scratch: string;
  marks: Environment;
}

export interface WorkerSettings {
  /** Where provisioned debuggers are kept. */
  cacheDir: string;
  /** No downloads. */
  privacy: boolean;
  /** How long a debugger may take to answer its first request. */
  startTimeoutMs: number;
  /** The user's file of further debuggers. It need not exist. */
  adaptersFile?: string;
  /** Masks secrets in `log` messages, whose values have no name once they are output. */
  masking?: boolean;
  /** For the next steps that messages name. Default: `mcp`. */
  callSyntax?: CallSyntax;
}

export type Motion = 'continue' | 'next' | 'step_in' | 'step_out' | 'step_back' | 'reverse';

export interface ResumeRequest {
  motion: Motion;
  thread?: number;
  /** Repeats of the motion; with `until`, their bound. */
  count?: number;
  until?: string;
  runTo?: { file: string; line: number };
  /** The caller has seen no stop. If one has just happened, it must not be run past. */
  whileRunning?: boolean;
}

/** One stop, finished: all that a report says about it. */
export type Snapshot = Required<Pick<Report, 'stop' | 'stack' | 'locals'>> &
  Pick<
    Report,
    'source' | 'stackDepth' | 'localCount' | 'globals' | 'show' | 'threads' | 'pending' | 'path' | 'notes'
  > & {
    /** This is the call that the previous stop was in, so `changed` marks all that is new. */
    sameFrame: boolean;
    /** A test runner is at work, so some of the output is its noise. */
    inTestRun?: boolean;
  };

/** Where a program is, taken without leaving it stopped. */
export type Sample = Pick<
  Report,
  'threads' | 'source' | 'locals' | 'repeating' | 'pending' | 'suspended' | 'notes'
>;

/** Where a program was when it crashed without a stop. */
export type Crash = Pick<Report, 'stack' | 'source'>;

export interface FrameAddress {
  thread?: number;
  frame?: number;
}

export interface Page {
  start?: number;
  count?: number;
}

export interface Lines {
  lines: string[];
  file?: string;
  /** The number of the first line, of the current one, and how many the file has. */
  first?: number;
  current?: number;
  total?: number;
  notes?: string[];
}

/** Each request's parameters and result. */
export interface Methods {
  start: [StartRequest, null];
  configure: [{ breakpoints?: PlacedBreakpoint[]; exceptions?: ExceptionMode; show?: string[] }, null];
  resume: [ResumeRequest, null];
  pause: [{ thread?: number }, null];
  /** Ends a launched program. Its exit is then reported as usual. */
  endProgram: [Record<string, never>, null];
  /** The current stop again, with today's values. */
  snapshot: [Record<string, never>, Snapshot];
  sample: [Record<string, never>, Sample];
  variables: [FrameAddress & { scope: 'locals' | 'globals' }, Variable[]];
  stack: [{ thread?: number } & Page, { frames: Frame[]; depth: number }];
  source: [FrameAddress & Page & { whole?: boolean }, Lines];
  memory: [FrameAddress & Page & { address: string }, Lines];
  disassembly: [FrameAddress & Page & { address?: string }, Lines];
  evaluate: [
    FrameAddress & Page & { expressions: string[]; depth?: number; timeoutMs: number },
    Evaluation[],
  ];
  /** The names of what was reloaded. */
  reload: [Record<string, never>, string[]];
  input: [{ text?: string; eof?: boolean }, null];
  /** Does nothing, but like every response it brings the feed up to date. */
  flush: [Record<string, never>, null];
}

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M][0];
export type Result<M extends Method> = Methods[M][1];

/** A new row, or the result of a traced call whose row came earlier. */
export interface FeedRow extends Partial<RecordRow> {
  breakpoint: number;
  hit: number;
}

/** What has piled up since the last message. It rides on the next one, so nothing overtakes it. */
export interface Feed {
  /** In order. A number stands for that many bytes that came too fast to keep. */
  output?: (string | number)[];
  rows?: FeedRow[];
  observations?: Observation[];
  notes?: string[];
  /** The same notes, with their next steps as data. */
  messages?: Message[];
}

export type Ending =
  | { cause: 'exited'; exit: Exit }
  | { cause: 'failed'; error: WireError; exit?: Exit }
  | { cause: 'terminated' };

/** `attached` is a program that was running before, and is not ours to end. */
export type ProcessRole = 'program' | 'adapter' | 'helper' | 'attached';

export type WorkerEvent =
  | { event: 'language'; name: string }
  | { event: 'capabilities'; capabilities: readonly Capability[] }
  | { event: 'process'; role: ProcessRole; pid: number }
  | { event: 'progress'; message: string }
  | { event: 'running' }
  | { event: 'stopped'; snapshot: Snapshot }
  | { event: 'crashed'; crash: Crash }
  | { event: 'ended'; ending: Ending };

export type ParentMessage =
  | { [M in Method]: { kind: 'request'; id: number; method: M; params: Params<M> } }[Method]
  | { kind: 'ping' }
  /** `endGroups`: processes cannot be listed, so no reaper will follow, and the worker ends what it can. */
  | { kind: 'terminate'; endAttached: boolean; endGroups?: boolean };

export type WorkerMessage = { feed?: Feed } & (
  | { kind: 'response'; id: number; result?: unknown; error?: WireError }
  | ({ kind: 'event' } & WorkerEvent)
  | { kind: 'feed' }
  | { kind: 'pong' }
  | { kind: 'log'; level: LogLevel; message: string }
);

/** How much of the program's output is kept: its start, and its latest part. */
export const OUTPUT_HEAD_BYTES = 64 * 1024;
export const OUTPUT_TAIL_BYTES = 2 * 1024 * 1024;
