import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pilot } from '../../../src/languages/native/pilot.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function running() {
  const requests: string[] = [];
  const stopped = vi.fn();
  const pilot = new Pilot({
    link: { request: async (name: string) => void requests.push(name) as never },
    frames: async () => [],
    stopped,
    note: vi.fn(),
    record: undefined,
    stopOnEntry: false,
  });
  await pilot.resume('continue');
  return { pilot, requests, stopped };
}

test('a pause that the debugger loses is asked for again, until the program halts', async () => {
  const { pilot, requests, stopped } = await running();
  await pilot.pause();
  await vi.advanceTimersToNextTimerAsync();
  await pilot.onHalts([{ thread: 1, reason: 'pause' }]);
  await vi.runAllTimersAsync();
  expect(requests).toEqual(['move', 'pause', 'pause']);
  expect(stopped.mock.calls).toEqual([[{ thread: 1, reason: 'pause' }]]);
});

test('a program that is brought to rest moves no more, whatever halted it', async () => {
  const { pilot, requests, stopped } = await running();
  await Promise.all([pilot.bringToRest(), pilot.onHalts([{ thread: 1, reason: 'other' }])]);
  await pilot.resume('continue');
  await vi.runAllTimersAsync();
  expect([requests, stopped.mock.calls]).toEqual([['move', 'pause'], []]);
});

test('a program that exits is at rest', async () => {
  const { pilot } = await running();
  const resting = pilot.bringToRest();
  pilot.onExit();
  await expect(resting).resolves.toBeUndefined();
});
