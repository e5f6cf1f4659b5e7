// Every Python from 3.8, under the newest major of pytest and the one before it, where that supports the Python.
import path from 'node:path';
import { expect, test } from 'vitest';
import { NEWEST, TOOLS } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { py, pythonOf, pythonProject, where } from './support.js';

const MINORS = [8, 9, 10, 11, 12, 13, 14];
const PINNED = [
  ...MINORS.map((minor) => ({ minor, pytest: 'python/pytest-8' })),
  ...MINORS.filter((minor) => minor >= 10).map((minor) => ({ minor, pytest: 'python/pytest-9' })),
];
const PAIRS = NEWEST ? [{ minor: 14, pytest: 'newest/python' }] : PINNED;

const FILES = {
  'cart.py': py`
    RATE = 2
    def total(prices):
        result = 0
        for price in prices:
            result += price * RATE
        return result
    def unused():
        return 0
  `,
  'test_cart.py': py`
    import pytest
    from cart import total
    @pytest.mark.parametrize("prices", [[5], [1, 3]], ids=["one", "two"])
    def test_total(prices):
        got = total(prices)
        assert got == 10
  `,
};

test.for(PAIRS)('Python 3.$minor with $pytest', async ({ minor, pytest }) => {
  const [python, packages] = [pythonOf(minor), path.join(TOOLS, pytest, 'site-packages')];
  needs(python, packages);
  const { launch, call } = await pythonProject(FILES);
  const stop = await launch(`${python} -m pytest`, {
    env: { PYTHONPATH: packages, PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' },
    breakpoints: [
      { file: 'cart.py', line: 5, condition: 'price == 3' },
      { file: 'cart.py', line: 5, record: ['price * RATE'] },
      { function: 'total', trace: true },
      'cart.py:8',
    ],
  });
  expect([where(stop), localsOf(stop).result]).toEqual(['total cart.py:5', '2']);
  const out = await call('control', { action: 'step_out' });
  expect([where(out), out.data.stop?.returned]).toEqual(['test_total test_cart.py:5', '8']);

  const failed = await call('control');
  expect(failed.data.stop).toMatchObject({
    line: 6,
    test: 'test_cart.py::test_total[two]',
    exception: { type: 'AssertionError', expected: '10', actual: '8' },
  });
  const end = await call('control');
  expect(end.data).toMatchObject({
    exit: { code: 1 },
    output: expect.stringContaining('1 failed, 1 passed'),
  });
  expect(end.text).toMatch(/cart.py:8.*never reached/);
  const listed = await call<{ breakpoints: { hits: number }[] }>('breakpoints');
  expect(listed.data.breakpoints.map(({ hits }) => hits)).toEqual([1, 3, 2, 0]);
  expect([stop, out, failed, end].flatMap(({ data }) => data.notes ?? [])).toEqual([]);
});
