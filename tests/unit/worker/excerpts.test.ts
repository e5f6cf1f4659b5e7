import { expect, test } from 'vitest';
import { findUnknownRunner } from '../../../src/languages/shared/test-runners.js';
import { aroundFailure, loopAround, statementText } from '../../../src/worker/report/excerpts.js';

/** Every line of the statement, which is marked with `»`, must lead to the whole of it. */
test.for([
  'def f():\n    a = 1\n»    assert g(a) == {\n»        "k": ")",  # (\n»        "l": [1],\n»    }\n    b = 2',
  'x = 1\n»assert a == \\\n»    b\ny = 2',
  "test('a', () => {\n  f();\n»  expect(a)\n»    .not\n»    .toEqual({\n»      a: 1,\n»    });\n  g();\n});",
  "it('a', () => {\n»  expect({\n»    a: 1\n»  }).toEqual(b);\n});",
  'func TestA(t *testing.T) {\n\tif a != b {\n»\t\tt.Errorf("%v",\n»\t\t\ta)\n\t}\n}',
  'TEST(A, B){\n»  EXPECT_EQ(a, b)\n»      << "why";\n  f();\n}',
  'fn a() {\n    f();\n»    if g(1) {\n        h();\n    }\n}',
])('the statement in %j', (text) => {
  const marked = text.split('\n');
  const lines = marked.map((line) => line.replace('»', ''));
  const statement = lines.filter((_, at) => marked[at]!.startsWith('»')).join('\n');
  for (const [at, line] of marked.entries())
    if (line.startsWith('»')) expect(statementText(lines, at + 1), line).toBe(statement);
});

test("a short test is shown from its start, and a long one's statement alone", () => {
  const testOf = (size: number) => [
    '',
    'def test_a():',
    ...Array<string>(size).fill('    f()'),
    '    assert a',
    '    g()',
  ];
  expect(aroundFailure(testOf(5), 8, true)).toEqual({ start: 2, lines: testOf(5).slice(1, -1) });
  expect(aroundFailure(testOf(30), 33, true)).toEqual({ start: 32, lines: testOf(30).slice(-3) });
});

test('the loop around a line is found, but none beyond its function', () => {
  const lines = [
    'for a in b:',
    '  def f():',
    '    g()',
    '    while c:',
    '      if d:',
    '        e()',
    '      h()',
    '    i()',
  ];
  expect(loopAround(lines, 6)).toEqual({ start: 4, lines: lines.slice(3, 7) });
  expect(loopAround(lines, 3)).toBeUndefined();
});

test.for([
  ['npm test', '\n> a@1.0.0 test\n> uvu tests\n\n', 'uvu tests'],
  ['./check', 'not ok 2 - adds\n', './check'],
  ['npm test', '\n> test\n> jest --ci\n\nTest Suites: 1 failed', undefined],
  ['python -m pytest', '1 failed', undefined],
  ['node latest.js', 'no such user\n', undefined],
])('the unknown runner of %s, which printed %j', ([command, output, runner]) => {
  expect(findUnknownRunner(command!, output!)).toBe(runner);
});
