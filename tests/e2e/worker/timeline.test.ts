// Traces and records on one timeline, wildcards, and breakpoints confined to a test.
import { describe, expect, test } from 'vitest';
import type { Records } from '../../../src/protocol/results.js';
import { project, startServer } from '../../support/server.js';

const python = {
  name: 'python',
  file: 'cart.py',
  line: 8,
  run: 'python3 main.py',
  test: 'python3 -m unittest test_cart',
  files: {
    'cart.py': `def rate(qty):
    return qty * 2
class Cart:
    def add(self, qty):
        return rate(qty)
    def total(self, n):
        first = rate(n)
        second = first + 1
        return rate(second)
`,
    'main.py': 'from cart import Cart\nCart().add(1)\nCart().total(2)\n',
    'test_cart.py': `import unittest
from cart import rate
class T(unittest.TestCase):
    def test_one(self):
        rate(1)
    def test_two(self):
        self.assertEqual(rate(2), 5)
`,
  },
};

const javascript = {
  name: 'javascript',
  file: 'cart.js',
  line: 8,
  run: 'node main.js',
  test: 'node --test cart.test.js',
  files: {
    'cart.js': `function rate(qty) {
  return qty * 2; }
class Cart {
  add(qty) {
    return rate(qty); }
  total(n) {
    const first = rate(n);
    const second = first + 1;
    return rate(second); } }
module.exports = { rate, Cart };
`,
    'main.js': "const { Cart } = require('./cart.js');\nnew Cart().add(1);\nnew Cart().total(2);\n",
    'cart.test.js': `const { test } = require('node:test');
const assert = require('node:assert');
const { rate } = require('./cart.js');
test('test_one', () => { rate(1); });
test('test_two', () => { assert.equal(rate(2), 5); });
`,
  },
};

describe.for([python, javascript])('$name', ({ file, line, run, files, test: command }) => {
  test('calls and records are listed in the order they happened, with callers', async () => {
    const cwd = project(files);
    const { call, attempt } = await startServer();
    const breakpoints = [
      { function: 'Cart.*', trace: true },
      { function: 'rate', trace: true },
      { file, line, record: ['first'] },
    ];
    const end = await call('launch', { command: run, cwd, breakpoints });
    const expected = [
      /^ {2}Cart\.add\(.*qty=1\) -> 2 {2}from .*main\.\w+:2$/,
      /^ {4}rate\(qty=1\) -> 2 {2}from .*add cart\.\w+:5$/,
      /^ {2}Cart\.total\(.*n=2\) -> 10 {2}from .*main\.\w+:3$/,
      /^ {4}rate\(qty=2\) -> 4 {2}from .*total cart\.\w+:7$/,
      /^ {4}at cart\.\w+:8: first=4$/,
      /^ {4}rate\(qty=5\) -> 10 {2}from .*total cart\.\w+:9$/,
    ].map((pattern) => expect.stringMatching(pattern));
    const timelineOf = (text: string) => text.split('happened:\n')[1]?.split('\n');
    expect(timelineOf(end.text), end.text).toEqual(expected);
    const page = await call<{ records: Records[] }>('inspect', { what: 'records', start: 3, count: 2 });
    expect(timelineOf(page.text)).toEqual([...expected.slice(3, 5), expect.stringContaining('start: 5')]);

    expect((await attempt('breakpoints', { add: [{ function: '*' }] })).text).toContain('needs a file');
    await call('breakpoints', { clear: true, add: [{ function: '*', file, trace: true }] });
    const whole = await call('control', { action: 'restart' });
    expect(whole.data.records?.[0]?.rows.map((row) => row.function)).toEqual([
      'Cart.add',
      'rate',
      'Cart.total',
      'rate',
      'rate',
    ]);
  });

  test('test confines breakpoints, and a name that matches nothing is said to', async () => {
    const cwd = project(files);
    const { call } = await startServer();
    const breakpoints = [{ file, line: 2, record: ['qty'] }];
    const failure = await call('launch', { command, cwd, breakpoints, test: 'two' });
    expect(failure.data.records?.[0]?.rows).toMatchObject([{ values: { qty: '2' } }]);
    expect(failure.data.stop?.test).toContain('test_two');
    expect(failure.text).toMatch(/^test: .*test_two/m);

    const none = await call('launch', { command, cwd, breakpoints, test: 'test_tow', exceptions: 'none' });
    expect(none.text).toMatch(/No test matched "test_tow", of 2 tests/);
    const script = await call('launch', { command: run, cwd, breakpoints, test: 'two' });
    expect(script.text).toMatch(/No test runner reported a test/);
  });
});
