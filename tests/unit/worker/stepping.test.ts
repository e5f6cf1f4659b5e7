import { describe, expect, test } from 'vitest';
import { Budget } from '../../../src/worker/recording/stepping/budget.js';
import { fromChange } from '../../../src/worker/recording/stepping/call.js';
import type { ProjectFunction } from '../../../src/worker/recording/stepping/functions.js';
import { Outline } from '../../../src/worker/recording/stepping/outline.js';

describe('an outline', () => {
  const c = [
    'static int add(int a,',
    '               int b)',
    '{',
    '    int sum = plus(a, /* ) */',
    '                   b);',
    "    if (sum == '}') {",
    '        puts("}{(");',
    '    }',
    '    return sum;',
    '}',
    'int next;',
  ];

  test.for(['\n', '\r\n'])('is not misled by brackets in strings and comments', (newline) => {
    const outline = new Outline(c.join(newline));
    expect([outline.headerStart(3), outline.endOf(1)]).toEqual([1, 10]);
    expect(outline.statements(1, 10).map(({ line, end }) => [line, end ?? line])).toEqual([
      [4, 5],
      [6, 6],
      [7, 7],
      [9, 9],
    ]);
    expect([...outline.headerWords(1)]).toEqual(['static', 'int', 'add', 'a', 'b']);
  });

  test('goes by indentation where there are no braces', () => {
    const outline = new Outline('def f(n):\n    if n:\n        f(n - 1)\n\n    return n\n\nf(1)\n');
    expect([outline.declarationOf('f', 3), outline.endOf(1)]).toEqual([1, 5]);
  });

  test("takes a closure's parameters, and not the rest of its line", () => {
    const outline = new Outline('t.Run(row.name, func(u *T) {\n})\n');
    expect([...outline.headerWords(1)]).toEqual(['func', 'u', 'T']);
  });
});

test('a long value is shown from the member that changed', () => {
  const [before, after] = [1, 2].map((n) => `{first=100000, second=200000, third=300000, last=${n}}`);
  expect(fromChange(before!, after!)).toBe('…last=2}');
  expect(fromChange('{a=1, b=1}', '{a=1, b=2}')).toBe('{a=1, b=2}');
});

test("a hot loop's first 100 turns are kept however slow the steps, and then the time runs out", () => {
  let now = 0;
  const budget = new Budget(false, () => now);
  const call = { fn: { name: 'hot' } as ProjectFunction, isTest: false };
  for (let turn = 1; turn <= 100; turn++) {
    for (let line = 0; line < 8; line++, now += 100) {
      expect([budget.runsOut(), budget.allowsLine(call, turn)]).toEqual([false, true]);
    }
  }
  expect(budget.allowsLine(call, 102)).toBe(false);
  expect(budget.runsOut(), 'its result is still to come').toBe(false);
  budget.ended(call);
  expect(budget.runsOut()).toBe(true);
  expect(budget.describe()).toContain('some lines of hot; all that ran after its time was up');
});
