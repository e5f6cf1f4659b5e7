import { expect, test } from 'vitest';
import { ptraceFix } from '../../../src/languages/native/ptrace.js';

test.each([
  [{ tracer: 0, scope: 1, attaching: true }, /ptrace_scope=0, or start the program with launch/],
  [{ tracer: 0, scope: 2, attaching: false }, /ptrace_scope=0\.$/],
  [{ tracer: 0, scope: 3, attaching: true }, /until the next boot/],
  [{ tracer: 0, scope: 1, attaching: false }, /SYS_PTRACE/],
  [{ tracer: 0, scope: 0, attaching: true }, /user who owns the process/],
])('a refused ptrace with %o names its fix', (facts, advice) => {
  expect(ptraceFix(facts)).toMatch(advice);
});
