// `explain` under each test runner.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  cartProject,
  expectCartRecorded,
  NODE22,
  NODE24,
  OWN_NODE,
  placeOf,
  recorderIn,
  type Dialect,
  type NodeVersion,
} from './recorder-support.js';
import { lines, MODULES, NEWEST_MODULES } from './support.js';

const CASES = `[[2, 25], [11, 115], [14, 75], [12, 125], [3, 35]]`;
const suite = (imports: string, check: string) =>
  lines(
    `import { Cart } from './cart.EXT';`,
    imports,
    `describe('cart', () => {`,
    `  let cart«: Cart»;`,
    `  beforeEach(() => { cart = new Cart(); cart.add(5, 1); });`,
    `  for (const [qty, expected] of ${CASES}) it('totals ' + qty, async () => {`,
    `    cart.add(10, qty);`,
    `    const total = await cart.total();`,
    `    ${check};`,
    `  });`,
    `});`,
  );
const EXPECT = 'expect(total).toBe(expected)';
const ASSERT = 'assert.equal(total, expected)';
const VITEST = suite(`import { beforeEach, describe, expect, it } from 'vitest';`, EXPECT);
const JEST = suite('', EXPECT);
const MOCHA = suite(`import assert from 'node:assert';`, ASSERT);
const NODE_TEST = suite(`import { beforeEach, describe, it } from 'node:test';`, ASSERT).concat(
  `import assert from 'node:assert';\n`,
);
const TAPE = lines(
  `import { Cart } from './cart.EXT';`,
  `import test from 'tape';`,
  `function fill(cart) {`,
  `  cart.add(5, 1);`,
  `  return cart; }`,
  `for (const [qty, expected] of ${CASES}) test('cart totals ' + qty, async (t) => {`,
  `  const cart = fill(new Cart());`,
  `  cart.add(10, qty);`,
  `  t.equal(await cart.total(), expected);`,
  `});`,
);

const CJS = { extension: 'js', commonJs: true };
const ESM = { extension: 'mjs' };
const TS = { extension: 'ts', imported: '' };
const script = (test: string) => ({ 'package.json': JSON.stringify({ scripts: { test } }) });
const MODULE = { 'package.json': '{"type":"module"}' };
const TS_JEST = {
  'jest.config.json': '{"preset":"ts-jest"}',
  'tsconfig.json': '{"compilerOptions":{"target":"es2022","module":"commonjs","isolatedModules":true}}',
};
const JEST_ESM = 'node --experimental-vm-modules node_modules/jest/bin/jest.js --testRegex test.mjs';

type Row = [string, NodeVersion, string, command: string, suite: string, Dialect, Record<string, string>?];

test.for<Row>([
  ['Vitest 4 through npx', OWN_NODE, MODULES, 'npx vitest run', VITEST, TS],
  ['Vitest 4 with threads', NODE22, MODULES, 'vitest run --pool=threads', VITEST, ESM],
  ['Vitest 4 with vmThreads', OWN_NODE, MODULES, 'vitest run --pool=vmThreads', VITEST, TS],
  ['Vitest 5', NODE24, NEWEST_MODULES, 'vitest run', VITEST, TS],
  ['Vitest 5 with vmForks', NODE22, NEWEST_MODULES, 'vitest run --pool=vmForks', VITEST, TS],
  ['Jest 29 with ts-jest', OWN_NODE, MODULES, 'jest', JEST, TS, TS_JEST],
  ['Jest 29 with Babel', NODE22, MODULES, 'jest', JEST, CJS],
  ['Jest 30 through npm test', NODE24, NEWEST_MODULES, 'npm test', JEST, CJS, script('jest')],
  ['Jest 30 with ES modules', NODE22, NEWEST_MODULES, JEST_ESM, JEST, ESM],
  ['mocha 11', OWN_NODE, MODULES, 'mocha cart.test.js', MOCHA, CJS],
  [
    'mocha 11, which requires ES modules',
    OWN_NODE,
    MODULES,
    'mocha cart.test.js',
    MOCHA,
    { extension: 'js' },
    MODULE,
  ],
  ['mocha 11 with tsx', OWN_NODE, MODULES, 'mocha --import=tsx cart.test.ts', MOCHA, TS],
  ['mocha 12 in parallel', NODE24, NEWEST_MODULES, 'mocha --parallel -j 2 cart.test.mjs', MOCHA, ESM],
  ['node --test', OWN_NODE, MODULES, 'node --test', NODE_TEST, ESM],
  ['node --test with tsx', NODE22, MODULES, 'tsx --test cart.test.ts', NODE_TEST, TS],
  ["node --test with Node's own TypeScript", NODE24, MODULES, 'node --test', NODE_TEST, { extension: 'mts' }],
  ['tape', OWN_NODE, MODULES, 'tape cart.test.js', TAPE, CJS],
])('%s', async ([, node, modules, command, tests, dialect, others]) => {
  const files = { ...cartProject(dialect, { 'cart.test': tests }), ...others };
  const session = await recorderIn(files, node, modules);
  const { data, text } = await session.explain(command);
  expect(data.failure?.test, text).toMatch(/^cart.+totals 12$/);
  expect(placeOf(data.failure), text).toBe(`cart.test.${dialect.extension}:9`);
  expect(data.tests, text).toEqual({ passed: 4, failed: 1 });
  expect(data.suspects?.[0], text).toMatchObject({ function: 'rate', line: 12 });
  expect(data.notes, text).toBeUndefined();
  await expectCartRecorded(session, dialect.extension);
});

