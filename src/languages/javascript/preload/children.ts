import type childProcess from 'node:child_process';
import path from 'node:path';
import { isWindows } from '../../../platform/name.js';
import { withoutInspectFlags } from '../node-arguments.js';
import { builtin } from './builtin.js';
import { reportNotDebugged, type OtherCommand } from './not-debugged.js';
import {
  joiningVariables,
  pathWithShim,
  requireOption,
  SHIM_FOLDER,
  SOCKET_VARIABLE,
  type Variables,
} from './variables.js';

interface SpawnOptions {
  file: string;
  args?: string[];
  envPairs?: string[];
  cwd?: unknown;
}

interface SyncOptions {
  env?: Variables;
  cwd?: unknown;
}

type SyncSpawn = (file: string, ...rest: unknown[]) => unknown;

const MAX_WORDS = 50;
const WORD_CHARS = 2000;

/** Node's name or path, where a shell would run it. */
const NODE_COMMAND = /(^|[;&|(]\s*)(\w+=\S*\s+)*["']?([^\s"';&|]*[\\/])?node(\.exe)?["']?(\s|$)/;

function isNode(file: string): boolean {
  return file === process.execPath || path.basename(file, '.exe') === 'node';
}

/** Whether a command is Node, or a shell's script that runs it. */
function startsNode(file: string, args: readonly unknown[] = []): boolean {
  const script = args.includes('-c') ? String(args[args.indexOf('-c') + 1]) : file;
  return isNode(file) || NODE_COMMAND.test(script);
}

/** Makes Node children join too, whatever environment and `--inspect` flags they are given. */
export function followChildren(
  preload: string,
  socket: string,
  runsScripts: boolean,
  variable = SOCKET_VARIABLE,
): void {
  /** Only the debug session can read its scripts. A package manager's have been read by then. */
  function tellOf(argv: unknown[], cwd: unknown, env: Variables): void {
    if (runsScripts || isNode(String(argv[0]))) return;
    try {
      const command: OtherCommand = {
        argv: argv.slice(0, MAX_WORDS).map((word) => String(word).slice(0, WORD_CHARS)),
        cwd: path.resolve(typeof cwd === 'string' ? cwd : '.'),
        hasPreload: env[variable] === socket && Boolean(env.NODE_OPTIONS?.includes(requireOption(preload))),
        hasShim: Boolean(env.PATH?.includes(SHIM_FOLDER)),
      };
      reportNotDebugged(socket, JSON.stringify(command));
    } catch {
      // The working folder is gone, or the arguments are such that Node will refuse them.
    }
  }

  const module = builtin('node:child_process') as typeof childProcess;
  const prototype = module.ChildProcess.prototype as unknown as { spawn: (options: SpawnOptions) => unknown };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    // Windows has no shim to restore the preload, as after `cross-env NODE_OPTIONS=… jest`, which starts a .cmd file.
    const mayLeadToNode = runsScripts || (isWindows && /(^|\\)cmd(\.exe)?$/i.test(options.file));
    const pairs = (options.envPairs ?? []).map(
      (pair) => /^(.[^=]*)=(.*)$/s.exec(pair)?.slice(1) ?? [pair, ''],
    );
    const env = Object.fromEntries(pairs) as Record<string, string>;
    if (startsNode(options.file, options.args) || mayLeadToNode) {
      Object.assign(env, joiningVariables(env, preload, socket, variable));
      // Some package managers put a `node` of their own first.
      if (runsScripts && env.PATH) env.PATH = pathWithShim(env.PATH, socket);
      options.envPairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    }
    tellOf([options.file, ...(options.args?.slice(1) ?? [])], options.cwd, env);
    if (isNode(options.file) && options.args)
      options.args = [...options.args.slice(0, 1), ...withoutInspectFlags(options.args.slice(1))];
    return spawn.call(this, options);
  };

  // These do not go through ChildProcess.
  for (const name of ['spawnSync', 'execFileSync', 'execSync'] as const) {
    const original = module[name] as SyncSpawn;
    const following: SyncSpawn = (file, ...rest) => {
      if (typeof file !== 'string') return original(file, ...rest);
      const args: unknown[] = Array.isArray(rest[0]) ? rest[0] : [];
      // The options follow the arguments, which may be absent or null.
      const at = name !== 'execSync' && (Array.isArray(rest[0]) || !rest[0]) ? 1 : 0;
      const options = (rest[at] ?? {}) as SyncOptions;
      let env = options.env ?? process.env;
      if (typeof options === 'object' && startsNode(file, args)) {
        env = { ...env, ...joiningVariables(env, preload, socket, variable) };
        rest[at] = { ...options, env };
      }
      tellOf([file, ...args], options.cwd, env);
      return original(file, ...rest);
    };
    Object.assign(module, { [name]: Object.defineProperty(following, 'name', { value: name }) });
  }
}
