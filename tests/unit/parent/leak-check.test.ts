import { afterEach, expect, test, vi } from 'vitest';
import { leakCheck } from '../../../src/parent/leak-check.js';
import { loggerFrom } from '../../../src/support/logger.js';

afterEach(() => void vi.useRealTimers());

test.each([
  ['the same process', '100', '100', 1],
  ['a later process with its pid', '100', '200', 0],
  ['no process', '100', undefined, 0],
  ['no process, where the worker was never seen', undefined, undefined, 0],
])('after a close, the pid of the worker names %s', async (_, atFork, afterClose, errors) => {
  vi.useFakeTimers();
  const lines: string[] = [];
  let start = atFork;
  const check = leakCheck(
    7,
    loggerFrom((level, message) => lines.push(`${level} ${message}`)),
    () => start,
  );
  start = afterClose;
  check();
  await vi.runAllTimersAsync();
  expect(lines).toEqual(Array(errors).fill(expect.stringMatching(/^error leaked worker: pid 7/)));
});
