import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, inProjectWith, lines, MODULES, NEWEST_MODULES, NODES, where } from './support.js';

const CART = lines(
  'function total(prices) {',
  '  return prices.reduce((sum, price) => sum - price, 0);',
  '}',
  'exports.total = total;',
);

/** The same three tests for each runner, on the same lines. */
function suite(
  head: string,
  expectThrow: string,
  expectEqual: string,
  withTimeout: (body: string) => string,
) {
  return lines(
    head,
    `it('throws as expected', () => { ${expectThrow}; });`,
    withTimeout(
      lines(
        'async () => {',
        '  const before = Date.now();',
        '  await new Promise((resolve) => setTimeout(resolve, 5));',
        '}',
      ).trim(),
    ),
    "it('adds', async () => {",
    "  const got = total([1, 2]); console.log('a', 'clue'); console.error('another', 'clue');",
    `  ${expectEqual};`,
    '});',
  );
}

const TIMEOUT_MS = 3000;
const last = (body: string) => `it('is slow', ${body}, ${TIMEOUT_MS});`;
const asserts = ['assert.throws(() => assert.equal(total(null), 1))', 'assert.equal(got, 3)'] as const;
const expects = ['expect(() => expect(1).toBe(2)).toThrow()', 'expect(got).toBe(3)'] as const;
const REQUIRES = "const assert = require('node:assert'), { total } = require('./cart.js');";

const nodeTest = {
  file: 'cart.test.js',
  command: 'node --test',
  text: suite(
    `${REQUIRES} const { it } = require('node:test');`,
    ...asserts,
    (body) => `it('is slow', { timeout: ${TIMEOUT_MS} }, ${body});`,
  ),
};
const vitest = {
  file: 'cart.test.ts',
  text: suite("import { it, expect } from 'vitest'; import { total } from './cart.js';", ...expects, last),
};

const RUNNERS = [
  ...NODES.map((node) => ({ ...nodeTest, ...node, title: `node --test on Node ${node.node}` })),
  { ...vitest, title: 'vitest', command: 'vitest run' },
  { ...vitest, title: 'vitest in threads', command: 'npx vitest run --pool=threads' },
  { ...vitest, title: 'the newest vitest', command: 'vitest run', ...NODES[2], modules: NEWEST_MODULES },
  { title: 'jest', file: 'cart.test.js', command: 'jest', text: suite(REQUIRES, ...expects, last) },
  {
    title: 'mocha',
    file: 'cart.test.js',
    command: 'mocha --inspect-brk cart.test.js',
    text: suite(REQUIRES, ...asserts, (body) => `it('is slow', ${body}).timeout(${TIMEOUT_MS});`),
  },
];

describe.each(RUNNERS)('$title', (runner) => {
  if ('executable' in runner) needs(runner.executable);
  test('outlasts a paused test’s timeout, and stops at the failing assertion alone', async () => {
    const { launch, control, values } = await inProjectWith('modules' in runner ? runner.modules : MODULES, {
      'package.json': '{}',
      'cart.js': CART,
      [runner.file]: runner.text,
    });
    const env = 'env' in runner ? runner.env : {};
    const first = await launch(runner.command, { env, breakpoints: [`${runner.file}:5`] });
    expect(where(first)).toBe(`breakpoint ${runner.file}:5`);
    await expect
      .poll(() => values([`Date.now() - before > ${TIMEOUT_MS}`]), { interval: 500 })
      .toEqual(['true']);

    const failure = await control();
    expect(where(failure)).toBe(`exception ${runner.file}:9`);
    expect(localsOf(failure)).toEqual({ got: '-3' });
    expect(failure.data.stop).toMatchObject({ test: 'adds', exception: { expected: '3', actual: '-3' } });
    expect(failure.data.output).toContain('a clue');
    expect(failure.data.output).toContain('another clue');
    expect(await values(['total([got])'])).toEqual(['3']);

    const end = await control();
    expect(end.data.exit).toEqual({ code: 1 });
    expect(end.data.output).not.toMatch(/timed out|timeout of/i);
  });
});

test('stop_on_entry passes the runner by, and a test file that throws as it loads stops', async () => {
  const { launch, control } = await inProject({
    'a.test.ts': lines('type T = any;', 'const box: T = {};', 'box.a.b;'),
  });
  expect(where(await launch('vitest run', { stop_on_entry: true }))).toBe('entry a.test.ts:2');
  const crash = await control();
  expect([where(crash), localsOf(crash)]).toEqual(['exception a.test.ts:3', { box: '{}' }]);
});

test('an error that is one side of a comparison reads without its stack', async () => {
  const { launch } = await inProject({
    'a.js':
      "require('tape')('a', (t) => t.deepEqual({ e: new TypeError('x'), n: 1 }, new RangeError('y')));\n",
  });
  expect((await launch('tape a.js')).data.stop?.exception).toMatchObject({
    expected: 'RangeError: y',
    actual: '{ e: TypeError: x, n: 1 }',
  });
});

test('a failed tape assertion, which throws nothing, stops in the test', async () => {
  const { launch } = await inProject({
    'sum.js': lines(
      "require('tape')('adds', (t) => {",
      '  const got = 1 + 1;',
      '  t.equal(got, 2);',
      '  t.equal(got, 3);',
      '  t.end();',
      '});',
    ),
  });
  const stop = await launch('tape sum.js');
  expect([where(stop), localsOf(stop).got]).toEqual(['exception sum.js:4', '2']);
  expect(stop.data.stop?.exception?.message).toContain('got 2, expected 3');
  expect(stop.text).toContain('locals: got=2\n');
});

