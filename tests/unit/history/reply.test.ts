import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Coverage } from '../../../src/history/coverage.js';
import { conclude } from '../../../src/history/findings.js';
import { Survey } from '../../../src/history/survey.js';
import { renderExplanation } from '../../../src/render/explanation.js';
import { sanitise } from '../../../src/render/sanitise.js';
import { widerCommand } from '../../../src/session/explain/wider-command.js';
import { changedLines } from '../../../src/worker/recording/uncommitted.js';
import { FILE, programs, run } from './support.js';

test('a first reply keeps to 6,000 bytes, and still has its suspects, their calls and the next step', () => {
  const text = fc.string({ unit: 'grapheme', maxLength: 2000, size: 'max' });
  fc.assert(
    fc.property(
      programs(4),
      fc.string({ unit: 'grapheme', maxLength: 150, size: 'max' }),
      text,
      (program, padding, message) => {
        const { events, recording, passes } = run(program, padding);
        const failure = { type: 'Error', message, stack: [{ file: FILE, line: passes.at(-1)!.line }] };
        const coverage = new Coverage();
        const survey = new Survey(coverage);
        for (const event of events) survey.process('main').add(event);
        survey.count(false);
        const branches = survey.branchesOf(survey.subject(undefined, false)!);
        const findings = conclude({ recording, failure, unfinished: false, coverage, branches, changes: {} });
        const report = {
          session: 's1',
          state: 'exited' as const,
          exit: { code: 1 },
          notes: [message, message],
        };
        const reply = renderExplanation({ report, findings, cwd: '/project', rerun: true }, (data) =>
          sanitise(data, true),
        );

        expect(Buffer.byteLength(reply.text)).toBeLessThanOrEqual(6000);
        expect(reply.text.split('\n').at(-1)).toMatch(/^history /);
        expect(reply.data.suspects!.length).toBe(Math.min(recording.functions.size, 5));
        expect(reply.data.calls.map(({ call }) => call)).toContain(reply.data.suspects![0]!.call);
        for (const { call, line } of reply.data.calls)
          expect(reply.text).toMatch(new RegExp(`#${call} .* app\\.py:${line}\\b`));
      },
    ),
    { numRuns: 60 },
  );
});

test.each([
  ['pytest tests/test_a.py::TestA::test_b -x', 'pytest', 'pytest tests/test_a.py'],
  ['pytest -k "a and b" -n 4 tests', 'pytest', 'pytest -n 4 tests'],
  ['python -m pytest tests/unit/test_a.py', 'pytest', 'python -m pytest tests/unit'],
  ['python -m unittest tests.test_a.TestA.test_b', 'unittest', 'python -m unittest tests.test_a'],
  ["npx vitest run src/a.test.ts -t 'adds up'", 'vitest', 'npx vitest run src/a.test.ts'],
  ['npx jest src/a.test.js', 'jest', 'npx jest'],
  ['python test_a.py', 'unittest', undefined],
  ['npm test', 'mocha', undefined],
  ['make -k test', 'pytest', undefined],
])('the command wider than %s', (command, runner, wider) => {
  expect(widerCommand(command, runner)).toBe(wider);
});

test('a diff gives the changed lines of each file, and for a removal the lines around it', () => {
  const diff = [
    ...['diff --git a/a b.py b/a b.py', 'index 1..2', '--- a/a b.py\t', '+++ b/a b.py\t'],
    ...['@@ -3 +3 @@ def f():', '-x', '+++ b/not-a-header', '@@ -9,2 +8,0 @@', '-y', '-z'],
    ...['diff --git a/gone.py b/gone.py', '--- a/gone.py', '+++ /dev/null', '@@ -1 +0,0 @@', '-x'],
    ...['diff --git a/c.py b/c.py', '--- a/c.py', '+++ b/c.py', '@@ -1,0 +2,3 @@', '+a', '+b', '+c'],
  ].join('\n');
  expect(changedLines(diff, '/p')).toEqual({
    '/p/a b.py': [
      [3, 3],
      [8, 9],
    ],
    '/p/c.py': [[2, 4]],
  });
});
