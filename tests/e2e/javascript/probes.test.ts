import { describe, expect, test } from 'vitest';
import type { RecordRow } from '../../../src/protocol/results.js';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, lines, NODES, where } from './support.js';

const LOOP = lines(
  'let sum = 0;',
  'const seen = [];',
  'for (let i = 0; i < Number(process.argv[2]); i++) {',
  '  sum += i === 700 ? -i : i;',
  '  seen.push(sum);',
  '}',
  "require('node:fs').writeFileSync('seen.json', JSON.stringify(seen));",
);

test('10,000 recorded hits arrive complete and in order', async () => {
  const { launch, call, cwd } = await inProject({ 'loop.js': LOOP });
  const end = await launch('node loop.js 10000', {
    breakpoints: [{ file: 'loop.js', line: 5, record: ['sum'] }],
  });
  expect(end.data.records?.[0]?.hits).toBe(10_000);
  const rows: RecordRow[] = [];
  while (rows.length < 10_000) {
    const page = (await call('inspect', { what: 'records', start: rows.length, count: 10_000 })).data
      .records![0]!.rows;
    expect(page.length).toBeGreaterThan(0);
    rows.push(...page);
  }
  const { default: seen } = await import(`${cwd}/seen.json`);
  expect(rows.map(({ values }) => Number(values.sum))).toEqual(seen);
});

test('a condition finds the turn at which a sum goes wrong, and bad ones say why', async () => {
  const { launch, control } = await inProject({ 'loop.js': LOOP });
  const breakpoints = [
    { file: 'loop.js', line: 5, condition: 'sum !== i * (i + 1) / 2', hit: '1' },
    { file: 'loop.js', line: 4, condition: 'summ < 0' },
    { file: 'loop.js', line: 2, condition: 'sum <' },
    { file: 'loop.js', line: 5, log: 'at {i}: {"text"} {nope}', hit: '%500' },
  ];
  const stop = await launch('node loop.js 1000', { breakpoints });
  expect(localsOf(stop).i).toBe('700');
  expect(stop.data.output).toContain('at 499: text <error: ReferenceError: nope is not defined>');
  const text = stop.text + (await control()).text;
  expect(text).toContain('ReferenceError: summ is not defined');
  expect(text).toContain('SyntaxError');
});

describe.each(NODES)('on Node $node', ({ executable, env }) => {
  needs(executable);
  test('trace pairs each call with its result or exception, sync and async', async () => {
    const { launch } = await inProject({
      'app.js': lines(
        'function fact(n) {',
        "  if (n < 0) throw new RangeError('negative');",
        '  return n < 2 ? 1 : n * fact(n - 1);',
        '}',
        'async function fetchOne(id, wait) {',
        '  await wait;',
        "  if (id === 3) await Promise.reject(new Error('gone'));",
        '  return { id };',
        '}',
        'fact(3);',
        'try { fact(-1); } catch {}',
        'fact(1);',
        'Promise.allSettled([fetchOne(1, new Promise((r) => setTimeout(r, 5))), fetchOne(2), fetchOne(3)]);',
      ),
    });
    const breakpoints = ['fact', 'fetchOne'].map((name) => ({ function: name, trace: true }));
    const { data } = await launch('node app.js', { env, breakpoints });
    const calls = data.records?.map(({ rows }) =>
      rows.map((row) => [Object.values(row.values)[0], row.depth, row.returned ?? `threw ${row.threw}`]),
    );
    expect(calls).toEqual([
      [
        ['3', 0, '6'],
        ['2', 1, '2'],
        ['1', 2, '1'],
        ['-1', 0, 'threw RangeError: negative'],
        ['1', 0, '1'],
      ],
      [
        ['1', 0, '{ id: 1 }'],
        ['2', 0, '{ id: 2 }'],
        ['3', 0, 'threw Error: gone'],
      ],
    ]);
  });
});

test('function breakpoints find methods, arrows and loops in a file that loads later, once a call', async () => {
  const { launch, control } = await inProject({
    'app.js': "setTimeout(() => require('./cart.js').run());\n",
    'cart.js': lines(
      'class Other { total() { return 0; } }',
      'class Cart {',
      '  total(rate) {',
      '    return rate;',
      '  }',
      '}',
      'const double = (x) => x * 2;',
      'function drain(n) { while (n > 0) n--; }',
      'function each(items) { for (const item of items) item; }',
      'exports.run = () => [new Other().total(), new Cart().total(3), double(4), drain(3), drain(2), each([1, 2])];',
    ),
  });
  const counted = ['drain', 'each'].map((name) => ({ function: name, record: ['1'] }));
  const method = await launch('node app.js', {
    breakpoints: [{ function: 'Cart.total' }, { function: 'double' }, ...counted, { function: 'absent' }],
  });
  expect([where(method), localsOf(method).rate]).toEqual(['breakpoint cart.js:4', '3']);
  expect(localsOf(await control())).toEqual({ x: '4' });
  const end = await control();
  expect(end.data.records?.map(({ hits }) => hits)).toEqual([2, 1]);
  expect(end.text).toMatch(/absent.*no function of that name/);
});