test('what Jest buffers when several files run is there at a failure, and only the failing test’s', async () => {
  const { launch } = await inProject({
    'package.json': '{}',
    'a.test.js': lines(
      "it('passes', () => console.log('not', 'this'));",
      "it('fails', () => { console.warn('the', 'clue'); expect(1).toBe(2); });",
    ),
    'b.test.js': "it('passes', () => {});\n",
  });
  const { data } = await launch('jest --runInBand');
  expect(data.output).toContain('the clue');
  expect(data.output).not.toContain('not this');
});

test('an error in the code under test stops where it was thrown, in TypeScript under jest', async () => {
  const { launch } = await inProject({
    'package.json': JSON.stringify({
      jest: { transform: { '\\.ts$': ['ts-jest', { diagnostics: false }] } },
    }),
    'tsconfig.json': JSON.stringify({
      compilerOptions: { isolatedModules: true, target: 'es2022', module: 'commonjs' },
    }),
    'user.ts': lines(
      'interface User { name?: string }',
      '',
      'export function shout(user: User): string {',
      '  return user.name!.toUpperCase();',
      '}',
    ),
    'user.test.ts': lines("import { shout } from './user';", "it('shouts', () => { shout({}); });"),
  });
  const stop = await launch('npx jest');
  expect([where(stop), localsOf(stop)]).toEqual(['exception user.ts:4', { user: '{}' }]);
});

test.for(['nyc mocha cart.test.js', 'jest --coverage'])(
  'breakpoints hold in code that `%s` rewrites, and coverage is still counted',
  async (command) => {
    const { launch, control } = await inProject({
      'package.json': JSON.stringify({ nyc: { cacheDir: '.cache' } }),
      'cart.js': lines(
        'exports.total = function total(prices) {',
        '  let sum = 0;',
        '  for (const price of prices) {',
        '    sum = add(sum, price);',
        '  }',
        '  return sum;',
        '};',
        'function add(a, b) {',
        '  return a + b;',
        '}',
      ),
      'cart.test.js': lines(REQUIRES, "it('adds', () => assert.equal(total([1, 2]), 3));"),
    });
    const stop = await launch(command, { breakpoints: [{ file: 'cart.js', line: 4, hit: '2' }] });
    expect([where(stop), localsOf(stop)]).toMatchObject(['breakpoint cart.js:4', { sum: '1', price: '2' }]);
    expect((await control('step_in')).text).toContain('step in add,');
    expect((await control('step_in')).text).toContain('step in add,');
    const end = await control();
    expect(end.data.exit).toEqual({ code: 0 });
    expect(end.data.output).toMatch(/cart\.js +\| +100/);
  },
);

test('a breakpoint past the end of a file that a loader rewrote names that cause', async () => {
  const { launch } = await inProject({
    'main.js': lines(
      "const { readFileSync } = require('node:fs');",
      "require.extensions['.js'] = (module, file) =>",
      "  module._compile(readFileSync(file, 'utf8').replaceAll('\\n', ''), file);",
      "require('./cart.js').total([1]);",
    ),
    'cart.js': CART,
  });
  const end = await launch('node main.js', { breakpoints: ['cart.js:4'] });
  expect(end.text).toContain('rewritten as it loaded');
});

test.for([
  ['jest', '', 'it(name, body, 100)'],
  ['mocha a.test.js', '', 'it(name, body).timeout(100)'],
  ['node --test', "const { it } = require('node:test');", 'it(name, { timeout: 100 }, body)'],
  ['vitest run --globals', '', 'it(name, body, 100)'],
] as const)(
  '%s: a test that throws what is no error, or times out, stops',
  async ([command, head, limited]) => {
    const { launch, control } = await inProject({
      'package.json': '{}',
      'a.test.js': lines(
        `${head} const limited = (name, body) => ${limited};`,
        "it('throws', () => { const n = 1; throw 'bad'; });",
        "it('rejects', async () => { await null; throw 'bad'; });",
        "it('has a code', async () => { await null; throw { code: 7 }; });",
        "limited('hangs', async () => {",
        '  await new Promise(() => {});',
        '});',
        "limited('hangs too', () => new Promise(() => {}));",
        // The timer of `node:test` keeps no process alive.
        "const alive = setInterval(() => {}, 1000); it('ends', () => clearInterval(alive));",
      ),
    });
    const thrown = await launch(command, { timeout_ms: 30_000 });
    expect([where(thrown), localsOf(thrown)]).toEqual(['exception a.test.js:2', { n: '1' }]);
    expect(thrown.text).toContain('test: throws\nexception: thrown value: bad\n');
    expect(where(await control())).toBe('exception a.test.js:3');
    expect((await control()).text).toContain('exception: thrown value: { code: 7 }\n');
    const late = await control();
    expect([where(late), late.data.stop?.test]).toEqual(['exception a.test.js:6', 'hangs']);
    // Only Vitest's error says where the test is.
    const { text } = await control();
    expect(text).toMatch(
      command.startsWith('vitest')
        ? /a.test.js:1.*\ntest: hangs too/
        : /hangs too failed without a stop.*: .*100 ?ms/,
    );
    expect(text).toContain('a.test.js:6, since before this test');
  },
);
