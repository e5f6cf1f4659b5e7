import { expect, test } from 'vitest';
import { explainRefusal } from '../../../src/languages/go/refusals.js';
import { parseAssignment, qualifyLocals } from '../../../src/languages/go/values/syntax.js';

test.each([
  ['m["a=b"] = x == 1', { target: 'm["a=b"]', value: 'x == 1' }],
  ['n <<= a + 1', { target: 'n', value: 'n << (a + 1)' }],
  ['p.n--', { target: 'p.n', value: 'p.n - 1' }],
  ['a <= b && c != d || e >= f && g == "="', undefined],
])('the assignment in %s', (code, expected) => {
  expect(parseAssignment(code)).toEqual(expected);
});

test('only locals are sent to their frame, not fields or text', () => {
  expect(qualifyLocals('f(a, b.a, "a", ab)', new Set(['a', 'b']), 2)).toBe(
    'f(runtime.frame(2).a, runtime.frame(2).b.a, "a", ab)',
  );
});

test.each([
  'could not attach to pid 7: operation not permitted',
  'Could not attach to pid 7: current user does not own the process',
  'Could not attach to pid 7: this could be caused by a kernel security setting, try writing "0" to /proc/sys/kernel/yama/ptrace_scope',
])('a refused ptrace comes with the remedy: %s', (said) => {
  expect(explainRefusal(said)?.message).toMatch(/refused ptrace.*ptrace_scope=0.*SYS_PTRACE/);
});
