// From a call's arguments to a plan that can be run, and run again.
import { statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { startTimeOf } from '../containment/identity.js';
import type { OpenFile } from '../launch-json/load.js';
import type { BreakpointSpec, ExceptionMode } from '../protocol/breakpoints.js';
import { badInput } from '../protocol/errors.js';
import type { AttachTarget, Environment, LaunchTarget } from '../protocol/messages.js';
import { mergeVariables } from '../support/environment.js';
import { realPath } from '../support/paths.js';
import { findFile } from './breakpoints/find-file.js';

const ATTACH_RESTARTS = 3;
const LEAST_STUCK_MS = 1000;

export interface ExplainPlan {
  /** Part of a test's name. */
  test?: string;
  repeat?: number;
  /** A test that has run this long without its steps being recorded is run again, with them. */
  stuckMs: number;
}

export interface Plan {
  target: LaunchTarget | AttachTarget;
  cwd: string;
  env: Environment;
  language?: string;
  adapterOptions?: Record<string, unknown>;
  breakpoints: BreakpointSpec[];
  exceptions: ExceptionMode;
  show: string[];
  restartOnFailure: number;
  /** Run up to this many times, until it stops or fails. */
  repeat?: number;
  /** The first run is recorded, and has no debugger. */
  explain?: ExplainPlan;
  notes: string[];
}

type EnvChanges = Record<string, string | null>;

export interface CommonInput extends Partial<Omit<Plan, 'target' | 'env' | 'notes'>> {
  /** What a relative `cwd` starts from, and the default for it. */
  base: string;
  /** What `env` changes. Default: the server's own environment. */
  baseEnv?: Environment;
  /** A null value unsets the variable. */
  env?: EnvChanges;
}

export interface LaunchInput extends CommonInput, Partial<Omit<LaunchTarget, 'kind'>> {
  config?: string;
  /** What `${file}` stands for in that entry. */
  file?: string;
}

export type AttachInput = CommonInput & Omit<AttachTarget, 'kind' | 'pidStart'>;

export async function planLaunch(input: LaunchInput): Promise<Plan> {
  const { command, config, stdin, tty, stopOnEntry, keepChildren, test } = input;
  if ((command === undefined) === (config === undefined)) {
    throw badInput('Give either command, as typed in a shell, or config, a name in .vscode/launch.json.');
  }
  if (input.file !== undefined && config === undefined) {
    throw badInput('file is the value of ${file} in a config. With a command, name the file there.');
  }
  if (command !== undefined)
    return plan({ kind: 'launch', command, stdin, tty, stopOnEntry, keepChildren, test }, input);

  const { entryTypes, loadConfig } = await import('../launch-json/load.js');
  const loaded = loadConfig(config ?? '', {
    cwd: folderOf(input),
    env: environment(input.env, input.baseEnv),
    types: await entryTypes(),
    file: openFile(input),
  });
  const merged = {
    ...input,
    cwd: loaded.cwd,
    env: { ...loaded.env, ...input.env },
    language: input.language ?? loaded.language,
    adapterOptions: { ...loaded.adapterOptions, ...input.adapterOptions },
  };
  const { target, notes } = loaded;
  if (target.kind === 'attach') return { ...(await planAttach({ ...merged, ...target })), notes };
  return {
    ...plan(
      { ...target, stdin, tty, keepChildren, test, stopOnEntry: stopOnEntry ?? target.stopOnEntry },
      merged,
    ),
    notes,
  };
}

/** Found as a breakpoint's file is, so its name alone will do. */
function openFile(input: LaunchInput): OpenFile | undefined {
  const name = input.file ?? input.breakpoints?.find(({ file }) => file !== undefined)?.file;
  if (name === undefined) return undefined;
  return { path: findFile(name, folderOf(input)).file, given: input.file !== undefined };
}

/** An earlier plan, with what this call gives in place of its own. */
export function planAgain(earlier: Plan, input: LaunchInput): Plan {
  const { target } = earlier;
  const cwd = input.cwd === undefined ? earlier.cwd : folderOf(input);
  return {
    ...earlier,
    target: target.kind === 'launch' ? { ...target, stdin: input.stdin ?? target.stdin } : target,
    cwd,
    env: environment({ PWD: cwd, ...input.env }, earlier.env),
    language: input.language ?? earlier.language,
    adapterOptions: { ...earlier.adapterOptions, ...input.adapterOptions },
    notes: [],
  };
}

export function planExplain(
  launch: Plan,
  options: { test?: string; repeat?: number; timeoutMs: number },
): Plan {
  const { target } = launch;
  if (target.kind !== 'launch')
    throw badInput('explain cannot record an attached program. Give its command.');
  const { test = launch.explain?.test ?? target.test, repeat, timeoutMs } = options;
  return {
    ...launch,
    target: { ...target, stopOnEntry: false, test: undefined },
    breakpoints: [],
    restartOnFailure: 0,
    repeat: undefined,
    // That leaves time to come back to a hanging test, and to see what it repeats.
    explain: { test, repeat, stuckMs: Math.max(timeoutMs / 3, LEAST_STUCK_MS) },
  };
}

export async function planAttach(input: AttachInput): Promise<Plan> {
  const { pid, port, host, core, program } = input;
  if ([pid, port, core].filter((given) => given !== undefined).length !== 1) {
    throw badInput('Give one of pid, port (with host) and core (with program).');
  }
  if (core !== undefined && program === undefined)
    throw badInput('core needs program: the binary that dumped it.');
  if (host !== undefined && port === undefined)
    throw badInput('host goes with port. Give the port, or leave host out.');
  if (pid !== undefined && (pid < 2 || pid === process.pid)) {
    throw badInput(`Process ${pid} cannot be debugged from here. Give the pid of your program.`);
  }
  const cwd = folderOf(input);
  const local = (file: string): string => realPath(path.resolve(cwd, file));
  const { checkedAddress } = await import('../health/address-policy.js');
  const target: AttachTarget = {
    kind: 'attach',
    pid,
    pidStart: pid === undefined ? undefined : await startTimeOf(pid),
    port,
    host:
      port === undefined
        ? undefined
        : await checkedAddress(host === undefined || host === 'localhost' ? '127.0.0.1' : host),
    core: core && local(core),
    program: program && local(program),
    pathMappings: input.pathMappings?.map((mapping) => ({ ...mapping, local: local(mapping.local) })),
  };
  return plan(target, input);
}

function plan(target: Plan['target'], input: CommonInput): Plan {
  const cwd = folderOf(input);
  // A host's own TERM is missing or `dumb`, which many programs take for no terminal at all.
  const terminal: EnvChanges = target.kind === 'launch' && target.tty === true ? { TERM: 'xterm' } : {};
  return {
    target,
    cwd,
    env: environment({ PWD: cwd, ...terminal, ...input.env }, input.baseEnv),
    language: input.language,
    adapterOptions: input.adapterOptions,
    breakpoints: input.breakpoints ?? [],
    exceptions: input.exceptions ?? 'uncaught',
    show: input.show ?? [],
    // A rerun repeats a program's side effects; a second attach does not.
    restartOnFailure: input.restartOnFailure ?? (target.kind === 'attach' ? ATTACH_RESTARTS : 0),
    repeat: input.repeat,
    notes: [],
  };
}

function folderOf({ base, cwd = '.' }: CommonInput): string {
  const folder = path.resolve(base, cwd.replace(/^~(?=$|[\\/])/, os.homedir()));
  try {
    if (statSync(folder).isDirectory()) return realPath(folder);
  } catch {
    // Reported below, whatever the cause.
  }
  throw badInput(`cwd ${folder} is not a folder. Give the project's absolute path.`);
}

/** The base, changed as asked. The server's token is no business of the program's. */
function environment(changes: EnvChanges = {}, base: NodeJS.ProcessEnv = process.env): Environment {
  return mergeVariables(base, { BREAKWATER_TOKEN: null }, changes);
}

/** What is being debugged, in a few words. */
export function describeTarget({ target }: Plan): string {
  if (target.kind === 'launch') return target.command;
  if (target.core !== undefined) return `core ${target.core}`;
  return target.pid === undefined
    ? `attach ${target.host ?? ''}:${target.port ?? ''}`
    : `attach pid ${target.pid}`;
}
