// A pretend system, for what real processes will not do on demand.
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import type { Known } from '../../../src/containment/claim.js';
import type { Listed } from '../../../src/containment/platforms/process-table.js';
import { Reaper } from '../../../src/containment/reaper.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

interface Pretend extends Partial<Listed> {
  pid: number;
  diesOf: string[];
}

function setUp(processes: Pretend[], known: Known[], hasSignals = true) {
  const living = new Map(
    processes.map((entry) => [entry.pid, { start: '20', parent: 1, marked: false, ...entry }]),
  );
  const signals: string[] = [];
  const reaper = new Reaper(() => ({ marks: { variable: 'M' }, since: '10', known, keepChildren: false }), {
    hasSignals,
    processTable: {
      list: async () => [...living.values()],
      isAlive: (pid) => living.has(pid),
      programOf: async (pid) => ({ argv: ['job', `number ${pid}`] }),
    },
    async signalOwnedProcess(_claim, { pid }, signal) {
      if (!living.has(pid)) return false;
      signals.push(`${signal} ${pid}`);
      if (living.get(pid)!.diesOf.includes(signal)) living.delete(pid);
      return true;
    },
  });
  async function sweep() {
    const result = reaper.sweep();
    await vi.runAllTimersAsync();
    return result;
  }
  return { living, signals, reaper, sweep };
}

const program: Known = { role: 'program', pid: 5, start: '20' };

it('asks, freezes, then kills an orphan whose only proof was its parent', async () => {
  const { signals, sweep } = setUp(
    [
      { pid: 5, diesOf: ['SIGTERM'] },
      { pid: 6, parent: 5, diesOf: ['SIGKILL'] },
    ],
    [program],
  );
  expect(await sweep()).toEqual({ reaped: [{ pid: 6, command: "job 'number 6'" }], survivors: [] });
  expect(signals).toEqual(['SIGTERM 5', 'SIGTERM 6', 'SIGCONT 6', 'SIGSTOP 6', 'SIGKILL 6']);
});

it('calls a process that outlasts SIGKILL a survivor, and reaped only once it is gone', async () => {
  const { living, sweep } = setUp([{ pid: 6, marked: true, diesOf: [] }], [program]);
  expect(await sweep()).toEqual({ reaped: [], survivors: [6] });
  living.delete(6);
  expect(await sweep()).toEqual({ reaped: [{ pid: 6, command: "job 'number 6'" }], survivors: [] });
});

it('lets the debugger of an attached program leave by itself', async () => {
  const known: Known[] = [
    { role: 'adapter', pid: 5, start: '20' },
    { role: 'attached', pid: 7, start: '20' },
  ];
  const { living, signals, sweep } = setUp(
    [
      { pid: 5, diesOf: ['SIGTERM'] },
      { pid: 7, parent: 5, diesOf: [] },
    ],
    known,
  );
  setTimeout(() => living.delete(5), 1000);
  expect(await sweep()).toEqual({ reaped: [], survivors: [] });
  expect(signals).toEqual(['SIGCONT 5']);
});

it('only kills where there are no signals', async () => {
  const { signals, sweep } = setUp(
    [
      { pid: 5, diesOf: ['SIGKILL'] },
      { pid: 6, parent: 5, diesOf: ['SIGKILL'] },
    ],
    [program],
    false,
  );
  expect((await sweep()).survivors).toEqual([]);
  expect(signals).toEqual(['SIGKILL 5', 'SIGKILL 6']);
});

it('ends the children of a program that was ended after a survey, which itself signals nobody', async () => {
  const processes = [
    { pid: 5, diesOf: [] },
    { pid: 6, parent: 5, diesOf: ['SIGKILL'] },
    { pid: 7, parent: 6, diesOf: [] },
  ];
  const { living, signals, reaper, sweep } = setUp(processes, [program], false);
  expect(await reaper.survey()).toEqual([6, 7]);
  expect(signals).toEqual([]);
  living.delete(5);
  living.delete(7);
  expect(await sweep()).toEqual({ reaped: [{ pid: 6, command: "job 'number 6'" }], survivors: [] });
  expect(signals).toEqual(['SIGKILL 6']);
});

it("neither signals nor verifies a process whose only tie is a dead parent's pid", async () => {
  const { signals, sweep } = setUp([{ pid: 6, parent: 5, diesOf: ['SIGKILL'] }], [program], false);
  expect(await sweep()).toEqual({
    reaped: [],
    survivors: [],
    unverified: expect.stringMatching(/proven: 6\.$/),
  });
  expect(signals).toEqual([]);
});
