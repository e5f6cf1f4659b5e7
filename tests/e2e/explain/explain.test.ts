// The same programs in each language whose recorder runs inside the program.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Explanation, History } from '../../../src/protocol/history.js';
import { needs, takesLong } from '../../support/needs.js';
import { localsOf, project, startServer, tempDir } from '../../support/server.js';

const LANGUAGES = [
  {
    name: 'python',
    ext: 'py',
    run: 'python3',
    tests: 'python3 -m unittest',
    suite: 'test_cart.py',
    failsAt: 26,
  },
  { name: 'javascript', ext: 'js', run: 'node', tests: 'node --test', suite: 'cart.test.js', failsAt: 19 },
];

describe.for(LANGUAGES)('$name', ({ name, ext, run, tests, suite, failsAt }) => {
  const start = async (options = {}) => {
    const cwd = project(`explain/${name}`);
    return { cwd, ...(await startServer({ cwd, ...options })) };
  };

  test('a failure in a command before the program is said not to be recorded', async () => {
    const { call } = await start();
    const { text } = await call('explain', { command: `${tests} ${suite}; ${run} cart.${ext}` });
    expect(text).toContain(`To explain a failure in "${tests} ${suite}", end the line with that command`);
  });

  test('suspects are called weak only where there are some', async () => {
    const raise = name === 'python' ? 'raise ValueError(1)' : 'throw new Error(1)';
    const cwd = project({ [`broken.${ext}`]: 'x = (1 +\n', [`raises.${ext}`]: `${raise}\n` });
    const { call } = await startServer({ cwd });
    const broken = await call<Explanation>('explain', { command: `${run} broken.${ext}` });
    expect(broken.text).toContain('SyntaxError');
    expect(broken.text).not.toMatch(/suspects|Set cwd/);
    expect((await call('explain', { command: `${run} raises.${ext}` })).text).toContain('weak leads');
  });

  test('a command that fails before any code of the project points to its output', async () => {
    const { call } = await start();
    const command = name === 'python' ? 'python3 -m missing' : 'node -e "process.exit(3)"';
    expect((await call('explain', { command })).text).toContain(
      "the recorder saw none of the project's own code run. Check the output",
    );
  });

  test('the first reply names the faulty function, history answers from it, and run_to goes back to it', async () => {
    const { cwd, call, attempt } = await start();
    const { text, data } = await call<Explanation>('explain', { command: `${tests} ${suite}` });
    expect(data, text).toMatchObject({
      state: 'exited',
      exit: { code: 1 },
      tests: { passed: 3, failed: 1 },
      failure: {
        test: expect.stringContaining('test_added_twice'),
        file: path.join(cwd, suite),
        line: failsAt,
      },
    });
    const [suspect] = data.suspects!;
    expect(suspect, text).toMatchObject({
      function: 'rate',
      line: 8,
      why: expect.stringContaining('no passing test'),
    });
    expect(data.calls.find((each) => each.call === suspect!.call)).toMatchObject({
      arguments: { qty: '13' },
      returned: '0',
      line: 4,
    });
    expect(text).toMatch(/a second time/);
    expect(text).toMatch(/ 6 +if \(?low < qty.*false 2×/);
    expect(text).toMatch(/ 7 +return share.*not run/);
    expect(text).toMatch(/cart.add\(.B7., 7\);? +« cart=.*B7'?: 13/);
    expect(text).not.toMatch(/note:|output:/);

    const history = async (query: object) => (await call<History>('history', query as never)).data;
    expect((await history({})).calls).toEqual(data.calls);
    const opened = await history({ call: suspect!.call });
    expect(opened.calls![0]!.steps!.filter(({ line }) => line !== 5).map(({ line }) => line)).toEqual([
      6, 6, 8,
    ]);
    expect((await history({ line: `pricing.${ext}:6` })).passes!.map(({ read }) => read)).toMatchObject([
      { low: '1', qty: '13' },
      { low: '13', qty: '13' },
    ]);
    const adds = await history({ function: 'add', start: 1, count: 1 });
    expect(adds).toMatchObject({ total: 2, calls: [{ function: 'Cart.add', arguments: { qty: '7' } }] });
    expect((await history({ function: 'Cart.*' })).calls!.map((each) => each.function)).toContain(
      'Cart.total',
    );
    expect((await history({ function: `pricing.${ext}` })).total).toBe(1);
    expect((await history({ grep: '58.5' })).passes![0]).toMatchObject({ changed: { total: '58.5' } });
    expect((await call('history', { function: 'rat' })).text).toMatch(
      /No recorded call.*Did you mean "rate"/,
    );
    expect((await attempt('history', { call: 999 })).text).toMatch(/no call #999.*history/);

    const second = adds.calls![0]!.call;
    const live = await call('control', { action: 'restart', run_to: `#${second}` });
    expect(live.data.state, live.text).toBe('paused');
    expect(localsOf(live).qty).toBe('7');
    expect(live.text).toContain(`This is call #${second}.`);
    expect((await history({})).calls).toEqual(data.calls);
    expect((await call('control', { action: 'continue' })).data.stop).toMatchObject({
      reason: 'exception',
      line: failsAt,
    });

    writeFileSync(
      path.join(cwd, suite),
      readFileSync(path.join(cwd, suite), 'utf8').replace(', 7)', ', 70)'),
    );
    expect((await call('control', { action: 'restart', run_to: `#${second}` })).text).toMatch(
      /arguments differ.*qty=7\b/,
    );
  });

  test('a failed assertion under launch points to explain, which can also take a passing test', async () => {
    const { call } = await start();
    expect((await call('launch', { command: `${tests} ${suite}` })).text).toMatch(
      /^explain \{session: "s1"\}/m,
    );
    const passing = await call<Explanation>('explain', { session: 's1', test: 'many' });
    expect(passing.text).toMatch(/test_many.* passed/);
    expect(passing.data.suspects).toBeUndefined();
    expect(passing.data.calls).toContainEqual(expect.objectContaining({ function: 'rate', returned: '0.1' }));
    expect((await call('explain', { test: 'test_mny' })).text).toMatch(
      /No test's name has "test_mny".*test_many/,
    );
    expect((await call<History>('history', { function: 'rate' })).data.calls![0]!.returned).toBe('0.1');
  });

  test('an uncommitted change that the failing test ran comes first', async () => {
    needs('git');
    const { cwd, call } = await start();
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd });
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'Start');
    const cart = path.join(cwd, `cart.${ext}`);
    writeFileSync(cart, readFileSync(cart, 'utf8').replace('+ qty', '+ qty * 1'));
    const { data, text } = await call<Explanation>('explain', { command: `${tests} ${suite}` });
    expect(data.suspects![0], text).toMatchObject({
      function: 'Cart.add',
      why: expect.stringContaining('uncommitted'),
    });
  });

  test('a script runs once; a value is followed through another name; secrets are masked; no file stays', async () => {
    const temporary = tempDir();
    const { call, attempt } = await start({ env: { TMPDIR: temporary } });
    const { text, data } = await call<Explanation>('explain', { command: `${run} script.${ext}` });
    expect(data.failure, text).toMatchObject({ line: 10 });
    expect(text).not.toMatch(/second time/);
    expect(data.calls.find((each) => each.function === 'fill')!.arguments.password).toContain('masked');
    const { origin } = (await call<History>('history', { origin: 'port' })).data;
    expect(origin!.slice(0, 2)).toMatchObject([
      { function: 'main', line: 8, value: '8080' },
      { function: 'fill', line: 2, value: '8080' },
    ]);
    expect(
      readdirSync(temporary, { recursive: true }).filter((each) => /\.jsonl$/.test(String(each))),
    ).toEqual([]);
    await call('close');
    expect((await attempt('history')).text).toMatch(/There is no recording/);
  });

  test('repeat finds a flaky failure, and where it parts from a passing run', async () => {
    takesLong();
    const { cwd, call } = await start();
    const command = `${tests} flaky_test.${ext}`;
    const { text, data } = await call<Explanation>('explain', { command, repeat: 5 });
    expect(data, text).toMatchObject({ runs: 3, exit: { code: 1 } });
    expect(data.suspects![0]).toMatchObject({ function: 'fetch', line: 13 });
    expect(text).toMatch(/first part in #\d+ fetch, flaky_test\.\w+:13.*\n.*count=3.*:14\n.*count=2.*:15/);
    expect((await call<Explanation>('explain', { command, repeat: 2 })).data).toMatchObject({
      runs: 2,
      exit: { code: 0 },
    });

    writeFileSync(path.join(cwd, 'attempts'), 'xx');
    expect((await call('explain', { command })).text).toMatch(/did not fail in the second run/);
    writeFileSync(path.join(cwd, 'attempts'), '');
    expect((await call('launch', { command, repeat: 5 })).data).toMatchObject({
      runs: 3,
      stop: { reason: 'exception' },
    });
  });

  test('a test that hangs shows its open calls and the lines that repeat, and pause ends it', async () => {
    takesLong();
    const { call } = await start();
    let reply = await call<Explanation>('explain', {
      command: `${tests} hang_test.${ext}`,
      timeout_ms: 1000,
    });
    await expect
      .poll(
        async () => (reply = await call<Explanation>('control', { action: 'wait', timeout_ms: 200 })).text,
        { timeout: 180_000 },
      )
      .toMatch(/lines that repeat: hang_test\.\w+:5, 6/);
    expect(reply.data.state).toBe('running');
    expect(reply.text).toMatch(/have not returned: #\d+ settle/);
    const ended = await call<Explanation>('control', { action: 'pause' });
    expect(ended.data.state, ended.text).toBe('exited');
    expect((await call<History>('history', { function: 'settle' })).data.calls).toMatchObject([
      { arguments: { gap: '3' } },
    ]);
  });

  test('before the run has ended a failure has no suspects, and pause gets them', async () => {
    takesLong();
    // The replies come soon, though timeout_ms is too long for the last test to count as a hang.
    const { call } = await start({ env: { BREAKWATER_MAX_WAIT_MS: '200' } });
    const files = name === 'python' ? `${suite} hang_test.py` : `--test-concurrency=1 ${suite} hang_test.js`;
    let reply = await call<Explanation>('explain', { command: `${tests} ${files}`, timeout_ms: 600_000 });
    const wait = async () => (reply = await call<Explanation>('control', { action: 'wait' })).data;
    await expect.poll(async () => (await wait()).failure).toBeDefined();
    expect(reply.data, reply.text).toMatchObject({ state: 'running', suspects: [] });
    expect(reply.text).toContain('The suspects come when this run has ended');

    reply = await call<Explanation>('control', { action: 'pause' });
    await expect.poll(async () => (reply.data.exit ? reply.data : await wait()).state).toBe('exited');
    expect(reply.data.suspects, reply.text).toContainEqual(expect.objectContaining({ function: 'rate' }));
  });

  test('past a million steps it keeps the failing statement, and says what it dropped', async () => {
    takesLong();
    const { call } = await start();
    const { text, data } = await call<Explanation>('explain', { command: `${run} long.${ext}` });
    expect(data.calls, text).toContainEqual(
      expect.objectContaining({ function: 'last', arguments: { n: '500000' } }),
    );
    expect(Number(/(\d+) steps recorded/.exec(text)![1])).toBeGreaterThanOrEqual(1_000_000);
    expect(text).toMatch(/only a sample was kept.*most of step.*launch/);
  });

  test("the guardian deletes a killed server's recording", async () => {
    needs('linux');
    const temporary = tempDir();
    const { call, pid } = await start({ env: { TMPDIR: temporary } });
    await call('explain', { command: `${tests} hang_test.${ext}`, test: 'settles', timeout_ms: 0 });
    const folders = () => readdirSync(temporary).filter((each) => each.startsWith('bw-'));
    expect(folders().some((each) => existsSync(path.join(temporary, each, '1')))).toBe(true);
    process.kill(pid, 'SIGKILL');
    await expect.poll(folders).toEqual([]);
  });
});

const SUBTESTS = [
  {
    file: 'test_a.py',
    command: 'python3 -m unittest test_a',
    files: {
      'lib.py': 'def halve(n):\n    return n // 2\n',
      'test_a.py': [
        'import unittest\nfrom lib import halve\nclass T(unittest.TestCase):\n    def test_halves(self):',
        '        for n in (2, 4, 5):\n            with self.subTest(n=n):\n                self.assertEqual(halve(n) * 2, n)\n',
      ].join('\n'),
    },
  },
  {
    file: 'a.test.js',
    command: 'node --test a.test.js',
    files: {
      'lib.js': 'exports.halve = function halve(n) {\n  return n >> 1;\n};\n',
      'a.test.js': [
        "const { halve } = require('./lib.js');\nrequire('node:test')('halves', async (t) => {",
        "  for (const n of [2, 4, 5])\n    await t.test(`n=${n}`, () => require('node:assert').equal(halve(n) * 2, n));\n});\n",
      ].join('\n'),
    },
  },
];

test.for(SUBTESTS)(
  '$file: of a table of subtests only the failing one is recorded, and run_to finds it',
  async ({ files, command }) => {
    const { call } = await startServer({ cwd: project(files) });
    const { data, text } = await call<Explanation>('explain', { command });
    expect(data.tests, text).toEqual({ passed: 2, failed: 1 });
    expect(text).toContain('2 passed (each subtest counts as a test;');
    const { calls } = (await call<History>('history', { function: 'halve' })).data;
    expect(calls).toMatchObject([{ arguments: { n: '5' }, returned: '2' }]);
    const live = await call('control', { action: 'restart', run_to: `#${calls![0]!.call}` });
    expect(localsOf(live).n, live.text).toBe('5');
  },
);

test.for([
  {
    command: 'python3 main.py',
    files: {
      'main.py': 'import app\n',
      'app.py': 'def share(n):\n    return n - 2\nprint(share(3))\n{1: 1}[share(2)]\n',
    },
  },
  {
    command: 'node main.js',
    files: {
      'main.js': "require('./app.js');\n",
      'app.js':
        'function share(n) {\n  return n - 2;\n}\nconsole.log(share(3));\n({ 1: [] })[share(2)].length;\n',
    },
  },
])('$command: a program that does its work while it is imported is explained', async ({ files, command }) => {
  const { call } = await startServer({ cwd: project(files) });
  const { data, text } = await call<Explanation>('explain', { command });
  expect(
    data.suspects!.map((each) => each.function),
    text,
  ).toContain('share');
  expect(data.calls, text).toContainEqual(expect.objectContaining({ function: 'share', returned: '0' }));
  expect(data.output, text).toMatch(/^1$/m);
});

test("origin follows one half of a returned pair, and points from an attribute's bare name to its write", async () => {
  const source = [
    'class Box:\n    def __init__(self, width):\n        self.width = width',
    'def place(at):\n    box = Box(7)\n    box.label = "x"\n    at = at - 5\n    return at, box',
    'def main():\n    at, box = place(1)\n    assert at > 0\nmain()',
    // The recorder once took this pattern for a `case`, and lost the whole file.
    'def unused(n):\n    match n:\n        case [1] as one if (lambda: one):\n            return one\n',
  ].join('\n');
  const { call } = await startServer({ cwd: project({ 'a.py': source }) });
  const { text } = await call('explain', { command: 'python3 a.py' });
  expect(text).toMatch(/^through: #1 <module> a\.py:12$/m);
  const { origin } = (await call<History>('history', { origin: 'at' })).data;
  expect(origin!.filter((hop) => hop.function !== 'main').map(({ line }) => line)).toEqual([8, 7, 4]);
  expect((await call('history', { origin: 'width' })).text).toContain(
    'history {origin: "self.width", call: 5}',
  );
});

test('what a run leaves behind is listed once, though the run is repeated to be recorded', async () => {
  needs('linux');
  const cwd = project({
    'test_left.py': `import subprocess, unittest
class Left(unittest.TestCase):
    def test_left(self):
        subprocess.Popen(["sleep", "600"])
        self.fail()
`,
  });
  const { call } = await startServer({ cwd });
  const { text, data } = await call<Explanation>('explain', { command: 'python3 -m unittest test_left' });
  expect(text).toContain('it ran a second time');
  expect(data.reaped).toHaveLength(2);
  expect(text).toContain(`reaped (outlived the program, now ended): ${data.reaped![0]!.pid} sleep 600\n`);
});
