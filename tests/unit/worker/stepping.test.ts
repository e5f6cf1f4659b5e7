import { describe, expect, test } from 'vitest';
import { panicIn } from '../../../src/languages/native/expected-panic.js';
import type { RecordedEvent } from '../../../src/protocol/recording.js';
import { Budget } from '../../../src/worker/recording/stepping/budget.js';
import { fromChange, OpenCall } from '../../../src/worker/recording/stepping/call.js';
import type { EventFile } from '../../../src/worker/recording/stepping/event-file.js';
import type { ProjectFunction } from '../../../src/worker/recording/stepping/functions.js';
import { Outline } from '../../../src/worker/recording/stepping/outline.js';
import { TestLog } from '../../../src/worker/recording/stepping/test-log.js';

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
    expect([...outline.headerWords(1, true)]).toEqual(['func', 'u', 'T']);
  });

  test('keeps the parameters before one that is a function', () => {
    expect(new Outline('func Map(xs []int, f func(int) int) {\n}\n').headerWords(1)).toContain('xs');
  });
});

describe('an open call', () => {
  const source = ['void f() {', 'g();', 'for (int i = 0; i < 2; i++) {', 'if (i) {', 'h();', '}}}'];
  function open() {
    const outline = new Outline(source.join('\n'));
    const fn = { name: 'f', line: 1, end: 6, outline } as ProjectFunction;
    const start = { id: 1, parent: 0, fn, name: 'f', depth: 1, isTest: false, isCompiled: true };
    const events: RecordedEvent[] = [];
    const file = { add: (event: RecordedEvent) => events.push(event) } as unknown as EventFile;
    const call = new OpenCall({ ...start, statements: [], values: new Map() }, file, String);
    return { call, sets: () => events.filter(([kind]) => kind === 'set').map((each) => each.slice(2)) };
  }

  test("the jump out of an if is no new pass, but a loop's increment is", () => {
    const { call } = open();
    for (const line of [3, 4, 5]) call.begin({ line }, `0x${line}0`);
    expect(call.isRemainder({ line: 4 }, '0x58')).toBe(true);
    expect(call.isRemainder({ line: 4 }, '0x40')).toBe(false);
    expect(call.isRemainder({ line: 3 }, '0x58')).toBe(false);
  });

  test("a loop's counter is not set before the loop, and a macro's variable never", () => {
    const { call, sets } = open();
    call.begin({ line: 2 });
    call.update(new Map([['i', '32767']]), { line: 3 });
    call.begin({ line: 3 });
    call.update(new Map(Object.entries({ i: '0', left_val: '1' })), { line: 4 });
    expect(sets()).toEqual([['i', '0']]);
  });
});

test.for([
  ['#[should_panic]', true],
  ['#[test] #[should_panic(expected = "flow")]', true],
  ['#[should_panic(expected = "empty")]', false],
  ['#[should_panic = "empty"]', false],
  ['// #[should_panic]', undefined],
] as const)('whether a panic of "overflow" meets %s', ([attributes, isMet]) => {
  expect(panicIn(attributes)?.isMetBy({ type: 'panic', message: 'overflow' })).toBe(isMet);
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

test('the end of a test that is told late does not cut into the running one', () => {
  const told: string[] = [];
  const add = (event: RecordedEvent) => event[0] === 'test' && told.push(`${event[1].kind} ${event[1].test}`);
  const log = new TestLog({ add } as unknown as EventFile);
  const [first, second] = ['A', 'B'].map((name) =>
    log.start(name, 1, { place: { kind: 'function', name }, hit: 1 }),
  );
  expect(log.supersededBy(first!), 'tests that run side by side').toBeUndefined();
  first!.runsAlone = true;
  expect(log.supersededBy(first!)).toBe(second);
  log.end(first!);
  expect(log.current).toBe(second);
  log.end(second!);
  expect(told.slice(2)).toEqual(['started B', 'ended B', 'started A', 'ended A']);
});
