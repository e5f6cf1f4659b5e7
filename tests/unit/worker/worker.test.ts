import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { StartRequest } from '../../../src/protocol/messages.js';
import { FakeProcess, START, type Behaviour } from '../../support/fake-pair.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const EXITED = { cause: 'exited', exit: { code: 0 } } as const;

function started(behaviour: Behaviour = {}) {
  const process = new FakeProcess(1000, behaviour);
  process.worker.receive({ kind: 'request', id: 1, method: 'start', params: START as StartRequest });
  const endings = () => process.sent.flatMap((message) => ('ending' in message ? message.ending : []));
  return { process, worker: process.worker, endings };
}

test('every caller of shutdown gets one promise, one teardown and one final status', async () => {
  const { process, worker, endings } = started();
  const first = worker.shutdown(EXITED);
  expect(worker.shutdown({ cause: 'terminated' })).toBe(first);
  await vi.runAllTimersAsync();
  expect(process).toMatchObject({ teardowns: 1, exitCalls: 1 });
  expect(endings()).toEqual([EXITED]);
});

test('a terminate that arrives during shutdown still ends in one exit, after the teardown', async () => {
  const { process, worker } = started({ teardownMs: 100 });
  process.end!(EXITED);
  await vi.advanceTimersByTimeAsync(5);
  worker.receive({ kind: 'terminate', endAttached: false });
  await vi.advanceTimersByTimeAsync(50);
  expect(process.alive).toBe(true);
  await vi.advanceTimersByTimeAsync(50);
  expect(process).toMatchObject({ alive: false, teardowns: 1, exitCalls: 1 });
});

test.for([{ teardownFails: true }, { teardownMs: 1e9 }])(
  'it exits after a teardown that goes wrong: %o',
  async (behaviour) => {
    const { process, worker, endings } = started(behaviour);
    void worker.shutdown(EXITED);
    await vi.advanceTimersByTimeAsync(4500);
    expect(process.exitCode).toBe(0);
    expect(endings()).toEqual([EXITED]);
  },
);

test('a failure that comes after the end does not overwrite it', async () => {
  const { process, worker, endings } = started();
  worker.receive({ kind: 'terminate', endAttached: false });
  process.end!({ cause: 'failed', error: { kind: 'debugger', message: 'the start was cut short' } });
  await vi.runAllTimersAsync();
  expect(endings()).toEqual([{ cause: 'terminated' }]);
});

test('it exits as soon as the teardown is done, with no grace sleep', async () => {
  const { process, worker } = started({ teardownMs: 7 });
  void worker.shutdown(EXITED);
  await vi.advanceTimersByTimeAsync(7);
  expect(process.alive).toBe(false);
});

test('a start after terminate starts nothing', async () => {
  const process = new FakeProcess(1000, {});
  process.worker.receive({ kind: 'terminate', endAttached: false });
  process.worker.receive({ kind: 'request', id: 1, method: 'start', params: START as StartRequest });
  await vi.runAllTimersAsync();
  expect(process.outbox).toBeUndefined();
  expect(process.exitCalls).toBe(1);
});

test('where orphans are lost, the worker of a dead server leaves its program to the guardian, but not for ever', async () => {
  const [waiting, hasty] = [started(), started()];
  waiting.worker.serverLost(true);
  hasty.worker.serverLost(false);
  await vi.advanceTimersByTimeAsync(5000);
  expect([waiting.process.teardowns, hasty.process.teardowns]).toEqual([0, 1]);
  await vi.runAllTimersAsync();
  expect(waiting.process).toMatchObject({ alive: false, teardowns: 1 });
});
