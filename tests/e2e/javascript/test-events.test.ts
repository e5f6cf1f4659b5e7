// The events that the debugger and the recorder get from each real test runner.
import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import { bundleAlone } from '../../../scripts/bundling.js';
import { ROOT, serverEnv, TOOLS } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { project } from '../../support/server.js';
import { lines, MODULES, NODES } from './support.js';

const NEWEST = path.join(TOOLS, 'javascript-newest/node_modules');
const [OWN, NODE22, NODE24] = NODES.map(({ executable }) => executable) as [string, string, string];

async function runnerIn(node: string, modules: string, files: Record<string, string>) {
  needs(node, modules);
  const cwd = project(files);
  symlinkSync(modules, path.join(cwd, 'node_modules'));
  const preload = path.join(project({}), 'preload.cjs');
  await bundleAlone(path.join(ROOT, 'tests/fixtures/javascript/test-events-preload.ts'), preload);
  return (command: string, env: object = {}) => {
    const events = path.join(project({ events: '' }), 'events');
    const { stdout, stderr } = spawnSync(node, command.split(' '), {
      cwd,
      encoding: 'utf8',
      timeout: 200_000,
      env: { ...serverEnv(), VITEST: undefined, EVENTS: events, NODE_OPTIONS: `-r ${preload}`, ...env },
    });
    const output = stripVTControlCharacters(stdout + stderr).replace(
      / \(?[\d.]+ ?m?s\b\)?|(duration_ms|Duration|Time:|Start at).*/gm,
      '',
    );
    return { output, events: readFileSync(events, 'utf8').trim().split('\n') };
  };
}

const HELPERS = `const { log = () => {}, keep = (error) => error } = require('node:path'), assert = require('node:assert');`;
const SUITE = lines(
  HELPERS,
  `describe('cart', () => {`,
  `  beforeEach(() => { log('set-up'); });`,
  `  afterEach(() => { log('teardown'); });`,
  `  it('passes', async () => { await null; log('body'); });`,
  `  it('throws', () => { throw keep(new RangeError('no stock')); });`,
  `  it('compares', () => { assert.strictEqual(1, 2); });`,
  `});`,
  `describe('hook', () => {`,
  `  beforeEach(() => { throw keep(new Error('no database')); });`,
  `  it('is spoiled', () => {});`,
  `});`,
  `it.skip('is skipped', () => {});`,
);
const BROKEN = lines(HELPERS, `throw keep(new Error('cannot load'));`);

const JEST = 'node_modules/jest/bin/jest.js';
const VITEST = 'node_modules/vitest/vitest.mjs run --globals';
const MOCHA = 'node_modules/mocha/bin/mocha.js';

describe.each([
  ['jest 29', OWN, MODULES, JEST, ' › '],
  ['jest 30', NODE24, NEWEST, JEST, ' › '],
  ['vitest 4', OWN, MODULES, VITEST, ' > '],
  ['vitest 4', OWN, MODULES, `${VITEST} --pool=threads`, ' > '],
  ['vitest 5', NODE22, NEWEST, VITEST, ' > '],
  ['vitest 5', NODE24, NEWEST, `${VITEST} --pool=vmThreads`, ' > '],
  ['mocha 11', OWN, MODULES, MOCHA, ' '],
  ['mocha 12', NODE24, NEWEST, MOCHA, ' '],
  ...NODES.map(({ node, executable }) => [`node:test ${node}`, executable, MODULES, '--test', ' > ']),
])('%s (%#)', (runner, node, modules, command, joint) => {
  // The matrix of versions is left out of a plain `npm test`.
  needs(NEWEST);
  const builtIn = runner.startsWith('node:test');
  const header = builtIn ? `const { describe, it, beforeEach, afterEach } = require('node:test');` : '';
  const files = { 'package.json': '{}', 'a.test.js': header + SUITE, 'b.test.js': BROKEN };

  test('tells of each test in step with it, and prints what it would have', async () => {
    const run = await runnerIn(node, modules, files);
    const { events, output } = run(`${command} a.test.js`);
    expect(events[0]).toMatch(new RegExp(`^runner ${runner}\\.`));
    const inCart = (name: string, event: string, outcome: string) => [
      `started cart${joint}${name} in a.test.js`,
      'set-up',
      event,
      'teardown',
      `${outcome} cart${joint}${name}`,
    ];
    expect(events.filter((event) => !/^runner|is skipped/.test(event))).toEqual([
      ...inCart('passes', 'body', 'passed'),
      ...inCart('throws', 'not ok RangeError: no stock (live)', 'failed'),
      ...inCart('compares', 'not ok 1 for 2', 'failed'),
      `started hook${joint}is spoiled in a.test.js`,
      'not ok Error: no database (live)',
      `failed hook${joint}is spoiled`,
    ]);
    expect(events).toContain('skipped is skipped');
    expect(output).toBe(run(`${command} a.test.js`, { NODE_OPTIONS: '' }).output);
  });

  if (builtIn) return;
  test('stops when asked, and tells of a file that throws as it loads', async () => {
    const run = await runnerIn(node, modules, files);
    const { events } = run(`${command} a.test.js`, { STOP_AFTER: 'throws' });
    expect(events.filter((event) => event.startsWith('failed'))).toEqual([`failed cart${joint}throws`]);
    expect(run(`${command} b.test.js`).events.slice(1)).toEqual(['outside cannot load (live)']);
  });
});

test('tape tells of each assertion, of subtests and of an unmet plan', async () => {
  const run = await runnerIn(OWN, MODULES, {
    'a.js': lines(
      `const test = require('tape');`,
      `test('cart', (t) => {`,
      `  t.test('adds', (st) => { st.equal(1, 2); st.ok(true); st.end(); });`,
      `  t.test('later', { todo: true }, (st) => { st.fail('not yet'); st.end(); });`,
      `  t.end();`,
      `});`,
      `test('planned', (t) => { t.plan(2); t.ok(true); t.end(); });`,
    ),
  });
  const { events, output } = run('a.js');
  expect(events).toEqual([
    expect.stringMatching(/^runner tape 5\./),
    'started cart in a.js',
    'started cart > adds in a.js',
    'not ok 1 for 2',
    'ok',
    'failed cart > adds',
    'started cart > later in a.js',
    'skipped cart > later',
    'group cart',
    'started planned in a.js',
    'ok',
    'not ok 1 for 2',
    'failed planned',
  ]);
  expect(output).toBe(run('a.js', { NODE_OPTIONS: '' }).output);
});

test('node:test tells of subtests, todo tests and a failed hook around a group', async () => {
  const run = await runnerIn(OWN, MODULES, {
    'a.js': lines(
      HELPERS,
      `const { test, describe, before } = require('node:test');`,
      `test('cart', async (t) => { t.plan(1); await t.test('adds', () => { throw keep(new Error('no')); }); });`,
      `test('later', { todo: true }, () => { throw new Error('not yet'); });`,
      `describe('db', () => { before(() => { throw keep(new Error('down')); }); test('reads', () => {}); });`,
    ),
  });
  expect(run('a.js').events.slice(1, 9)).toEqual([
    'started cart in a.js',
    'started cart > adds in a.js',
    'not ok Error: no (live)',
    'failed cart > adds',
    'group cart',
    'started later in a.js',
    'skipped later',
    'outside down (live)',
  ]);
});
