// The recorder under pytest and unittest, and beside their plug-ins.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TOOLS } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { recordedProject } from './recorder-support.js';
import { py, RUNNERS } from './support.js';

const OLD_PYTEST = path.join(TOOLS, 'python/old-pytest');

const SHOP = py`
  def stock():
      return {"pen": 2}

  def price(qty):
      if qty > 10:
          return qty
      return qty * 2

  def release(name):
      return name
`;

const PYTEST = {
  'shop.py': SHOP,
  'conftest.py': py`
    import pytest, shop

    @pytest.fixture
    def shelf():
        yield shop.stock()
        shop.release("shelf")

    @pytest.fixture(scope="session", autouse=True)
    def database():
        yield
        with open("teardowns", "a") as log:
            log.write("x")
  `,
  'test_shop.py': py`
    import pytest, shop

    @pytest.mark.parametrize("qty", [1, 2, 3, 11, 4], ids="a b c d::[é e".split())
    def test_price(shelf, qty):
        assert shop.price(qty) == qty * shelf["pen"]

    @pytest.mark.xfail
    def test_known():
        assert False

    def test_skipped():
        pytest.skip()
  `,
};

test.for(['pytest', 'pytest -n 2'])('%s: one parametrised test, with its fixtures', async (command) => {
  const { cwd, explain, callsOf } = await recordedProject(PYTEST);
  const { data, text } = await explain(command);
  expect(data, text).toMatchObject({
    exit: { code: 1 },
    tests: { passed: 4, failed: 1 },
    failure: { test: expect.stringContaining('test_price[d::['), line: 5 },
  });
  expect(data.notes ?? []).toEqual([]);
  expect(data.suspects![0]).toMatchObject({ function: 'price', line: 6 });
  expect(await callsOf('price')).toMatchObject([{ arguments: { qty: '11' }, returned: '11' }]);
  expect(await callsOf('shelf')).toMatchObject([{ yielded: { values: ["{'pen': 2}"] } }]);
  // The second pass is cut short, and still tears down what it set up.
  expect(readFileSync(path.join(cwd, 'teardowns'), 'utf8')).toBe(command === 'pytest' ? 'xx' : 'xxxx');
});

test('pytest: a fixture that fails, before or after its test, and a file that does not load', async () => {
  const { explain, callsOf } = await recordedProject({
    'shop.py': SHOP,
    'test_load.py': 'import shop\nLIMIT = shop.stock()["ink"]\n',
    'test_fixtures.py': py`
      import pytest, shop

      @pytest.fixture
      def before():
          return shop.stock()["ink"]

      @pytest.fixture
      def after():
          yield
          assert shop.release("lock") is None

      def test_before(before): pass
      def test_after(after): pass
    `,
  });
  const failureOf = async (command: string) => (await explain(command)).data.failure;
  expect(await failureOf('pytest test_fixtures.py')).toMatchObject({
    line: 5,
    exception: { type: 'KeyError' },
  });
  expect(await callsOf('stock')).toHaveLength(1);
  expect(await failureOf('pytest test_fixtures.py -k after')).toMatchObject({ line: 10 });
  expect(await callsOf('release')).toMatchObject([{ returned: "'lock'" }]);
  expect(await failureOf('pytest test_load.py')).toMatchObject({ line: 2, exception: { type: 'KeyError' } });
  expect(await callsOf('stock')).toHaveLength(1);
});

test("pytest: what only the runner's report would say is in the explanation", async () => {
  const { explain } = await recordedProject({
    'test_it.py': py`
      import json, os
      def half(n):
          '''
          >>> half(5)
          2.5
          '''
          return n // 2
      def test_missing(nothing): pass
      def test_chained():
          try:
              json.loads("{")
          except ValueError as error:
              raise RuntimeError("no settings") from error
      def test_dies():
          os.write(2, b"last " + b"words")
          os._exit(3)
    `,
  });
  const pytest = 'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -s --doctest-modules';
  const explained = (test: string) => explain(`${pytest} -k ${test}`, { test });
  expect((await explained('half')).data.failure).toMatchObject({
    line: 4,
    exception: { expected: '2.5', actual: '2' },
  });
  // The tests after the named one still run.
  const missing = await explain(`${pytest} -k 'missing or chained'`, { test: 'missing' });
  expect(missing.text).toContain("fixture 'nothing' not found");
  expect(missing.data.tests).toEqual({ failed: 2, passed: 0 });
  expect((await explained('chained')).text).toMatch(/caused by JSONDecodeError: Expecting .*test_it.py:11/);
  expect((await explained('dies')).data.output).toContain('last words');
});

test.for(['python -m unittest', 'pytest'])('%s: a subtest is a test, with its set-up', async (command) => {
  const { explain, callsOf } = await recordedProject({
    'shop.py': SHOP,
    'test_shop.py': py`
      import unittest, shop

      class Prices(unittest.TestCase):
          def setUp(self):
              self.shelf = shop.stock()

          def test_each(self):
              for qty in (1, 2, 3, 11, 12):
                  with self.subTest(qty=qty):
                      self.assertEqual(shop.price(qty), qty * 2)
    `,
  });
  const { data, text } = await explain(command);
  expect(data, text).toMatchObject({
    tests: { passed: 3, failed: 2 },
    failure: { test: expect.stringContaining('test_each (qty=11)'), line: 10 },
  });
  expect(data.notes ?? []).toEqual([]);
  expect(data.suspects![0]).toMatchObject({ function: 'price', line: 6 });
  expect(await callsOf('price')).toMatchObject([{ arguments: { qty: '11' } }]);
  expect(await callsOf('setUp')).toMatchObject([{ changed: { 'self.shelf': "{'pen': 2}" } }]);
});

