import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recordsInBrief } from '../../../src/render/records-in-brief.js';
import { KEPT_ROWS, RecordStore } from '../../../src/session/record-store.js';
import { summariseRows } from '../../../src/session/record-summary.js';

const rowsOf = (count: number, values: (hit: number) => Record<string, unknown>) =>
  Array.from({ length: count }, (_, index) => ({
    hit: index + 1,
    values: Object.fromEntries(
      Object.entries(values(index + 1)).map(([name, value]) => [name, String(value)]),
    ),
  }));

const table = (rows: ReturnType<typeof rowsOf>) =>
  recordsInBrief(
    [
      {
        breakpoint: 1,
        hits: rows.length,
        kept: rows.length,
        file: '/p/a.py',
        line: 3,
        rows: summariseRows(rows),
      },
    ],
    '/p',
  );

test('the first and the last 50,000 rows are kept', () => {
  const store = new RecordStore();
  for (let hit = 1; hit <= 250_000; hit++) store.add({ breakpoint: 1, hit, values: {} });
  const hits = store.rows.map(({ hit }) => hit);
  expect([hits.length, hits[KEPT_ROWS - 1], hits[KEPT_ROWS], hits.at(-1), store.gapAt]).toEqual([
    100_000,
    50_000,
    200_001,
    250_000,
    KEPT_ROWS,
  ]);
});

test('runs of equal rows are folded', () => {
  expect(table(rowsOf(1000, (hit) => ({ ok: hit < 700 })))).toEqual([
    'records of breakpoint 1, a.py:3: 1000 hits\n  hit: ok',
    '  1-699: true (×699)',
    '  700-1000: false (×301)',
  ]);
});

test('where a flag turns, the rows show although every row differs', () => {
  const lines = table(rowsOf(1000, (hit) => ({ i: hit, ok: hit < 700 })));
  expect(lines.slice(5, 10)).toEqual([
    '  5: 5 | true',
    '  … 693 rows',
    '  699: 699 | true',
    '  700: 700 | false',
    '  … 295 rows',
  ]);
  expect(lines.at(-1)).toContain('inspect');
});

test('a summary is short and accounts for every row', () => {
  const row = fc.record({ value: fc.nat(3), depth: fc.nat(4) });
  const property = fc.property(
    fc.array(row, { size: 'large', maxLength: 500 }),
    fc.boolean(),
    (given, traced) => {
      const rows = given.map(({ value, depth }, at) => ({
        hit: at + 1,
        values: { v: `${value}` },
        ...(traced && { depth }),
      }));
      const summary = summariseRows(rows);
      expect(summary.length).toBeLessThan(70);
      expect(summary.reduce((sum, { repeats = 0, skipped = 0 }) => sum + 1 + repeats + skipped, 0)).toBe(
        rows.length,
      );
    },
  );
  fc.assert(property, { seed: 1 });
});
