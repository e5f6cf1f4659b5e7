// A failure's report holds the answer: what was printed, what was compared, and what caused it.
import { describe, expect, test } from 'vitest';
import type { Report } from '../../../src/protocol/results.js';
import { needs } from '../../support/needs.js';
import { localsOf, type Reply } from '../../support/server.js';
import { py, pythonProject, valuesOf, VERSIONS, where } from './support.js';

const NO_PLUGINS = { env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' } };
const compared = ({ data }: Reply<Report>) => [data.stop?.exception?.expected, data.stop?.exception?.actual];

test("pytest's report has the test's name, prints and logs, and none of pytest's own", async () => {
  const { launch, call } = await pythonProject({
    'test_it.py': py`
      import logging, pytest
      @pytest.mark.parametrize("n", [1, 2], ids=["one", "two"])
      def test_x(n, request, monkeypatch):
          print("printed", n)
          logging.warning("logged %s", n)
          print("later", n)
          assert n == 1
    `,
  });
  const early = await launch('pytest', {
    ...NO_PLUGINS,
    breakpoints: [{ file: 'test_it.py', line: 6, hit: '2' }],
  });
  expect(early.text).toMatch(/printed 2[^]*logged 2/);
  expect(early.text).not.toMatch(/printed 1|monkeypatch ?=|request ?=/);
  await call('close');

  const stop = await launch('pytest', NO_PLUGINS);
  expect(stop.text).toContain('test_x[two]');
  expect(stop.text).toMatch(/printed 2\n.*later 2\n.*logged 2/);
  expect(stop.text).not.toMatch(/printed 1|test session starts|rootdir|monkeypatch ?=|request ?=/);
  expect((await call('control')).data.output, "pytest's own copy").toMatch(
    /printed 2\nlater 2\n[^]*logged 2/,
  );
});

test('pytest gives both sides of a comparison, whichever is written first', async () => {
  const { launch, call } = await pythonProject({
    'test_it.py': py`
      import pytest
      def test_order():
          got = {"b": 2, "a": [1]}
          assert got == {"a": [1], "b": 3}
      def test_reversed():
          assert 7 == len("ab")
      def test_approx():
          assert 0.5 == pytest.approx(0.25, abs=0.1)
      def test_long():
          assert "x" * 5000 + "mine" == "x" * 5000 + "theirs"
      def test_either():
          assert len("ab") > 5 or len("ab") == 1
      def test_noted():
          try:
              assert {"a": 0.5} == {"a": pytest.approx(0.25, abs=0.1)}
          except AssertionError as error:
              error.add_note("seed " + "7")
              raise
    `,
  });
  expect(compared(await launch('pytest', NO_PLUGINS))).toEqual(["{'a': [1], 'b': 3}", "{'a': [1], 'b': 2}"]);
  expect(compared(await call('control'))).toEqual(['7', '2']);
  expect(compared(await call('control'))).toEqual(['0.25 ± 0.1', '0.5']);
  const long = await call('control');
  expect(compared(long)).toEqual([expect.stringContaining('xtheirs'), expect.stringContaining('xmine')]);
  expect(Buffer.byteLength(long.text)).toBeLessThan(3000);
  const either = await call('control');
  expect([where(either), compared(either)]).toEqual(['test_either test_it.py:12', [undefined, undefined]]);
  const noted = await call('control');
  expect(compared(noted)).toEqual(["{'a': 0.25 ± 0.1}", "{'a': 0.5}"]);
  expect(noted.text).toContain('details: seed 7');
});

const DOCTESTS = py`
  def half(n):
      """
      >>> size = 5
      >>> half(size)
      2.5
      """
      return n // 2
  def invert(n):
      """
      >>> invert(0)
      0
      """
      return 1 / n
`;

test('pytest stops at a doctest and at set_trace', async () => {
  const { launch, call } = await pythonProject({
    'sums.py': DOCTESTS,
    'test_it.py': 'import pdb, pytest\ndef test_it():\n    pdb.set_trace()\n    pytest.set_trace()\n',
  });
  const wrong = await launch('pytest --doctest-modules', NO_PLUGINS);
  expect(wrong.data.stop).toMatchObject({ line: 4, test: 'sums.py::sums.half' });
  expect(where(await call('control'))).toBe('invert sums.py:13');
  expect(where(await call('control'))).toBe('test_it test_it.py:3');
  expect(where(await call('control'))).toBe('test_it test_it.py:4');
  expect((await call('control')).data.output).toContain('2 failed, 1 passed');
});

describe.for(VERSIONS)('on $title', ({ python }) => {
  needs(python);
  test('unittest gives both sides, buffered prints, and of the test case only what the test set', async () => {
    const { launch, call } = await pythonProject({
      'test_it.py': py`
        import unittest
        class It(unittest.TestCase):
            def test_a(self):
                print("clue")
                self.assertEqual(sorted([2, 1]), [1, 3])
            def test_b(self):
                self.rate = expected = 4
                with self.subTest(n=1):
                    self.assertEqual(expected, 2 + 3)
      `,
    });
    const first = await launch(`${python} -m unittest -b`);
    expect([compared(first), first.data.output]).toEqual([
      ['[1, 3]', '[1, 2]'],
      expect.stringContaining('clue'),
    ]);
    expect(first.text).not.toMatch(/self ?=/);
    const second = await call('control');
    expect([compared(second), localsOf(second).self]).toEqual([['4', '5'], 'It(rate=4)']);
  });

  test('doctest stops at breakpoints, at wrong output and at exceptions', async () => {
    const server = await pythonProject({ 'sums.py': DOCTESTS });
    const { launch, call } = server;
    const breakpoints = ['sums.py:7', 'sums.py:13', { file: 'sums.py', line: 1, hit: '2' }];
    expect(where(await launch(`${python} -m doctest sums.py`, { breakpoints }))).toBe('half sums.py:7');
    const wrong = await call('control');
    expect(wrong.data.stop).toMatchObject({ line: 4, test: 'sums.half' });
    expect([compared(wrong), localsOf(wrong)]).toEqual([['2.5', '2'], { size: '5' }]);
    expect(await valuesOf(server, ['size / 2'])).toEqual(['2.5']);
    expect((await call('control')).data.stop).toMatchObject({ reason: 'breakpoint', line: 13 });
    const raised = await call('control');
    expect(raised.data.stop?.exception?.type).toBe('ZeroDivisionError');
    expect(raised.data.stack?.map(({ line }) => line)).toEqual([13, 10]);
    const end = await call('control');
    expect([end.data.exit, end.data.notes]).toEqual([{ code: 1 }, undefined]);
  });

  test("a cause's frames and locals can be read, and a finally that has run is named", async () => {
    const server = await pythonProject({
      'app.py': py`
        import pdb
        def inner(row):
            key = row["k"].lower()
            raise KeyError(key)
        def outer(rows):
            try:
                for row in rows: inner(row)
            except KeyError as error:
                raise RuntimeError("load failed") from error
            finally:
                rows.clear()
        pdb.set_trace()
        outer([{"k": "A"}])
      `,
    });
    expect(where(await server.launch(`${python} app.py`))).toBe('<module> app.py:12');
    const stop = await server.call('control');
    const [cause] = stop.data.stop!.exception!.causes!;
    expect(cause?.stack).toMatchObject([
      { function: 'inner', line: 4 },
      { function: 'outer', line: 7 },
    ]);
    expect(stop.text).toMatch(/key ?= ?'a'/);
    expect(stop.text).toContain('The `finally` at app.py:11 has run');
    expect(await valuesOf(server, ['key * 2'], { frame: cause!.stack![0]!.index })).toEqual(["'aa'"]);
  });

  test("a failure in a process pool comes with the worker's frames and locals", async () => {
    const { launch, call } = await pythonProject({
      'app.py': py`
        import concurrent.futures, multiprocessing, sys
        def inner(text):
            key = text.lower()
            raise KeyError(key)
        if __name__ == "__main__" and sys.argv[1] == "executor":
            with concurrent.futures.ProcessPoolExecutor(1) as pool:
                pool.submit(inner, "B").exception()
                pool.submit(inner, "A").result()
        elif __name__ == "__main__":
            with multiprocessing.Pool(1) as pool:
                pool.map(inner, ["A"])
      `,
    });
    for (const kind of ['executor', 'pool']) {
      const stop = await launch(`${python} app.py ${kind}`);
      expect(stop.data.stop?.exception?.causes, kind).toMatchObject([{ type: 'KeyError', line: 4 }]);
      expect(stop.text).toMatch(/key ?= ?'a'/);
      expect((await call('control')).data.output).toContain('RemoteTraceback');
    }
  });

  test('a segmentation fault names its frame, in the program and in a child', async () => {
    const { launch } = await pythonProject({
      'seg.py': py`
        import ctypes, faulthandler
        def peek(address):
            print(faulthandler.is_enabled())
            return ctypes.string_at(address, 4)
        peek(8)
      `,
      'parent.py': 'import subprocess, sys\nsubprocess.run([sys.executable, "seg.py"])\n',
    });
    const end = await launch(`${python} seg.py`);
    expect(end.data).toMatchObject({ exit: { signal: 'SIGSEGV' }, output: 'False\n' });
    expect(end.text).toMatch(/peek.*seg.py:4/);
    expect((await launch(`${python} parent.py`)).text).toMatch(
      /crashed \(Segmentation fault\) in peek, seg.py:4/,
    );
  });

  test('a loop that never ends shows its locals and the lines that repeat', async () => {
    const { launch, call } = await pythonProject({
      'app.py': py`
        def middle(low, high):
            return (low + high) // 2
        def search(low, high):
            while low < high:
                mid = middle(low, high)
                if mid > 9:
                    high = mid
                low = mid
        search(3, 4)
      `,
    });
    await launch(`${python} app.py`, { timeout_ms: 0 });
    const wait = async () => (await call('control', { action: 'wait', timeout_ms: 100 })).data;
    await expect.poll(wait).toMatchObject({
      repeating: [4, 5, 6, 8].map((line) => ({ line })),
      locals: [{ name: 'low', value: '3' }, { name: 'high', value: '4' }, { name: 'mid' }],
    });
    expect(where(await call('control', { breakpoints: ['app.py:8'] }))).toBe('search app.py:8');
  });
});

test('each member of an exception group has its frames and locals', async () => {
  const { launch } = await pythonProject({
    'app.py': py`
      import asyncio
      async def load(key):
          raise KeyError(key)
      async def main():
          async with asyncio.TaskGroup() as group:
              for name in "ab": group.create_task(load(name))
      asyncio.run(main())
    `,
  });
  const stop = await launch('python app.py');
  expect(stop.data.stop?.exception?.causes?.map(({ stack }) => stack?.[0]?.function)).toEqual([
    'load',
    'load',
  ]);
  expect(stop.text).toMatch(/key ?= ?'a'[^]*key ?= ?'b'/);
});

test('an attribute that is called and is no function shows its value', async () => {
  const { launch } = await pythonProject({
    'app.py':
      'class Cart:\n    def total(self): pass\ndef run(cart):\n    cart.total()\ncart = Cart()\ncart.total = 45\nrun(cart)\n',
  });
  expect((await launch('python app.py')).text).toMatch(/cart\.total ?= ?45/);
});
