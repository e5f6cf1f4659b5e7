import { expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { py, pythonProject, valuesOf, VERSIONS, where } from './support.js';

const PYTEST_FILES = {
  'cart.py': 'def total(prices):\n    return sum(prices[1:])\n',
  'test_cart.py': py`
    import pytest
    from cart import total

    def test_raises():
        with pytest.raises(TypeError):
            total(None)

    def test_skipped():
        pytest.skip("not today")

    @pytest.mark.xfail
    def test_known():
        assert total([1]) == 1

    def test_total():
        prices = [1, 2, 3]
        assert total(prices) == 6
  `,
};

test.for(['pytest', 'python -m pytest -k total', 'pytest -n 1', 'pytest --cov=cart'])(
  '%s stops at the failing assertion alone',
  async (command) => {
    const { launch, call } = await pythonProject(PYTEST_FILES);
    const stop = await launch(command);
    expect(where(stop)).toBe('test_total test_cart.py:17');
    expect(stop.data.stop?.exception).toMatchObject({
      type: 'AssertionError',
      message: expect.stringContaining('5 == 6'),
    });
    expect(localsOf(stop)).toEqual({ prices: '[1, 2, 3]' });
    expect(Buffer.byteLength(stop.text)).toBeLessThan(1500);
    expect(await valuesOf({ call }, ['total(prices)'])).toEqual(['5']);
    expect((await call('control')).data).toMatchObject({
      exit: { code: 1 },
      output: expect.stringContaining('1 failed'),
    });
  },
);

test('under pytest, breakpoints hold despite coverage and a timeout, and steps stay in the tests', async () => {
  const { launch, call } = await pythonProject(PYTEST_FILES);
  const first = await launch('pytest -k total --cov=cart --timeout=2', {
    breakpoints: ['test_cart.py:1', 'cart.py:2'],
    exceptions: 'none',
  });
  expect(where(first)).toBe('<module> test_cart.py:1');
  expect(where(await call('control'))).toBe('total cart.py:2');
  expect(await valuesOf({ call }, ['__import__("time").sleep(2.2)'])).toEqual(['None']);
  const out = await call('control', { action: 'step_out' });
  expect([where(out), out.data.stop?.returned]).toEqual(['test_total test_cart.py:17', '5']);
  const end = await call('control', { action: 'next' });
  expect(end.data).toMatchObject({ exit: { code: 1 }, output: expect.stringContaining('assert 5 == 6') });
});

test('a breakpoint added at one failure stops in the next test', async () => {
  const { launch, call } = await pythonProject({
    'test_it.py': 'def test_a():\n    assert 0\ndef test_b():\n    pass\n',
  });
  expect(where(await launch('pytest --cov=.'))).toBe('test_a test_it.py:2');
  expect(where(await call('control', { breakpoints: ['test_it.py:4'] }))).toBe('test_b test_it.py:4');
});

test('pytest stops at an error in a fixture, and at one in an import', async () => {
  const { launch, call } = await pythonProject({
    'test_a.py':
      'import pytest\n@pytest.fixture\ndef db():\n    raise OSError("down")\ndef test_a(db): pass\n',
    'test_b.py': 'import absent\n',
  });
  const stop = await launch('pytest --continue-on-collection-errors');
  expect([where(stop), stop.data.stop?.exception?.type]).toEqual([
    '<module> test_b.py:1',
    'ModuleNotFoundError',
  ]);
  expect(where(await call('control'))).toBe('db test_a.py:4');
});

test.for(VERSIONS)('unittest stops at failures and errors alone, on $title', async ({ python }) => {
  needs(python);
  const { launch, call } = await pythonProject({
    'test_it.py': py`
      import unittest

      class It(unittest.TestCase):
          def test_a_raises(self):
              with self.assertRaises(KeyError):
                  {}["k"]

          @unittest.expectedFailure
          def test_b_known(self):
              self.fail()

          def test_c_skipped(self):
              self.skipTest("no")

          def test_d_fails(self):
              got = 5
              self.assertEqual(got, 6)

          def test_e_errs(self):
              1 / 0
    `,
  });
  const stop = await launch(`${python} -m unittest`);
  expect(where(stop)).toBe('test_d_fails test_it.py:17');
  expect(stop.data.stop?.exception).toEqual({
    type: 'AssertionError',
    message: '5 != 6',
    expected: '6',
    actual: '5',
  });
  expect(localsOf(stop).got).toBe('5');
  expect(where(await call('control'))).toBe('test_e_errs test_it.py:20');
  expect((await call('control')).data.exit).toEqual({ code: 1 });
});
