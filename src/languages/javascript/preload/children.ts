import type childProcess from 'node:child_process';
import path from 'node:path';
import { isWindows } from '../../../platform/name.js';
import { withoutInspectFlags } from '../node-arguments.js';
import { builtin } from './builtin.js';
import { joiningVariables, pathWithShim } from './variables.js';

interface SpawnOptions {
  file: string;
  args?: string[];
  envPairs?: string[];
}

type SyncSpawn = (file: string, ...rest: unknown[]) => unknown;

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
  variable?: string,
): void {
  const module = builtin('node:child_process') as typeof childProcess;
  const prototype = module.ChildProcess.prototype as unknown as { spawn: (options: SpawnOptions) => unknown };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    // Windows has no shim to restore the preload, as after `cross-env NODE_OPTIONS=… jest`, which starts a .cmd file.
    const mayLeadToNode = runsScripts || (isWindows && /(^|\\)cmd(\.exe)?$/i.test(options.file));
    if (startsNode(options.file, options.args) || mayLeadToNode) {
      const pairs = (options.envPairs ?? []).map(
        (pair) => /^(.[^=]*)=(.*)$/s.exec(pair)?.slice(1) ?? [pair, ''],
      );
      const env = Object.fromEntries(pairs) as Record<string, string>;
      Object.assign(env, joiningVariables(env, preload, socket, variable));
      // Some package managers put a `node` of their own first.
      if (runsScripts && env.PATH) env.PATH = pathWithShim(env.PATH, socket);
      options.envPairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    }
    if (isNode(options.file) && options.args)
      options.args = [...options.args.slice(0, 1), ...withoutInspectFlags(options.args.slice(1))];
    return spawn.call(this, options);
  };

  // These do not go through ChildProcess.
  for (const name of ['spawnSync', 'execFileSync', 'execSync'] as const) {
    const original = module[name] as SyncSpawn;
    const following: SyncSpawn = (file, ...rest) => {
      const [args] = rest;
      if (typeof file !== 'string' || !startsNode(file, Array.isArray(args) ? args : []))
        return original(file, ...rest);
      const withVariables = (argument: unknown): unknown => {
        const { env } = (argument ?? {}) as { env?: Record<string, string> };
        return env
          ? { ...(argument as object), env: { ...env, ...joiningVariables(env, preload, socket, variable) } }
          : argument;
      };
      return original(file, ...rest.map(withVariables));
    };
    Object.assign(module, { [name]: Object.defineProperty(following, 'name', { value: name }) });
  }
}
