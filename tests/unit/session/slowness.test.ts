import { expect, test } from 'vitest';
import { renderMessage } from '../../../src/protocol/message.js';
import { describeSlowdown, findSlowdown, type Traffic } from '../../../src/session/breakpoints/slowness.js';

const traffic = (id: number, counts: Partial<Traffic>, status = {}): Traffic => ({
  status: { id, verified: true, file: '/app/a.py', line: id, ...status },
  passes: 0,
  since: 0,
  timedMs: 0,
  untimedMs: 0,
  ...counts,
});

function noteAfter(ms: number, after: Traffic[], before: Traffic[] = []) {
  const slowdown = findSlowdown({ at: 0, traffic: before }, { at: ms, traffic: after });
  return slowdown && renderMessage(describeSlowdown(slowdown));
}

test('time decides, not the number of hits', () => {
  const often = traffic(1, { passes: 50_000, timedMs: 40 });
  const slow = traffic(2, { passes: 30, timedMs: 9000 }, { condition: 'costly()' });
  expect(noteAfter(10_000, [often])).toBeUndefined();
  expect(noteAfter(10_000, [often, slow])).toMatch(
    /^Breakpoint 2, a\.py:2, was hit about 3 times a second\. It took at least 85% of this wait\. Its condition.*remove: \[2\]/,
  );
});

test('an estimate is called one, and gives no figure', () => {
  const note = noteAfter(10_000, [traffic(1, { passes: 2000, timedMs: 100, untimedMs: 2000 })]);
  expect(note).toContain('about 200 times a second. It probably slows the program');
  expect(note).not.toContain('%');
});

test('only what this wait added counts', () => {
  const before = traffic(1, { passes: 1000, timedMs: 9000 });
  expect(noteAfter(1000, [{ ...before, passes: 1010, timedMs: 9090 }], [before])).toBeUndefined();
});

test('counts that were late cannot fill a short wait', () => {
  expect(noteAfter(5, [traffic(1, { passes: 1000, timedMs: 50 })])).toBeUndefined();
});

test('breakpoints that are cheap alone are named together', () => {
  const several = (length: number) =>
    Array.from({ length }, (_, index) => traffic(index + 1, { passes: 1000, timedMs: 500 }));
  expect(noteAfter(10_000, several(1))).toBeUndefined();
  expect(noteAfter(10_000, several(3))).toMatch(/With 2 more .* at least 10%.*remove: \[1, ?2, ?3\]/);
  expect(noteAfter(10_000, several(300))).toMatch(/With 299 more .* at least 95%.*clear: true/);
});

test('the pace counts from the first hit', () => {
  expect(noteAfter(10_000, [traffic(1, { passes: 4000, timedMs: 3000, since: 6000 })])).toContain(
    'about 1,000 times',
  );
});

test('a long build before the first hit does not hide the breakpoint', () => {
  const late = traffic(1, { passes: 900, timedMs: 100, untimedMs: 900, since: 28_000 });
  expect(noteAfter(30_000, [late])).toContain('about 450 times a second. It probably slows');
});
