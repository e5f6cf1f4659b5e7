import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { WorkerMessage } from '../../../src/protocol/messages.js';
import { Outbox } from '../../../src/worker/outbox.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function open() {
  const sent: WorkerMessage[] = [];
  return { sent, outbox: new Outbox(async (message) => void sent.push(message)) };
}

test('notes that may be repeated do not use up the room for those that are said once', async () => {
  const { sent, outbox } = open();
  for (let count = 0; count < 200; count++) outbox.note(`There are ${count} goroutines`, true);
  outbox.note('The binary is optimised');
  await vi.runAllTimersAsync();
  expect(sent.flatMap(({ feed }) => feed?.notes ?? []).at(-1)).toBe('The binary is optimised');
});

test('an acceptance rides on the next message', async () => {
  const { sent, outbox } = open();
  outbox.accept(7);
  outbox.event({ event: 'running' });
  await vi.runAllTimersAsync();
  expect(sent).toEqual([{ kind: 'event', event: 'running', accepted: [7] }]);
});

test('an acceptance goes by itself when no stop follows', async () => {
  const { sent, outbox } = open();
  outbox.accept(7);
  await vi.runAllTimersAsync();
  expect(sent).toEqual([{ kind: 'feed', accepted: [7] }]);
});

test('the timer of one step does not part the next step’s acceptance from its stop', async () => {
  const { sent, outbox } = open();
  for (const id of [1, 2]) {
    outbox.accept(id);
    await vi.advanceTimersByTimeAsync(15);
    outbox.event({ event: 'running' });
  }
  await vi.runAllTimersAsync();
  expect(sent.map(({ kind, accepted }) => [kind, accepted])).toEqual([
    ['event', [1]],
    ['event', [2]],
  ]);
});