test.for([
  { title: 'its own', prefix: '', need: RUNNERS },
  { title: "pytest 7's plug-in", prefix: `${OLD_PYTEST}/bin/`, need: OLD_PYTEST },
])('the subtests fixture: $title', async ({ prefix, need }) => {
  needs(need);
  const { explain, callsOf } = await recordedProject({
    'shop.py': SHOP,
    'test_shop.py': py`
      import shop

      def test_each(subtests):
          for qty in (1, 2, 11):
              with subtests.test(qty=qty):
                  assert shop.price(qty) == qty * 2
    `,
  });
  const { data, text } = await explain(`${prefix}python -m pytest`);
  expect(data, text).toMatchObject({
    tests: { passed: 2, failed: 1 },
    failure: { test: 'test_shop.py::test_each (qty=11)', line: 6 },
  });
  expect(await callsOf('price')).toMatchObject([{ returned: '11' }]);
});

test("a test's threads, tasks and child processes count as its own", async () => {
  const { explain, callsOf } = await recordedProject({
    'shop.py': SHOP,
    'test_shop.py': py`
      import asyncio, subprocess, sys, unittest, shop
      from concurrent.futures import ThreadPoolExecutor

      pool = ThreadPoolExecutor(1)
      pool.submit(int).result()

      class Prices(unittest.IsolatedAsyncioTestCase):
          async def test_a(self):
              subprocess.run([sys.executable, "-c", "import shop; shop.price(1)"])
              pool.submit(shop.price, 2).result()

          async def test_b(self):
              subprocess.run([sys.executable, "-c", "import shop; shop.price(3)"])
              pool.submit(shop.price, 4).result()
              self.assertEqual(await asyncio.to_thread(shop.price, 11), 22)
    `,
  });
  const { data, text } = await explain('python -m unittest');
  expect(data.failure, text).toMatchObject({ line: 15 });
  expect((await callsOf('price')).map((call) => call.arguments.qty).sort()).toEqual(['11', '3', '4']);
});

test.for(['pytest --cov=shop --cov-report=xml --cov-fail-under=100', 'coverage run -m pytest'])(
  '%s: the test is recorded, and no coverage file is written',
  async (command) => {
    const { cwd, explain, callsOf } = await recordedProject(PYTEST, { '.coverage': 'earlier figures' });
    const { data, text } = await explain(command);
    expect(data, text).toMatchObject({
      tests: { passed: 4, failed: 1 },
      notes: [expect.stringMatching(/coverage/i)],
    });
    expect(await callsOf('price')).toMatchObject([{ returned: '11' }]);
    expect(readFileSync(path.join(cwd, '.coverage'), 'utf8')).toBe('earlier figures');
    expect(existsSync(path.join(cwd, 'coverage.xml'))).toBe(false);
  },
);

test("the second pass, which is cut short, leaves the first one's report, cache and snapshots", async () => {
  const { cwd, explain } = await recordedProject(PYTEST, {
    'test_then.py': 'def test_later():\n    assert False\n',
    // As syrupy decides whether to delete the snapshots that no test used.
    'snapshots.py': py`
      def pytest_addoption(parser):
          parser.addoption("--snapshot-update", action="store_true", dest="update_snapshots")

      def pytest_sessionfinish(session):
          with open("pruned", "a") as log:
              print(session.config.option.update_snapshots, file=log)
    `,
  });
  await explain('python -m pytest --junitxml=report.xml -p snapshots --snapshot-update');
  const read = (file: string) => readFileSync(path.join(cwd, file), 'utf8');
  expect(read('report.xml')).toContain('tests="8"');
  expect(read('.pytest_cache/v/cache/lastfailed')).toContain('test_later');
  expect(read('pruned')).toBe('True\nFalse\n');
});

const TIMED = {
  'test_timed.py': py`
    import os, signal, threading, time
    def test_slowed():
        if os.path.exists("ran"):
            signal.raise_signal(signal.SIGALRM)
        open("ran", "w").close()
        assert 1 == 2
    def test_stuck():
        signal.raise_signal(signal.SIGALRM)
    def test_crash():
        threading.Thread(target=os._exit, args=(3,)).start()
        time.sleep(600)
  `,
};

test("pytest-timeout does not replace a test's own failure, and its timeouts are told as perhaps the recorder's", async () => {
  const { explain } = await recordedProject(TIMED);
  const slowed = await explain('pytest --timeout 600 -k slowed');
  expect(slowed.text).toContain('assert 1 == 2');
  expect(slowed.text).not.toContain('Timeout');
  const stuck = await explain('pytest --timeout 600 -k stuck', { test: 'stuck' });
  expect(stuck.text).toContain('Recording slows the program');
});

test('a test that ends its process is named beside the one that is explained', async () => {
  const { explain } = await recordedProject(TIMED);
  const { text } = await explain('pytest -k "slowed or crash"', { test: 'test_' });
  expect(text).toContain('test_timed.py::test_crash never ended');
  expect(text).not.toContain('trace function');
});
