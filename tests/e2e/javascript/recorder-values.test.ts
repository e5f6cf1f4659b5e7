// What a recording holds, and that the program cannot tell that it is recorded.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { OutputPage } from '../../../src/protocol/results.js';
import { serverEnv } from '../../support/environment.js';
import { fixture, recorderIn } from './recorder-support.js';
import { lines, NODES } from './support.js';

test('writes, generators, async calls and exceptions', async () => {
  const files = fixture('values.js');
  const { explain, history, changes, outcomes } = await recorderIn(files);
  const marked = (comment: string) =>
    `values.js:${files['values.js']!.split('\n').findIndex((line) => line.endsWith(`// ${comment}`)) + 1}`;
  const callsOf = async (name: string) => (await history({ function: name })).calls ?? [];
  await explain('node values.js');

  for (const [comment, changed] of Object.entries({
    private: { 'this.#balance': '5' },
    alias: { 'alias[0].qty': '3' },
    map: { prices: "Map(1) { 'B7' => 10 }" },
    sort: { tags: "['a', 'b']" },
    library: { order: "{ lines: [{ qty: 3 }], note: 'x', paid: true }" },
    delete: { 'order.note': '<deleted>' },
    pattern: { 'order.a': '1', 'order.b': '2' },
    outer: { calls: '1' },
  }))
    expect.soft(await changes(marked(comment)), comment).toEqual([changed]);
  expect.soft(await changes(marked('one line')), 'one pass for each call').toHaveLength(2);

  const [change] = await callsOf('change');
  expect.soft(change?.arguments, 'as they were at the call').toEqual({
    order: "{ lines: [{ qty: 1 }], note: 'x' }",
    prices: 'Map(0) {}',
    tags: "['b', 'a']",
  });
  const { origin } = await history({ origin: 'qty' });
  expect.soft(origin).toContainEqual(expect.objectContaining({ function: 'change', name: 'alias[0].qty' }));

  expect
    .soft(await callsOf('countdown'))
    .toMatchObject([{ yielded: { values: ['2', '1'] }, returned: "'done'" }]);
  expect
    .soft(await callsOf('ticks'))
    .toMatchObject([{ yielded: { values: ["'tick'"] }, parent: change?.parent }]);
  const [later, inner] = [await callsOf('later'), await callsOf('inner')];
  expect.soft(inner.map(({ parent }) => parent)).toEqual(later.map(({ call }) => call));
  expect.soft(await outcomes('later')).toEqual(['1', 'RangeError: too many']);
  expect.soft(await outcomes('parse')).toEqual(['SyntaxError: Unexpected end of JSON input']);
  expect.soft(await outcomes('guarded')).toEqual(["'none'"]);
  expect((await callsOf('show')).map((call) => call.arguments.value)).toEqual([
    "'tick'",
    '-0',
    '1n',
    `"it's\\n"`,
    'Symbol(s)',
    'Set(1) { 1 }',
    '/a/g',
    '1970-01-01T00:00:00.000Z',
    '{ list: [1, <empty>, 3], self: [Circular] }',
    '{ a: [Getter] }',
  ]);
});

test('callbacks that begin on one line each have their own statements', async () => {
  const { explain, history, call } = await recorderIn({
    'chain.js': lines('[3].filter((a) => a > 0).map((b) => {', '  return b * 2;', '});'),
  });
  await explain('node chain.js');
  expect((await history({ line: 'chain.js:2' })).passes).toMatchObject([{ read: { b: '3' } }]);
  expect((await call('control', { action: 'restart', run_to: '#3' })).text).toContain('This is call #3.');
  expect((await call('control', { action: 'restart', run_to: '#2' })).text).toContain('shares its line');
});

test.for(NODES)(
  'getters, traps, function texts, messages and the crash banner are as without it, on Node $node',
  async (node) => {
    const { cwd, call, explain } = await recorderIn(fixture('unseen.js'), node);
    const plain = spawnSync(node.executable, ['unseen.js'], { cwd, env: serverEnv(), encoding: 'utf8' });
    expect(plain.stderr).toContain('Error: the end');
    const { data, text } = await explain('node unseen.js');
    expect(data.calls.length, text).toBeGreaterThan(0);
    expect((await call<OutputPage>('output', { since: 0 })).data.output).toBe(plain.stdout + plain.stderr);
  },
);

test("a function's text is its own in Jest's realm too", async () => {
  const source = lines(
    `const next = (n) => n + 1;`,
    `test('text', () => { expect(new Function('return ' + next)()(1)).toBe(next(2)); });`,
  );
  const { explain, outcomes } = await recorderIn({ 'a.test.js': source });
  const { data, text } = await explain('jest', { test: 'text' });
  expect(data.failure?.exception, text).toMatchObject({ expected: '3', actual: '2' });
  expect(await outcomes('next')).toEqual(['3']);
});

test("V8's coverage of instrumented code is not written", async () => {
  const source = `require('node:test')('fails', () => { throw new Error('no'); });`;
  const { cwd, explain } = await recorderIn({ 'a.test.js': source, 'lcov.info': 'earlier' });
  const command =
    'node --test --experimental-test-coverage --test-reporter=lcov --test-reporter-destination=lcov.info';
  const { data, text } = await explain(command, { env: { NODE_V8_COVERAGE: 'v8' } });
  expect(data.failure?.test, text).toBe('fails');
  expect(text).toContain('No coverage report was written');
  expect(readFileSync(path.join(cwd, 'lcov.info'), 'utf8')).toBe('earlier');
  expect(readdirSync(cwd)).not.toContain('v8');
});

test('an old text is not shown for an object changed through an alias, or for an entry that is missing', async () => {
  const source = lines(
    `function main(prices, cart) {`,
    `  const { items } = cart;`,
    `  items.push(3);`,
    `  const copy = cart;`,
    `  for (const key of 'ab')`,
    `    items.push(prices[key].net);`,
    `}`,
    `main({ a: { net: 1 } }, { items: [] });`,
  );
  const { explain, history } = await recorderIn({ 'app.js': source });
  const { text } = await explain('node app.js');
  expect(text).toContain('failed at app.js:6');
  expect(text).not.toContain('prices[key].net=');
  expect((await history({ line: 'app.js:4' })).passes?.[0]?.read).toEqual({ cart: '{ items: [3] }' });
});

test('an `else if` after a brace, a weak map, and the origin of what a literal holds', async () => {
  const { explain, history, call } = await recorderIn({
    'a.js': lines(
      'function scan(n) {',
      '  let name = n * 2;',
      '  if (n > 5) {',
      '    name = 0;',
      '  } else if (n > 0) {',
      '    name += 1;',
      '  }',
      '  return { name, other: 1 };',
      '}',
      'const seen = new WeakMap([[scan, 1]]), scanned = scan(3);',
      'const name = scanned.name;',
      "require('node:assert').equal(name, 6);",
    ),
  });
  expect.soft((await explain('node a.js')).text).toContain('if (n > 5) {   « false');
  expect
    .soft((await history({ line: 'a.js:10' })).passes?.[0]?.changed)
    .toMatchObject({ seen: 'WeakMap {…}' });
  expect.soft((await call('history', { origin: 'name' })).text).toContain('a.js:6 set name=7');
});

test('a logical assignment that keeps the old value sets nothing', async () => {
  const { explain, changes } = await recorderIn({
    'a.js': lines('const o = {};', 'for (const n of [1, 2])', '  o.first ??= n;'),
  });
  await explain('node a.js');
  expect(await changes('a.js:3')).toEqual([{ 'o.first': '1' }, {}]);
});
