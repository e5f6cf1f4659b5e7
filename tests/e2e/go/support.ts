import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { ROOT, serverEnv } from '../../support/environment.js';
import { project, startServer, type Server } from '../../support/server.js';

export const DEBUG_BUILD = '-gcflags=all=-N -l';

/** The line with a `// @marker` comment, in a fixture's file. */
export function marked(fixture: string, file: string, marker: string) {
  const lines = readFileSync(path.join(ROOT, 'tests/fixtures/go', fixture, file), 'utf8').split('\n');
  return { file, line: lines.findIndex((line) => line.endsWith(`// @${marker}`)) + 1 };
}

export const flow = (marker: string) => marked('cases', 'flow.go', marker);

/** Runs one mode of the `cases` fixture. It is only read, so all tests share it and its build. */
export async function launchCase(mode: string, args: Record<string, unknown> = {}, cwd?: string) {
  const server = await startServer();
  const folder = cwd ?? path.join(ROOT, 'tests/fixtures/go/cases');
  return {
    server,
    reply: await server.call('launch', { command: `go run . ${mode}`, cwd: folder, ...args }),
  };
}

export async function evaluate(server: Server, expressions: string[], args: Record<string, unknown> = {}) {
  return (await server.call<{ results: Evaluation[] }>('evaluate', { expressions, ...args })).data.results;
}

/** A copy of the `cases` fixture, built to `./app`. */
export function builtCases(...flags: string[]) {
  const cwd = project('go/cases');
  execFileSync('go', ['build', ...flags, '-o', 'app', '.'], { cwd });
  return cwd;
}

/** A process of the test's own, which ends with the test. */
export function background(cwd: string, file: string, args: string[]) {
  const child = spawn(file, args, { cwd, env: serverEnv({ GO_TELEMETRY_CHILD: '2' }) });
  const exited = new Promise((resolve) => child.once('exit', resolve));
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  return child;
}

/** Waits to see the `count` mode move on. */
export async function expectCounting(cwd: string) {
  const read = () => Number(readFileSync(path.join(cwd, 'count'), { encoding: 'utf8', flag: 'a+' }));
  let before = 0;
  await expect.poll(() => (before = read())).toBeGreaterThan(0);
  await expect.poll(read).toBeGreaterThan(before + 5);
}
