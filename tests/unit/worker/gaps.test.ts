import { expect, test } from 'vitest';
import type { Driver } from '../../../src/languages/driver.js';
import { ignore } from '../../../src/support/async.js';
import { TracingGaps } from '../../../src/worker/breakpoints/gaps.js';
import { DebuggerConnection } from '../../../src/worker/connections.js';

const at = (file: string) => ({ kind: 'line', file, line: 1 }) as const;

function open(driver: Partial<Driver> = { capabilities: ['recordsWithoutStop'], pid: process.pid }) {
  const notes: string[] = [];
  const connection = Object.assign(new DebuggerConnection(() => driver as Driver), {
    phase: 'open' as const,
  });
  return { notes, connection, gaps: new TracingGaps((note) => notes.push(note), ignore) };
}

test("one file's gap leaves the others whole, and is said again at the end", () => {
  const { gaps, notes } = open();
  gaps.add({ cause: 'no map', file: '/a' });
  gaps.conclude([]);
  expect([gaps.causeAt(at('/a')), gaps.causeAt(at('/b')), notes.length]).toEqual(['no map', undefined, 2]);
});

test('a connection that closes while its process lives on is announced', () => {
  const { gaps, notes, connection } = open();
  gaps.closed(connection, []);
  expect(notes).toEqual([expect.stringContaining('cut off from the debugger')]);
});

test('counts that are still owed at the end are lost', () => {
  const { gaps, connection } = open();
  gaps.conclude([connection]);
  expect(gaps.causeAt(at('/a'))).toContain('last counts');
});

test('nothing is lost after the last counts, or under a debugger outside the process', () => {
  const inside = open();
  inside.gaps.finished(inside.connection);
  for (const { gaps, connection } of [inside, open({ capabilities: [] })]) {
    gaps.closed(connection, []);
    expect(gaps.causeAt(at('/a'))).toBeUndefined();
  }
});
