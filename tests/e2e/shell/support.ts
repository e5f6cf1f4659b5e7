import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { BIN, serverEnv } from '../../support/environment.js';
import { Rig } from '../../support/lifecycle/rig.js';
import { project } from '../../support/server.js';

export interface Shell {
  cwd?: string;
  env?: Record<string, string>;
  bin?: string;
}

/** A project, a home of its own, and a way to type `breakwater ...` there. */
export function openShell(...parts: Parameters<typeof project>) {
  const rig = new Rig();
  const cwd = project(...parts, { 'pyproject.toml': '' });
  onTestFinished(() => rig.dispose());
  const start = (words: string[], shell: Shell = {}) =>
    spawn(process.execPath, [shell.bin ?? BIN, ...words], {
      cwd: shell.cwd ?? cwd,
      env: serverEnv({ ...rig.env, ...shell.env }),
      stdio: ['ignore', 'pipe', 'pipe'],
    });
  const run = async (words: string[], shell: Shell = {}) => {
    const child = start(words, shell);
    // The pipes end only if the background server does not hold them.
    const [out, err, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    return { out, err, code };
  };
  const servers = () => {
    const named = rig.processes().filter(({ command }) => command.includes(' shell-server '));
    // A server's child, such as its spare worker, has the server's command line between fork and exec.
    return named.filter(({ parent }) => !named.some(({ pid }) => pid === parent));
  };
  return { rig, cwd, start, run, servers };
}

export const PATIENTLY = ['--timeout-ms', '120000'];
