import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Closed, Sessions } from '../../src/protocol/results.js';
import { expectAllToDie, isAlive } from '../support/processes.js';
import { project, startServer, tempDir } from '../support/server.js';
import { expectCleanClose, valuesOf } from './support.js';

// Detached, since Windows itself ends Node's other children with it.
const FAMILY = `const { spawn } = require('node:child_process');
const child = spawn('python', ['-c', 'import time; time.sleep(600)'], { detached: true, stdio: 'ignore', cwd: '/' });
child.unref();
console.log('ready');
`;
/** See wine/powershell.py. */
const BROKEN = path.join(process.env.SystemRoot!, 'System32/WindowsPowerShell/v1.0/broken');

async function pausedFamily() {
  const cwd = project({ 'family.js': FAMILY });
  const home = tempDir();
  const server = await startServer({ env: { BREAKWATER_HOME: home } });
  await server.call('launch', { command: 'node family.js', cwd, breakpoints: ['family.js:4'] });
  const child = Number(await valuesOf(server, 'child.pid'));
  const { pids } = (await server.call<Sessions>('sessions')).data.sessions[0]!;
  return { server, home, child, pids: Object.values(pids) };
}

test("close ends the program's child, and no stranger", async () => {
  const { server, child } = await pausedFamily();
  const stranger = spawn('python', ['-c', 'input()']);
  onTestFinished(() => void stranger.kill());
  await expectCleanClose(server, child);
  expect(isAlive(stranger.pid!)).toBe(true);
});

test('the guardian ends the whole tree of a killed server', async () => {
  const { server, home, child, pids } = await pausedFamily();
  // The guardian and the record wait for PowerShell's first answers, which the launch does not.
  const folder = path.join(home, 'records');
  const records = () => readdirSync(folder).map((name) => readFileSync(path.join(folder, name), 'utf8'));
  await expect.poll(() => records().join()).toContain('"program"');
  process.kill(server.pid);
  await expectAllToDie([...pids, child]);
  // Its last act. Until then it writes in the home, which the test's end removes.
  await expect.poll(() => readdirSync(folder).filter((name) => name.endsWith('.json'))).toEqual([]);
});

test('a child that has lost its parent is named, and close is not verified', async () => {
  const { server, child } = await pausedFamily();
  await server.call('control');
  const { data, text } = await server.call<{ closed: Closed[] }>('close');
  expect(data.closed, text).toMatchObject([{ verified: false }]);
  expect(text).toContain(String(child));
  expect(process.kill(child)).toBe(true);
});

test('where processes cannot be listed, debugging works and close is not verified', async () => {
  writeFileSync(BROKEN, '');
  onTestFinished(() => rmSync(BROKEN));
  const { server, child } = await pausedFamily();
  const { data, text } = await server.call<{ closed: Closed[] }>('close');
  expect(data.closed, text).toMatchObject([{ verified: false }]);
  expect(text).toContain('Access denied');
  expect(process.kill(child)).toBe(true);
});
