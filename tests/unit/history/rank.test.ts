import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Coverage } from '../../../src/history/coverage.js';
import { rank } from '../../../src/history/rank.js';
import type { UncommittedChanges } from '../../../src/protocol/recording.js';

const FUNCTIONS = 8;
const subset = fc.uniqueArray(fc.nat(FUNCTIONS - 1), { minLength: 1 });
const suites = fc.record({ failing: subset, passing: fc.array(subset, { maxLength: 8 }) });

/** Each test is the list of the one-line functions that it called. */
function ranking(
  failing: number[],
  passing: number[][],
  changes: UncommittedChanges = {},
  alsoFailing: number[][] = [],
) {
  const coverage = new Coverage();
  const branchOf = (id: number) =>
    coverage.branch(
      coverage.function({ name: `f${id}`, file: '/p/a.py', line: id * 10 + 1, end: id * 10 + 2 }),
      0,
      id * 10 + 2,
    );
  for (const [outcome, tests] of [
    ['failed', [failing, ...alsoFailing]],
    ['passed', passing],
  ] as const) {
    for (const ids of tests)
      for (const unit of ['tests', 'checks'] as const) coverage.count(unit, outcome, ids.map(branchOf));
  }
  return rank({ coverage, branches: failing.map(branchOf), changes });
}

const names = (ranked: ReturnType<typeof ranking>) => ranked.map(({ fn }) => fn.name);

test('just what the failing test ran is ranked, and what fewer passing tests ran comes first', () => {
  fc.assert(
    fc.property(suites, ({ failing, passing }) => {
      const ids = names(ranking(failing, passing)).map((name) => Number(name.slice(1)));
      expect(ids.toSorted()).toEqual(failing.toSorted());
      const passes = ids.map((id) => passing.filter((ran) => ran.includes(id)).length);
      expect(passes).toEqual(passes.toSorted((a, b) => a - b));
    }),
  );
});

test('the order of the tests, and of the calls in them, does not matter', () => {
  fc.assert(
    fc.property(suites, ({ failing, passing }) => {
      expect(names(ranking(failing.toReversed(), passing.toReversed()))).toEqual(
        names(ranking(failing, passing)),
      );
    }),
  );
});

test('the reason counts the passing tests that were observed', () => {
  fc.assert(
    fc.property(suites, ({ failing, passing }) => {
      fc.pre(passing.length > 0);
      for (const { fn, why } of ranking(failing, passing)) {
        const count = passing.filter((ran) => ran.includes(Number(fn.name.slice(1)))).length;
        expect(why).toMatch(
          count === 0 ? /^no passing test called it/ : new RegExp(`^${count} of ${passing.length} passing`),
        );
      }
    }),
  );
});

test('among failures with different causes, what only this one ran comes before what every test ran', () => {
  fc.assert(
    fc.property(fc.integer({ min: 3, max: 8 }), fc.nat(6), (passed, others) => {
      const shared = (count: number) => Array.from({ length: count }, () => [0]);
      expect(names(ranking([0, 1], shared(passed), {}, shared(others)))).toEqual(['f1', 'f0']);
    }),
  );
});

test('an uncommitted line that the failing test ran outweighs up to eight passing tests', () => {
  fc.assert(
    fc.property(suites, ({ failing, passing }) => {
      const line = failing[0]! * 10 + 2;
      const [first] = ranking(failing, passing, { '/p/a.py': [[line, line]] });
      expect(first).toMatchObject({ line, why: expect.stringContaining('uncommitted') });
    }),
  );
});
