import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Report } from '../../../src/protocol/results.js';
import { renderReport } from '../../../src/render/report.js';
import { sanitise } from '../../../src/render/sanitise.js';
import { foldStack } from '../../../src/render/stack.js';
import { fit } from '../../../src/render/text.js';

const frames = (...names: string[]) =>
  names.map((name, index) => ({
    index,
    function: name,
    file: '/p/cart.py',
    line: 9,
    library: name.startsWith('lib'),
  }));
const paused: Report = {
  session: 's1',
  state: 'paused',
  stop: {
    reason: 'breakpoint',
    breakpoint: 1,
    hit: 3,
    function: 'total',
    file: '/p/cart.py',
    line: 9,
    thread: 1,
    frame: 0,
  },
  source: { start: 8, lines: ['    for item in items:', '        subtotal += item', '    return subtotal'] },
  locals: [
    { name: 'item', value: '9' },
    { name: 'subtotal', value: '28', previous: '19', changed: true },
  ],
  stack: frames('total', 'lib', 'lib', 'checkout', 'lib'),
  output: 'loading\n',
};
const render = (report: Report, brief = false) =>
  renderReport(sanitise({ report, cwd: '/p', unreported: [], brief }, true));

test('a stop', () => {
  expect(render(paused)).toMatchInlineSnapshot(`
    "s1 paused: breakpoint 1 (hit 3) in total, cart.py:9
       8  for item in items:
    >  9      subtotal += item
      10  return subtotal
    locals: item=9  subtotal=28
    stack: total cart.py:9 < (2 library frames) < #3 checkout cart.py:9 < (1 library frame)
    output: loading"
  `);
});

test('a step in the same call shows only what changed', () => {
  expect(render({ ...paused, stop: { ...paused.stop!, reason: 'step' }, output: undefined }, true))
    .toMatchInlineSnapshot(`
    "s1 paused: step in total, cart.py:9
    > 9  subtotal += item
    changed: subtotal: 19 -> 28"
  `);
});

test('a stop inside a library names its nearest callers', () => {
  const text = render({ ...paused, stack: frames('lib', 'lib2', 'lib3', 'lib', 'main') });
  expect(text).toContain(
    'lib cart.py:9 < lib2 cart.py:9 < lib3 cart.py:9 < (1 library frame) < main cart.py:9',
  );
});

test('recursion is folded, with its true depth', () => {
  const inner = frames(...Array.from({ length: 200 }, (_, index) => (index % 2 ? 'odd' : 'even')));
  const stack = [...inner, { ...inner[0]!, index: 9998 }, { ...inner[0]!, index: 9999, function: 'main' }];
  expect(foldStack(stack, '/p', 0)).toBe(
    '[even cart.py:9 < odd cart.py:9] recursing for 9999 frames < #9999 main cart.py:9',
  );
});

test('nothing from the program can begin a line, or reach a terminal', () => {
  const breaks = fc.constantFrom(
    '\n',
    '\r',
    '\r\n',
    '\u2028',
    '\u0085',
    '\v',
    '\f',
    '\x1b[1G',
    '\x1b]0;t\x07',
    '\ud800',
  );
  const property = fc.property(fc.array(breaks, { minLength: 1, maxLength: 4 }), (separators) => {
    const evil = `x${separators.join('')}s1 exited 0`;
    const stack = [0, 1].map((index) => ({ index, function: evil, file: evil, args: evil }));
    const text = render({
      ...paused,
      stop: {
        ...paused.stop!,
        function: evil,
        file: evil,
        threadName: evil,
        returned: evil,
        exception: { type: evil, message: evil, causes: [{ type: evil, message: evil }] },
      },
      source: { start: 9, lines: [evil] },
      locals: [{ name: evil, value: evil }],
      show: [{ expression: evil, error: evil }],
      threads: [{ names: [evil, evil], ids: [1, 2], stack, source: evil }],
      records: [{ breakpoint: 1, hits: 1, kept: 1, rows: [{ hit: 1, values: { [evil]: evil } }] }],
      reaped: [{ pid: 2, command: evil }],
      pending: [evil],
      notes: [evil],
      output: evil,
      stack,
    });
    expect(text).not.toMatch(/^s1 exited/m);
    expect(text).not.toMatch(/[^\P{Cc}\n]|\p{Cs}|\u2028/u);
  });
  fc.assert(property, { seed: 1 });
});

