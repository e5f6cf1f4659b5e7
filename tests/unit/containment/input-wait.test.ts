import { execFileSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { waitsForInput } from '../../../src/containment/input-wait.js';
import { firstLine, startChild } from '../../support/children.js';
import { needs } from '../../support/needs.js';
import { tempDir } from '../../support/server.js';

needs('linux');

/** Starts a program on a FIFO, with this process in the worker's place. */
async function start(file: string, ...args: string[]) {
  const fifo = path.join(tempDir(), 'stdin');
  execFileSync('mkfifo', [fifo]);
  const descriptor = openSync(fifo, 'r+');
  const child = startChild(file, args, { stdio: [descriptor, 'pipe', 'inherit'] });
  closeSync(descriptor);
  await firstLine(child);
  return { fifo, pid: child.pid };
}

const python = (code: string) =>
  ['python3', '-uc', `import os, select, threading, time; print(); ${code}`] as const;

it.each([
  ['read', ['sh', '-c', 'echo; read x'] as const],
  ['read, in a second thread', python('threading.Thread(target=input).start()')],
  ['select', python('select.select([os.pipe()[0], 0], [], [])')],
  ['poll', python('p = select.poll(); p.register(os.pipe()[0]); p.register(0, select.POLLIN); p.poll()')],
  ['epoll', [process.execPath, '-e', 'process.stdin.resume(); console.log()'] as const],
])('sees a wait in %s, but only among descendants', async (_name, [file, ...args]) => {
  const { fifo, pid } = await start(file, ...args);
  await expect.poll(() => waitsForInput(process.pid, fifo), { timeout: 30_000 }).toBe(true);
  expect(waitsForInput(pid, fifo)).toBe(false);
});

it.each([
  ['a sleep', python('time.sleep(600)')],
  ['another pipe', python('os.read(os.pipe()[0], 1)')],
  ['a select on another pipe', python('select.select([os.pipe()[0]], [], [0])')],
  ['an idle event loop', [process.execPath, '-e', 'setTimeout(() => {}, 6e5); console.log()'] as const],
])('does not take %s for one', async (_name, [file, ...args]) => {
  const { fifo, pid } = await start(file, ...args);
  const state = () =>
    execFileSync('cut', ['-d', ' ', '-f3', `/proc/${pid}/stat`], { encoding: 'utf8' }).trim();
  await expect.poll(state, { timeout: 30_000 }).toBe('S');
  expect(waitsForInput(process.pid, fifo)).toBe(false);
});
