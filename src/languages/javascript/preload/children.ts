import type childProcess from 'node:child_process';
import path from 'node:path';
import { withoutInspectFlags } from '../node-arguments.js';
import { builtin } from './builtin.js';
import { joiningVariables, pathWithShim } from './variables.js';

interface SpawnOptions {
  file: string;
  args?: string[];
  envPairs?: string[];
}

/** Makes Node children join too, whatever environment and `--inspect` flags they are given. */
export function followChildren(preload: string, socket: string, runsScripts: boolean): void {
  const { ChildProcess } = builtin('node:child_process') as typeof childProcess;
  const prototype = ChildProcess.prototype as unknown as { spawn: (options: SpawnOptions) => unknown };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const isNode = options.file === process.execPath || path.basename(options.file, '.exe') === 'node';
    if (isNode || runsScripts) {
      const pairs = (options.envPairs ?? []).map(
        (pair) => /^(.[^=]*)=(.*)$/s.exec(pair)?.slice(1) ?? [pair, ''],
      );
      const env = Object.fromEntries(pairs) as Record<string, string>;
      Object.assign(env, joiningVariables(env, preload, socket));
      // Some package managers put a `node` of their own first.
      if (runsScripts && env.PATH) env.PATH = pathWithShim(env.PATH, socket);
      options.envPairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    }
    if (isNode && options.args)
      options.args = [...options.args.slice(0, 1), ...withoutInspectFlags(options.args.slice(1))];
    return spawn.call(this, options);
  };
}