test('many large locals leave a usual report small, and say what is left out', () => {
  const locals = Array.from({ length: 100 }, (_, index) => ({ name: `v${index}`, value: 'x'.repeat(200) }));
  const text = render({ ...paused, locals, localCount: 400 });
  expect(Buffer.byteLength(text)).toBeLessThan(1500);
  expect(text).toMatch(/\(38\d more: inspect\)/);
});

test('no text passes the limits', () => {
  for (const text of ['é'.repeat(50_000), 'line\n'.repeat(1000), `${'€'.repeat(100)}\n`.repeat(100)]) {
    expect(Buffer.byteLength(fit(text))).toBeLessThanOrEqual(8000);
    expect(fit(text).split('\n').length).toBeLessThanOrEqual(250);
    expect(fit(text)).toContain(`cut from ${Buffer.byteLength(text)} bytes`);
  }
});

const failed = (expected: string, actual: string) =>
  render({
    ...paused,
    stop: { ...paused.stop!, reason: 'exception', exception: { type: 'E', message: 'no', expected, actual } },
  });

test('long values are shown where they first differ', () => {
  const same = 'same line\n'.repeat(500);
  const text = failed(`${same}A${same}`, `${same}B${same}`);
  expect(text).toMatch(/^expected: same.*….*line\\nAsame.*…$/m);
  expect(text).toMatch(/^actual: +same.*….*line\\nBsame.*…$/m);
  expect(text).toContain('first difference, at line 501, character 1');
  expect(Buffer.byteLength(text)).toBeLessThan(1200);
  expect(failed('"a"', '"а"')).toMatch(/U\+0061.*U\+0430/);
  expect(failed('1', '1')).toContain('print the same');
});

test.for([', ', ',\n  '])('values that are cut still show each difference, with %j between items', (gap) => {
  const items = Array.from({ length: 90 }, (_, at) => `k${at}: ${at}`);
  const changed = items.with(3, 'k3: -3').with(80, 'k80: null').toSpliced(40, 1);
  expect(failed(items.join(gap), changed.join(gap))).toContain(
    [
      'differences:',
      '  expected `k3: 3`, actual `k3: -3`',
      '  expected `k40: 40`, actual nothing',
      '  expected `k80: 80`, actual `k80: null`',
    ].join('\n'),
  );
});

test.for([
  ['a b', 'a\u00a0b'],
  ['ab', 'a\u200bb'],
  ['é', 'e\u0301'],
  ['a\n', 'a\r\n'],
  ['a', '\x1b[31ma'],
  [`${'x'.repeat(400)}1`, `${'x'.repeat(400)}2`],
])('%j and its twin do not look the same', ([a, b]) => {
  const look = (text: string) =>
    text
      .normalize()
      .replace(/\p{Cf}/gu, '')
      .replace(/\s/g, ' ');
  const locals = [a!, b!].map((value, at) => ({ name: `v${at}`, value }));
  const rows = [a!, b!].map((value, at) => ({ hit: at + 1, values: { v: value } }));
  const pairs = [
    /v0=(.*?) {2}v1=(.*?)(?: {2}\(|$)/m.exec(render({ ...paused, locals })),
    /v: (.*) -> (.*?)(?: {2}\(|$)/m.exec(
      render({ ...paused, locals: [{ name: 'v', previous: a, value: b!, changed: true }] }, true),
    ),
    /expected: (.*)\nactual: {3}(.*)/.exec(failed(a!, b!)),
    / 1: (.*)\n {2}2: (.*)/.exec(render({ ...paused, records: [{ breakpoint: 1, hits: 2, kept: 2, rows }] })),
  ];
  for (const pair of pairs) expect(look(pair![1]!)).not.toBe(look(pair![2]!));
});
