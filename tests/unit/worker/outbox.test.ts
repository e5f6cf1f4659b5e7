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
