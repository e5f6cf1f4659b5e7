// What the adapter and its agent, which runs inside the program, say to each other.
import type { HitRule, ProbeEvent } from '../../../../protocol/breakpoints.js';
import type { Evaluation } from '../../../../protocol/results.js';
import type { TestEvent, TestFailure } from '../../../../protocol/test-events.js';
import type { Runner } from '../../runners/index.js';

export const AGENT_URL = 'node:breakwater-agent';
/** The start of the variable that holds the agent. It lies in the scope that all scripts share. */
export const AGENT_PREFIX = '__breakwater_';

/** Which scripts must not run before the adapter has seen them. */
export interface LoadPausePolicy {
  /** The next script outside node_modules, whatever it holds. */
  nextUserScript: boolean;
  /** Base names of the files that have breakpoints. */
  fileNames: string[];
  /** Whose source maps may lead to such a file. */
  mapped: 'none' | 'user' | 'all';
  /** Scripts outside node_modules that hold one of these words may define a wanted function. */
  words: string[];
  urlPatterns: string[];
}

export type AsyncStackPolicy = 'always' | 'between bursts' | 'never';

/** Why the pause that follows was asked for. */
export type Cause =
  | { kind: 'site'; site: number; probes: number[] }
  | { kind: 'script' | 'entry' | 'return' | 'traced return' | 'failure' | 'idle' | 'delivery' }
  /** `abandoned` is given when the thread ends for want of anything to do. */
  | { kind: 'exit'; code?: number; abandoned?: PendingAwaits };

/** Where a call came from, in generated code, counted from 1. */
export interface RawCaller {
  name: string;
  url: string;
  line: number;
  column: number;
}

export interface PendingAwaits {
  /** The longest wait first. `earlier` marks one from before the latest test began. */
  awaits: (RawCaller & { earlier: boolean })[];
  /** Some awaits were not looked at. */
  incomplete: boolean;
  cwd: string;
}

export interface RawProbeEvent extends ProbeEvent {
  calledFrom?: RawCaller;
}

export type Notice =
  | Cause
  /** A synchronous child process begins, called from this stack; or, with none, has ended. */
  | { kind: 'blocked'; stack?: string }
  | { kind: 'runner'; runner: Runner; tookHold: boolean }
  | { kind: 'caught'; by: string; error: ErrorText }
  | { kind: 'test'; event: TestEvent }
  | { kind: 'probes'; events: RawProbeEvent[] };

/** A probe as a breakpoint's condition hands it to the agent. Each number is the index of an expression. */
export interface LiveProbe {
  id: number;
  stops: boolean;
  hit?: HitRule;
  test?: string;
  wholeTestName?: boolean;
  condition?: number;
  record?: number[];
  log?: (string | number)[];
  trace?: { function?: string; names: string[]; args: number[]; ends: 'return' | 'promise' | 'unseen' };
}

export interface LiveSite {
  site: number;
  probes: LiveProbe[];
}

/** A frame's function, script and position, as V8 has them. */
export type RawFrame = [name: string, scriptId: string, line: number, column: number];

export interface RawStack {
  frames: RawFrame[];
  /** The calls that scheduled it. */
  earlier: RawFrame[];
}

/** How a flat list of objects divides into one frame's `this`, local scopes, outer scopes and global object. */
export interface ScopeLayout {
  frame: number;
  locals: number;
  outer: number;
}

/** A frame whose variables were kept at a throw. Error 0 is the failure itself, and its causes follow. */
export interface KeptFrame {
  error: number;
  index: number;
}

/** What the source says about a frame's variables. */
export interface FrameNames {
  /** The frame is a module's top level, however a tool has wrapped that. */
  topLevel: boolean;
  /** Those whose declaration has not run yet. */
  unset: string[];
  renamed: [compiled: string, source: string][];
}

/** A name of the source, and the variable, or its property, that holds the value. */
export interface StoredName {
  name: string;
  variable: string;
  property?: string;
}

export interface Evaluated extends Omit<Evaluation, 'expression'> {
  failure?: { kind: 'syntax' | 'name' | 'exception'; text: string };
  timedOut?: boolean;
  /** The probes that would have stopped in the calls that it made. */
  skipped?: number[];
}

export interface ErrorText {
  type: string;
  message: string;
  stack?: string;
  /** Where it was first thrown, if that was seen. */
  thrownAt?: RawStack;
}

/** What the runner says of a failure. Without `test`, it belongs to a file or a group. */
export type TestFailed = Pick<TestFailure, 'type' | 'message' | 'expected' | 'actual'> & { test?: string };

export interface Failure extends ErrorText, TestFailed {
  details?: string;
  causes: ErrorText[];
  /** It ends the thread, as opposed to one test. */
  fatal: boolean;
}

export interface Page {
  depth: number;
  start: number;
  count?: number;
}

export function isDependency(pathOrUrl: string): boolean {
  return /[\\/](node_modules|\.yarn)[\\/]/.test(pathOrUrl);
}

/** A file that the user wrote, or built from what they wrote. */
export function isUserScript(url: string): boolean {
  return (
    /^(file:|\/|[a-z]:\\|webpack)/i.test(url) && !isDependency(url) && !/[\\/]node-preload\.cjs$/.test(url)
  );
}
