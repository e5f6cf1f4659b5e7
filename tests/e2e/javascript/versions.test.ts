// The newest major of each test runner and the one before it, on each Node that the runner supports.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { NEWEST, TOOLS } from '../../support/environment.js';
import { has, needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import {
  inProject,
  inProjectWith,
  lines,
  MODULES,
  NEWEST_MODULES,
  NODES,
  recorded,
  where,
} from './support.js';

const INSTALLS = NEWEST ? [path.join(TOOLS, 'newest/javascript/node_modules')] : [MODULES, NEWEST_MODULES];

const CART = [
  'function total(prices) {',
  '  let sum = 0;',
  '  for (const price of prices) {',
  '    sum += price * RATE;',
  '  }',
  '  return sum;',
  '}',
  'function unused() {}',
];

const tests = (head: string, check: (expected: number) => string) =>
  lines(
    head,
    "describe('cart', () => {",
    "  it('adds one', () => {",
    '    const got = total([5]);',
    `    ${check(10)};`,
    '  });',
    "  it('adds two', async () => {",
    '    const got = total([1, await 3]);',
    `    ${check(9)};`,
    '  });',
    '});',
  );

const COMMONJS = {
  'rate.js': 'exports.RATE = 2;\n',
  'cart.js': lines("const { RATE } = require('./rate.js');", '', '', ...CART, 'exports.total = total;'),
};
const REQUIRE = "const { total } = require('./cart.js');";
const expects = (expected: number) => `expect(got).toBe(${expected})`;

const RUNNERS = [
  {
    name: 'jest',
    command: 'jest',
    extension: 'js',
    files: { ...COMMONJS, 'cart.test.js': tests(REQUIRE, expects) },
  },
  {
    name: 'mocha',
    command: 'mocha --timeout 0 cart.test.js',
    extension: 'js',
    files: {
      ...COMMONJS,
      'cart.test.js': tests(REQUIRE, (expected) => `require('node:assert').equal(got, ${expected})`),
    },
  },
  {
    name: 'vitest',
    command: 'vitest run',
    extension: 'ts',
    files: {
      'rate.ts': 'export const RATE: number = 2;\n',
      'cart.ts': lines(
        "import { RATE } from './rate';",
        'interface Unused {',
        '}',
        ...CART,
        'export { total };',
      ),
      'cart.test.ts': tests(
        "import { describe, expect, it } from 'vitest'; import { total } from './cart';",
        expects,
      ),
    },
  },
];

const ROWS = INSTALLS.flatMap((modules) =>
  RUNNERS.flatMap((runner) => {
    const manifest = path.join(modules, runner.name, 'package.json');
    const { version = '(not installed)', engines } = has(manifest)
      ? JSON.parse(readFileSync(manifest, 'utf8'))
      : {};
    const oldest = Number(/\d+/.exec(engines?.node ?? '0')?.[0]);
    return NODES.filter(({ node }) => Number(node) >= oldest).map((node) => ({
      ...runner,
      ...node,
      modules,
      title: `${runner.name} ${version} on Node ${node.node}`,
    }));
  }),
);

describe.for(ROWS.map((row) => [row.title, row] as const))('%s', ([, row]) => {
  // A plain `npm test` installs only one version of each, and runners.test.ts covers that.
  needs(row.executable, ...INSTALLS);

  test('stops at the source’s line in the chosen test, then at its failure with the locals', async () => {
    const { launch, control } = await inProjectWith(row.modules, { 'package.json': '{}', ...row.files });
    const file = `cart.${row.extension}`;
    const breakpoints = [{ file, line: 7, record: ['price', 'RATE'] }, `${file}:9`, { function: 'unused' }];
    const stop = await launch(row.command, { env: row.env, breakpoints, test: 'adds two' });
    expect([where(stop), localsOf(stop).sum]).toEqual([`breakpoint ${file}:9`, '8']);
    expect(recorded(stop)).toEqual([
      ['1', '2'],
      ['3', '2'],
    ]);

    const failure = await control();
    expect([where(failure), localsOf(failure)]).toEqual([
      `exception cart.test.${row.extension}:9`,
      { got: '8' },
    ]);
    expect(failure.data.stop).toMatchObject({
      test: expect.stringMatching(/^cart.+adds two$/),
      exception: { message: expect.stringMatching(/8[^]*9|9[^]*8/) },
    });
    const end = await control();
    expect(end.data.exit).toEqual({ code: 1 });
    expect(end.text).toMatch(/unused.*: never (reached|called)/);
    expect(stop.text + failure.text + end.text).not.toMatch(/could not hook|not observed/);
  });
});

test('a runner whose code is not what the hooks know is named, with its version', async () => {
  const { launch } = await inProject({
    'tools/node_modules/mocha/package.json': JSON.stringify({ name: 'mocha', version: '99.0.0' }),
    'tools/node_modules/mocha/dist/runner.js': "require(process.cwd() + '/a.test.js');\n",
    'a.test.js': 'process.exitCode = 1;\n',
  });
  const { text } = await launch('node tools/node_modules/mocha/dist/runner.js');
  expect(text).toContain('could not hook into mocha 99.0.0');
});
