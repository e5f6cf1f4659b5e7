// What a language provides, and what the worker provides to it.
import type { ChildProcess } from 'node:child_process';
import type { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import type { BreakwaterError } from '../protocol/errors.js';
import type { Message } from '../protocol/message.js';
import type { AttachTarget, Environment, WorkerSettings } from '../protocol/messages.js';
import type { Exit } from '../protocol/results.js';
import type { Cleanup } from '../support/disposal.js';
import type { Logger } from '../support/logger.js';
import type { Driver, DriverEvents, PastFrame } from './driver.js';
import type { Scripts } from './shared/wrapper-scripts.js';

/** The command to debug, after the shell's part is done: quotes, variables, `cd`, redirections and pipes. */
export interface Invocation {
  argv: [string, ...string[]];
  /** Where it runs, after any `cd`. */
  cwd: string;
  env: Environment;
}

export interface LaunchPlan extends Invocation {
  stopOnEntry: boolean;
  /** The program's stdio, as the host hands it out, is a terminal. */
  tty?: boolean;
  /** Absolute. A hint to what the caller is interested in. */
  breakpointFiles: string[];
  /** The caller's `adapter_options`, to be laid over the debugger's launch arguments. */
  options: Record<string, unknown>;
}

export interface AttachPlan extends Omit<AttachTarget, 'kind'> {
  cwd: string;
  env: Environment;
  options: Record<string, unknown>;
}

/** What is known of a program that the caller wants to attach to without naming its language. */
export interface AttachClues {
  /** For a pid or a core file: the executable. */
  executable?: string;
  argv?: string[];
  port?: number;
}

/** A tiny program with which `breakwater doctor` proves the language by a real launch. */
export interface SelfTest {
  title: string;
  /** By name. They are written to an empty folder, where `command` runs and must stop at `file` and `line`. */
  files: Record<string, string>;
  command: string;
  file: string;
  line: number;
  /** Command lines whose first line of output gives a version. Those that fail are left out. */
  versions: string[];
  /** What to run when the launch fails for want of a tool. */
  install: string;
}

export interface Language {
  /** As `sessions` shows it. */
  readonly name: string;
  /** Other names for the `language` argument, in lower case. */
  readonly aliases: readonly string[];
  /** Of its source files, with the dot. The breakpoints' files decide when no language knows the command. */
  readonly extensions: readonly string[];
  /** It recognises any binary, so breakpoints in another language's files overrule it. */
  readonly lastResort?: boolean;
  /** It is refused on Windows. */
  readonly needsUnix?: boolean;
  /** Whether this command is this language's. Cheap: it may read a file's first bytes, but runs nothing. */
  recognises(invocation: Invocation): boolean;
  /** For a command that it recognises: whether that is as weak a clue as a `lastResort`'s. */
  mayBeWrapper?(invocation: Invocation): boolean;
  recognisesTarget?(clues: AttachClues): boolean;
  /** Resolves once the program is under way. Throws `input`, `toolchain` or `build` errors for the caller. */
  launch(plan: LaunchPlan, host: Host): Promise<void>;
  /** Starts the command under the language's recorder, with no debugger. `request` is a `RecordingRequest`'s file. */
  record?(plan: LaunchPlan, host: Host, request: string): Promise<void>;
  /** False where `record` does not fit the toolchain that this command uses, which is then as if it had none. */
  canRecord?(plan: LaunchPlan, host: Host): Promise<boolean>;
  /** Without `record`, the worker steps through a launch. A language whose driver has `code` gives that launch here. */
  forRecording?(plan: LaunchPlan): LaunchPlan;
  attach?(plan: AttachPlan, host: Host): Promise<void>;
  selfTests(): SelfTest[];
}

export interface SpawnSpec {
  /** An absolute path. */
  file: string;
  args: readonly string[];
  cwd: string;
  /** The host adds the debug session's marks. */
  env: Environment;
  /** For `cmd.exe`, which reads quotes by rules of its own. */
  windowsVerbatimArguments?: boolean;
}

/**
 * - `dap`: stdin and stdout are pipes for DAP.
 * - `dap+program`: the same, and the program's stdin, stdout and stderr are descriptors 3, 4 and 5.
 * - `program`: it has the program's own three, to hand down.
 * - `none`: it talks over a socket.
 *
 * Except with `program`, its stderr is kept for failure messages.
 */
export type DebuggerStdio = 'dap' | 'dap+program' | 'program' | 'none';

/** It emits `exit`, as a `ChildProcess` does. In a line that a shell runs, it is not the worker's own child. */
export type StartedProcess = EventEmitter &
  Pick<ChildProcess, 'pid' | 'stdin' | 'stdout' | 'stderr' | 'exitCode'> & {
    kill(signal?: NodeJS.Signals): boolean;
  };

export interface ToolResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

/**
 * Every process, socket and clean-up goes through the host, so all of it ends with the debug session. Where a line
 * runs several commands, or one many times, each launch has a host of its own, and its program's exit ends only that.
 */
export interface Host {
  readonly settings: WorkerSettings;
  /** A private folder with a short path, removed afterwards. */
  readonly scratch: string;
  /** The debug session's `cwd`: the project. */
  readonly root: string;
  /** Aborts when the debug session ends. */
  readonly signal: AbortSignal;
  readonly log: Logger;
  /** The pipe that takes the program's output, as `DEVICE:INODE`. Absent for an attached program. */
  readonly outputPipe: string | undefined;

  /** Before a wrapper is started: the scripts behind it. The caller is warned of a `timeout` or CRLF in them. */
  readScripts(spec: SpawnSpec): Scripts;
  /** Starts the command's first process, with the program's stdio. Its exit ends the debug session. */
  spawnProgram(spec: SpawnSpec): Promise<StartedProcess>;
  /**
   * Starts a debugger. If it exits before the program has, the debug session fails: the debugger died.
   * With `only`, it serves that one process of the command, and its exit ends nothing but its connection.
   */
  spawnDebugger(spec: SpawnSpec, stdio: DebuggerStdio, only?: { pid: number }): Promise<StartedProcess>;
  /** Runs a compiler or a probe to its end. Rejects only if it cannot start or passes its deadline. */
  run(spec: SpawnSpec, timeoutMs?: number): Promise<ToolResult>;
  /** Listens on a new private socket (a named pipe on Windows), and returns its path. */
  listen(onConnection: (socket: Socket) => void): Promise<string>;
  /** Joins a driver to the debug session and opens it. A program may have any number, one per process or thread. */
  connect(create: (events: DriverEvents) => Driver): Promise<void>;
  /** Gives a step of the start its deadline. The error says `what` did not happen, with the debugger's stderr. */
  expect<T>(step: Promise<T>, what: string): Promise<T>;

  /** Names the language more exactly than `Language.name` does. */
  identify(name: string): void;
  /** Names the program's pid, when the debugger started it or it is attached to. */
  programStarted(pid: number): void;
  /** The end of a program that `spawnProgram` did not start. Give only what was observed. */
  programExited(exit: Exit): void;
  /** The same, when the OS tells it and the debugger has not: the debugger's own death may be the cause. */
  programFoundDead(exit: Exit): void;
  /** One of the command's programs runs with no debugger, on purpose. So a failure is no failure to start. */
  programSkipped(): void;
  /** Ends the run here, with no exit to report: a recorder has all that it came for. */
  endRun(): void;
  /** Should the program exit with an error, this is why: it does not compile, say. The state is then `failed`. */
  explainFailure(error: BreakwaterError): void;
  /** The program is crashing, and cannot be stopped there. Give its frames, innermost first, before its end. */
  programCrashed(frames: PastFrame[]): void;
  /** Ends the debug session as `failed`. */
  fail(error: BreakwaterError): void;

  /** Program output that came by another way than its stdio. */
  output(text: string): void;
  /** Lines that are on their way to its stdio. Those that have not arrived are shown now. */
  outputUnderWay(text: string): void;
  /** Leaves this exact text out of the program's output: a runtime's banner about the debugger. */
  hideOutput(text: string): void;
  /** Tells the caller in the next reply: once, or `again` for what qualifies each answer anew. */
  note(text: Message, options?: { again?: boolean }): void;
  /** As `DriverEvents.tracingLost`, for what no connection sees: a part of the command that was left out. */
  tracingLost(cause: string, file?: string): void;
  /** As `tracingLost`, for a mere suspicion: it is told only of a breakpoint that was not hit, or if nothing connects. */
  mayHaveMissed(cause: string): void;
  /** What a long start is doing now. */
  progress(message: string): void;
  defer(cleanup: Cleanup): void;
}
