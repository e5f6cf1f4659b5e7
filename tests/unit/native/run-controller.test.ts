import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RunController } from '../../../src/languages/native/run-controller.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function running() {
  const requests: string[] = [];
  const stopped = vi.fn();
  const controller = new RunController({
    connection: { request: async (name: string) => void requests.push(name) as never },
    frames: async () => [],
    stopped,
    note: vi.fn(),
    record: undefined,
    stopOnEntry: false,
  });
  await controller.resume('continue');
  return { controller, requests, stopped };
}

test('a pause that the debugger loses is asked for again, until the program stops', async () => {
  const { controller, requests, stopped } = await running();
  await controller.pause();
  await vi.advanceTimersToNextTimerAsync();
  await controller.onStopped([{ thread: 1, reason: 'pause' }]);
  await vi.runAllTimersAsync();
  expect(requests).toEqual(['move', 'pause', 'pause']);
  expect(stopped.mock.calls).toEqual([[{ thread: 1, reason: 'pause' }]]);
});

test('a program that is stopped for a detach moves no more, whatever stopped it', async () => {
  const { controller, requests, stopped } = await running();
  await Promise.all([controller.stopForDetach(), controller.onStopped([{ thread: 1, reason: 'other' }])]);
  await controller.resume('continue');
  await vi.runAllTimersAsync();
  expect([requests, stopped.mock.calls]).toEqual([['move', 'pause'], []]);
});

test('a program that exits needs no stop before a detach', async () => {
  const { controller } = await running();
  const resting = controller.stopForDetach();
  controller.onExit();
  await expect(resting).resolves.toBeUndefined();
});
