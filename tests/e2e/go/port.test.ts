// How Delve is reached on Windows, with a Delve for this system.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DelveClient } from '../../../src/languages/go/delve/client.js';
import { delveCommand, dialDelve } from '../../../src/languages/go/delve/start.js';
import { parseOptions } from '../../../src/languages/go/options.js';
import { startChild } from '../../support/children.js';
import { serverEnv } from '../../support/environment.js';
import { GO, needs } from '../../support/needs.js';
import { PATIENT_MS, project } from '../../support/server.js';
import { DEBUG_BUILD } from './support.js';

vi.mock('../../../src/platform/index.js', async () => ({
  platform: (await import('../../../src/platform/windows.js')).windows,
}));

needs(...GO);

test('without Unix sockets, Delve listens on a loopback port, and only until its first client', async () => {
  const cwd = project({ 'main.go': 'package main\n\nfunc main() {}\n' });
  const [env, program] = [serverEnv({ GO_TELEMETRY_CHILD: '2' }), path.join(cwd, 'main.exe')];
  execFileSync('go', ['build', DEBUG_BUILD, '-o', program, 'main.go'], { cwd, env });
  const run = { dlv: 'dlv', options: parseOptions({}), args: ['exec', program], cwd, env };
  const { file, args, ...options } = delveCommand(run, cwd);
  startChild(file, args, options);

  const signal = AbortSignal.timeout(PATIENT_MS);
  const socket = await dialDelve(cwd, signal);
  expect(socket.remoteAddress).toBe('127.0.0.1');
  const client = new DelveClient(socket);
  onTestFinished(() => client.close());
  await client.request('SetApiVersion', { APIVersion: 2 }, PATIENT_MS);
  await expect(dialDelve(cwd, signal)).rejects.toThrow('ECONNREFUSED');
  await client.request('Detach', { Kill: true }).catch(() => undefined);
});