describe.for([
  ['Vitest 4', OWN_NODE, MODULES, 'vitest run --globals --update --coverage'],
  ['Vitest 5', NODE24, NEWEST_MODULES, 'vitest run --globals --update --coverage'],
  ['Jest 29', OWN_NODE, MODULES, 'jest --ci=false --coverage'],
  ['Jest 30', NODE24, NEWEST_MODULES, 'jest --ci=false --coverage'],
] as const)('%s', ([, node, modules, command]) => {
  test('compares inline snapshots, and writes no snapshot and no coverage', async () => {
    const source = lines(
      `const same = (x) => x; test('a', () => { expect(same(1)).toMatchInlineSnapshot('1'); }); test('b', () => { expect(same(2)).toMatchInlineSnapshot(); });`,
      `test('new', () => { expect(same(3)).toMatchSnapshot(); });`,
      `test('fails', () => { expect(same(4)).toBe(5); });`,
    );
    const { cwd, explain } = await recorderIn({ 'a.test.js': source }, node, modules);
    const { data, text } = await explain(command, { env: { CI: '' } });
    expect(data, text).toMatchObject({
      tests: { passed: 3, failed: 1 },
      failure: { test: 'fails', line: 3 },
    });
    expect(text).toContain('No coverage report was written');
    expect(readFileSync(path.join(cwd, 'a.test.js'), 'utf8')).toBe(source);
    expect(readdirSync(cwd).sort()).toEqual(['a.test.js', 'node_modules', 'package.json']);
  });
});

test('nyc writes no coverage', async () => {
  const { cwd, explain } = await recorderIn(cartProject(CJS, { 'cart.test': MOCHA }));
  const before = readdirSync(cwd);
  const { data, text } = await explain('nyc --reporter=lcov mocha cart.test.js');
  expect(data.suspects?.[0], text).toMatchObject({ function: 'rate', line: 12 });
  expect(readdirSync(cwd)).toEqual(before);
});

test("node:test's plans and the message of assert.ok hold", async () => {
  const source = lines(
    `const { test } = require('node:test'), assert = require('node:assert');`,
    `test('planned', (t) => { t.plan(2); t.assert.ok(true); t.assert.equal(1, 1); });`,
    `test('falsy', () => { const list = [1]; if (list) assert.ok(list.length > 1); });`,
  );
  const { explain } = await recorderIn({ 'a.test.js': source }, NODE22);
  const { data, text } = await explain('node --test', { test: 'a' });
  expect(data.tests, text).toEqual({ passed: 1, failed: 1 });
  expect(data.failure?.exception?.message).toMatch(/falsy value:\s+assert\.ok\(list\.length > 1\)$/);
});

test.for(['node:test', 'tape'])('a file of %s that fails to load is recorded whole', async (runner) => {
  const { explain, outcomes } = await recorderIn({
    'settings.js': lines(`const port = () => -1;`, `if (port() < 0) throw new RangeError('no port');`),
    'a.test.js': lines(`require('./settings.js');`, `const test = require('${runner}');`),
  });
  const { data, text } = await explain('node a.test.js');
  expect(placeOf(data.failure), text).toBe('settings.js:2');
  expect(await outcomes('port')).toEqual(['-1']);
});

test.each([
  ['Vitest 4', OWN_NODE, MODULES],
  ['Vitest 5', NODE24, NEWEST_MODULES],
])('%s: a soft assertion fails in its own turn of a loop, not in the last', async (_, node, modules) => {
  const source = lines(
    `import { expect, it } from 'vitest';`,
    `it('halves', () => {`,
    `  for (const n of [2, 3, 4])`,
    `    expect.soft((n >> 1) * 2).toBe(n);`,
    `});`,
  );
  const { explain } = await recorderIn({ 'a.test.mjs': source }, node, modules);
  const { text, data } = await explain('vitest run');
  expect(data.tests).toEqual({ passed: 0, failed: 1 });
  expect(text.split('suspects')[0]).toMatch(/expected 2 to be 3[^]*n=3/);
});
