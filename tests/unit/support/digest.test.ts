import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestMessage, digestOutput, withoutRunnerNoise } from '../../../src/support/digest.js';
import { ROOT } from '../../support/environment.js';

const SMALL = { bytes: 900, lines: 20 };
const chatter = (count: number, text = 'step') =>
  Array.from({ length: count }, (_, at) => `${text} ${at}\n`).join('');
const printed = (name: string) => readFileSync(path.join(ROOT, 'tests/fixtures/printed', name), 'utf8');

test.for([
  [
    'sanitizer.txt',
    [
      /heap-use-after-free/,
      /READ of.*\n.*in main \S+:10/,
      /freed by.*\n.*\n.*in drop \S+:5/,
      /in make \S+:3/,
    ],
    /libc|fa fa/,
  ],
  ['out-of-memory.txt', [/heap out of memory/], /v8::/],
  [
    'race.txt',
    [/DATA RACE/, /Write at .*\n….*\n.*\n.*main\.go:7/, /Previous write at .*\n….*\n.*\n.*main\.go:10/],
    /runtime\./,
  ],
  [
    'traceback.txt',
    [/JSONDecodeError: Expecting/, /load\.py", line 5, in load\n.*json\.loads/],
    /decoder\.py/,
  ],
] as const)('of %s, the error and its sites outlast what is printed around them', ([name, kept, dropped]) => {
  const digest = digestOutput(`${chatter(100)}${printed(name)}${chatter(100, 'closing')}`, {
    bytes: 2000,
    lines: 40,
  });
  for (const pattern of kept) expect(digest).toMatch(pattern);
  expect(digest).not.toMatch(dropped);
  expect(digest).toMatch(/closing 99\n$/);
});

test('an error that is logged again and again leaves room for another', () => {
  const digest = digestOutput(
    `${chatter(300, 'ERROR retry')}panic: no disk\n${chatter(300, 'ERROR retry')}`,
    SMALL,
  );
  expect(digest).toContain('panic: no disk');
});

test('a message keeps its start, its changed lines and its end', () => {
  const digest = digestMessage(
    `differ\n${chatter(50, ' same')}-old\n+new\n${chatter(50, ' same')}the answer`,
    SMALL,
  );
  expect(digest).toMatch(/^differ\n[^]*… 48 lines\n-old\n\+new\n… \d+ lines\n[^]*the answer$/);
  const summary = `assert a == b\n\n  Omitting 9\n  Differing items:\n  {'k': 1} != {'k': 2}\n${chatter(90, ' same')}`;
  expect(digestMessage(summary, SMALL)).toContain("{'k': 1} != {'k': 2}");
  expect(digestMessage(`start ${'x'.repeat(9000)} end`, SMALL)).toMatch(/^start x+ …\(\d+ chars\)… x+ end$/);
});

test.for([
  'failed\n  left: "A"\n right: "B"',
  'got A, want B',
  "assert 'A' == 'B'",
  'expected:<A> but was:<B>',
])('the place where two long values differ stays in %j', (form) => {
  const long = (middle: string) => `${'x'.repeat(3000)}${middle}${'x'.repeat(3000)}`;
  const message = form.replace('A', long('left')).replace('B', long('lift'));
  expect(digestMessage(message, SMALL)).toMatch(/xleftx[^]*xliftx/);
});

test('a digest keeps to its budget, and a text that fits is not touched', () => {
  const line = fc.oneof(
    fc.constantFrom('', 'Error: x', '    at f (a.js:1:1)', '    at g (node:fs:1:1)', '....'),
    fc.tuple(fc.constantFrom('€', 'a', 'ERROR b'), fc.nat(900)).map(([text, times]) => text.repeat(times)),
  );
  const property = fc.property(fc.array(line, { maxLength: 80, size: 'max' }), (lines) => {
    const text = lines.join('\n');
    expect(Buffer.byteLength(digestOutput(text, SMALL))).toBeLessThanOrEqual(SMALL.bytes + 20);
    expect(digestOutput(text, { bytes: Infinity, lines: 80 })).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});

test("a runner's banner, progress and passing tests go, and a test's prints stay", () => {
  const noise = [
    'F',
    '                  [ 71%]',
    '============================= test session starts ==============================',
    'platform linux -- Python 3.11.2, pytest-8.3.0, pluggy-1.5.0',
    'collected 3 items',
    'tests/test_a.py ..s.                                                     [ 50%]',
    'tests/test_a.py::test_fine PASSED                                        [ 75%]',
    '....F.',
    '  ✔ adds (3ms)',
    '=== RUN   TestFine',
    '--- PASS: TestFine (0.00s)',
    'test tests::fine ... ok',
    '[       OK ] Cart.Fine (0 ms)',
  ];
  const own = [
    '.5',
    'F',
    'x',
    'ok',
    'testing ... 3',
    '✓ saved',
    'total: 3',
    '[INFO] paid',
    'ok 3 rows',
    '      3 | x',
    'a.py failed',
  ];
  expect(withoutRunnerNoise(`${noise.join('\n\n')}\n${own.join('\n')}\n`)).toBe(`${own.join('\n')}\n`);
  expect(withoutRunnerNoise(noise.join('\n'))).toBe('');
});
