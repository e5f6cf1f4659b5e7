// Runs a real MCP host in an empty home, cut off from every address but the mock model's.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { shellJoin } from '../../../src/support/text.js';
import { BIN, ROOT, serverEnv, TOOLS } from '../../support/environment.js';
import { netnsFlag } from '../../support/needs.js';
import { PATIENT_MS, project, tempDir } from '../../support/server.js';

export const HOSTS = path.join(TOOLS, 'hosts');
export const HOST_NEEDS = ['netns', 'ip', path.join(HOSTS, 'node_modules')];

const RELAY = path.join(import.meta.dirname, 'relay.mjs');
/** Always free, since each run has a network namespace of its own. */
const MODEL_PORT = 8000;
export const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;

type Env = Record<string, string>;

/** Prints its pid and a variable of the user's shell, and is to be stopped at line 4. */
export const PROGRAM = {
  'a.py': `import os
print("pid", os.getpid(), os.environ.get("APP_MODE"))
total = 6 * 7
print(total)
`,
};

export const LAUNCH = {
  command: 'python3 a.py',
  breakpoints: [{ file: 'a.py', line: 4 }],
  timeout_ms: PATIENT_MS,
};
export const STOPPED = /paused: breakpoint 1 in <module>, a\.py:4[^]*staging/;

export function pidIn(reply: string) {
  return Number(/pid (\d+)/.exec(reply)![1]);
}

/** A user's shell, in which Breakwater is installed. It holds nothing else of this machine's environment. */
export function shellOf(home: string, more: Env = {}): Env {
  const { PATH, BREAKWATER_START_TIMEOUT_MS } = serverEnv();
  const bin = project({ breakwater: `#!/bin/sh\nexec ${shellJoin([process.execPath, BIN])} "$@"\n` });
  const settings = { BREAKWATER_START_TIMEOUT_MS } as Env;
  return { HOME: home, PATH: `${bin}:${PATH}`, TMPDIR: tempDir(), APP_MODE: 'staging', ...settings, ...more };
}

export function printedConfig(host: string, env: Env) {
  return execFileSync(process.execPath, [BIN, 'config', host], { encoding: 'utf8', stdio: 'pipe', env });
}

/** What a host gets when it fetches the repository: the manifests and the agents' files, and no build. */
export function checkout() {
  const folder = tempDir();
  const { files } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  for (const name of files.filter((each: string) => each !== 'dist'))
    cpSync(path.join(ROOT, name), path.join(folder, name), { recursive: true });
  return folder;
}

/** Runs a host to its end, which must be a success. With `model`, that socket answers at `MODEL_URL`. */
export async function runOffline(script: string, args: string[], cwd: string, env: Env, model?: string) {
  const relay = model === undefined ? [] : [process.execPath, RELAY, String(MODEL_PORT), model];
  const host = [process.execPath, path.join(HOSTS, 'node_modules', script), ...args];
  const child = spawn('unshare', [netnsFlag()!, ...relay, ...host], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, 'SIGKILL');
  });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}
