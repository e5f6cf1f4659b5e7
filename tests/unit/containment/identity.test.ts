import { afterEach, describe, expect, it, vi } from 'vitest';
import { isAlive, lineage, programOf, signalIfSame, startTimeOf } from '../../../src/containment/identity.js';
import { firstLine, startChild } from '../../support/children.js';
import { has, needs } from '../../support/needs.js';
import { expectAllToDie } from '../../support/processes.js';

afterEach(() => void vi.restoreAllMocks());

it('describes a living process', async () => {
  const child = startChild('sh', ['-c', 'echo; read x', 'two words']);
  await firstLine(child);
  expect(isAlive(child.pid)).toBe(true);
  expect(Number(await startTimeOf(child.pid))).toBeGreaterThanOrEqual(Number(await startTimeOf(process.pid)));
  expect(await programOf(child.pid)).toMatchObject({
    executable: expect.stringMatching(/^\/.*sh$/),
  });
  // Only Linux keeps the words apart.
  const words = ['sh', '-c', 'echo; read x', 'two words'];
  expect((await programOf(child.pid))?.argv).toEqual(has('linux') ? words : words.join(' ').split(' '));
});

it('counts a zombie as dead', async () => {
  needs('linux');
  // The shell becomes a `sleep`, which never waits for the child it has inherited.
  const parent = startChild('sh', ['-c', 'sleep 600 & echo $!; exec sleep 601']);
  const zombie = Number(await firstLine(parent));
  await expect
    .poll(async () => (await programOf(parent.pid))?.argv, { timeout: 30_000 })
    .toEqual(['sleep', '601']);
  process.kill(zombie, 'SIGKILL');
  await expectAllToDie([zombie]);
  expect(process.kill(zombie, 0)).toBe(true);
  expect([isAlive(zombie), await startTimeOf(zombie), await programOf(zombie)]).toEqual([
    false,
    undefined,
    undefined,
  ]);
});

it('counts a process as alive when only its first thread has ended', async () => {
  needs('linux');
  const script = [
    'import ctypes, sys, threading',
    'threading.Thread(target=sys.stdin.read).start()',
    'ctypes.CDLL(None).pthread_exit(None)',
  ];
  const { pid } = startChild('python3', ['-c', script.join('\n')]);
  await expectAllToDie([pid]);
  expect(isAlive(pid)).toBe(true);
});

describe('signalIfSame', () => {
  it('refuses groups, init, this process and its ancestors', async () => {
    const kill = vi.spyOn(process, 'kill').mockReturnValue(true);
    const ancestors: number[] = [];
    for await (const { pid } of lineage(process.pid)) ancestors.push(pid);
    expect(ancestors.slice(0, 2)).toEqual([process.pid, process.ppid]);
    for (const pid of [-1, -process.pid, 0, 1, 2.5, NaN, ...ancestors]) {
      expect(await signalIfSame(pid, (await startTimeOf(pid)) ?? '1', 'SIGCONT')).toBe(false);
    }
    expect(kill.mock.calls.filter(([, signal]) => signal !== 0)).toEqual([]);
  });

  it('signals only the process with that start time', async () => {
    const { pid } = startChild('sleep', ['600']);
    const start = (await startTimeOf(pid))!;
    for (const wrong of ['', `${Number(start) - 1}`])
      expect(await signalIfSame(pid, wrong, 'SIGKILL')).toBe(false);
    expect(await signalIfSame(pid, start, 'SIGKILL')).toBe(true);
    await expectAllToDie([pid]);
  });
});
