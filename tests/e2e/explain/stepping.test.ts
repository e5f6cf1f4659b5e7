// What the stepping recorder adds to tests/e2e/languages/explain.test.ts: test runners, and its budget.
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import type { Explanation, History } from '../../../src/protocol/history.js';
import type { Sessions } from '../../../src/protocol/results.js';
import { isAlive } from '../../../src/containment/identity.js';
import { needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';

const PATIENT = { timeout_ms: 240_000 };

async function start(fixture: string) {
  const cwd = project(`stepping/${fixture}`);
  const server = await startServer({ cwd });
  return {
    ...server,
    cwd,
    explain: (args: object) => server.call<Explanation>('explain', { ...PATIENT, ...args }),
    history: (query: Record<string, unknown>) => server.call<History>('history', query),
  };
}

const callOf = ({ calls }: Explanation, name: string) => calls.find((each) => each.function.endsWith(name));

describe('go', () => {
  needs('go', 'dlv');

  test('a parallel subtest that fails, and one that passes', async () => {
    const { explain } = await start('go');
    const { data, text } = await explain({ command: 'go test' });
    expect(data, text).toMatchObject({
      exit: { code: 1 },
      tests: { passed: 4, failed: 1 },
      failure: { test: 'TestTotal/qty_12', line: 28, exception: { message: 'got 1200, want 1080' } },
    });
    expect(data.suspects?.map((each) => each.function)).toContain('shop.rate');
    expect(data.suspects?.map((each) => each.function)).not.toContain('shop.Double');
    expect(callOf(data, 'rate')).toMatchObject({ arguments: { qty: '12' }, returned: '0' });

    const passing = await explain({ test: 'qty_20' });
    expect(callOf(passing.data, 'rate'), passing.text).toMatchObject({
      arguments: { qty: '20' },
      returned: '10',
    });
  });

  test('an example fails by its output, in any order where it says so', async () => {
    const { explain } = await start('go');
    const { data, text } = await explain({ command: 'go test -tags long -run Example' });
    expect(data, text).toMatchObject({
      tests: { passed: 1, failed: 1 },
      failure: { test: 'ExampleDouble', exception: { expected: '5', actual: '4' } },
    });
    expect(callOf(data, '.Double'), text).toMatchObject({ arguments: { n: '2' }, returned: '4' });
  });

  test('a hot loop keeps its first turns and its result, and a callback has its own', async () => {
    const { explain, history } = await start('go');
    const { data, text } = await explain({ command: 'go test -tags long -run Hot', test: 'TestHot' });
    expect(callOf(data, 'Doubles'), text).toMatchObject({ returned: '999999000000' });
    expect(text).toMatch(/leaves out some calls of shop.Double; some lines of shop.Doubles/);
    expect((await history({ line: 'cart.go:31' })).text).toMatch(/^cart.go:31 ran at least 10[01] times/);
    expect((await history({ line: 'cart.go:33' })).data.total, 'the line after the loop').toBe(1);
    expect((await history({ function: 'Double' })).text).toContain('and more that were not recorded');
    expect(callOf(data, 'Sorted.func1'), text).toMatchObject({ returned: 'true' });
  });

  test('the failing turn of a table is recorded, and found again', async () => {
    const { explain, call } = await start('go');
    const { data, text } = await explain({ command: 'go test -tags long -run Table' });
    const suspect = data.suspects?.find((each) => each.function === 'shop.rate');
    expect(
      data.calls.find((each) => each.call === suspect?.call),
      text,
    ).toMatchObject({
      arguments: { qty: '37' },
      returned: '10',
    });
    const live = await call('control', { action: 'restart', run_to: `#${suspect?.call}`, ...PATIENT });
    expect(localsOf(live), live.text).toMatchObject({ qty: '37' });
  });

  test('a function that recovers has its result, and the test is still running at t.Error', async () => {
    const { explain, history } = await start('go');
    const { data, text } = await explain({ command: 'go test -tags long -run Recovered' });
    expect(callOf(data, 'guarded'), text).toMatchObject({ arguments: { n: '0' }, returned: '-1' });
    expect(callOf(data, 'divide')?.threw, text).toBeDefined();
    expect(text).not.toMatch(/no end recorded|func1.* threw/);
    expect((await history({ call: 1 })).text).toMatch(
      /running at the failure[^]*not run before the failure:\s+\d+ +t.Log/,
    );
  });

  test('pause ends a recording that hangs, and its processes', async () => {
    const { explain, attempt, call } = await start('go');
    await explain({ command: 'go test -tags long -run Endless', test: 'TestEndless', timeout_ms: 0 });
    const turns = async () => (await attempt<History>('history', { line: 'cart.go:45' })).data?.total ?? 0;
    await expect.poll(turns, { timeout: PATIENT.timeout_ms, interval: 500 }).toBeGreaterThan(10);
    const { pids } = (await call<Sessions>('sessions')).data.sessions[0]!;
    const { data, text } = await call('control', { action: 'pause', ...PATIENT });
    expect(data.state, text).toBe('exited');
    expect(text).toMatch(/have not returned: .*Settle/);
    await call('close');
    expect(pids?.program).toBeGreaterThan(0);
    expect([pids?.program, pids?.adapter].filter((pid) => isAlive(pid!))).toEqual([]);
  });
});

describe.for([
  ['gdb', 'gdb 14'],
  ['lldb', 'lldb-dap'],
])('%s', ([name, tool]) => {
  const adapter_options = { debugger: name };

  describe('cargo test', () => {
    needs(tool!, 'cargo');
    test('a panic that is expected or caught is no failure', async () => {
      const { data, text } = await (await start('rust')).explain({ command: 'cargo test', adapter_options });
      expect(data, text).toMatchObject({
        tests: { passed: 7, failed: 1 },
        failure: { test: 'tests::twelve', line: 57 },
      });
      expect(data.suspects?.[0], text).toMatchObject({
        function: 'shop::rate',
        why: 'no passing test called it',
      });
      expect(callOf(data, '::first'), text).toMatchObject({ returned: 'Some(12)' });
      expect(callOf(data, '}'), 'a closure').toMatchObject({ arguments: { qty: '12' }, returned: '1200' });
    });

    test('a panic that is caught and passed on, as tokio does, fails its test where it began', async () => {
      const command = 'cargo test --lib -- --ignored';
      const { explain, history } = await start('rust');
      const { data, text } = await explain({ command, adapter_options });
      expect(data.tests, text).toEqual({ passed: 0, failed: 1 });
      expect(callOf(data, '::add'), text).toMatchObject({ threw: expect.stringContaining('quantity') });
      const polls = (await history({ function: 'awaits::*' })).text;
      expect(polls, 'an async call that waits').toMatch(/awaits::\{.*\}\(\) src/);
    });
  });

  describe('C', () => {
    needs(tool!, 'gcc');
    test('a long loop at the very start of a function is still one call', async () => {
      const { cwd, explain } = await start('c');
      execFileSync('gcc', ['-g', 'drain.c', '-o', 'drain'], { cwd });
      const { data, text } = await explain({ command: './drain', adapter_options });
      expect(
        data.calls.filter((each) => each.function === 'drain'),
        text,
      ).toMatchObject([{ arguments: { left: '1000000' }, returned: '0' }]);
    });

    async function events(...flags: string[]) {
      const server = await start('c');
      execFileSync('gcc', ['-g', '-pthread', ...flags, 'events.c', '-o', 'events'], { cwd: server.cwd });
      const explain = (mode: string) => server.explain({ command: `./events ${mode}`, adapter_options });
      return { ...server, explain };
    }

    test('a call that fails in another thread is one call, and nothing after an exec is recorded', async () => {
      const { explain } = await events();
      const { data, text } = await explain('thread');
      expect(data.calls, text).toMatchObject([
        { function: 'main', unfinished: true },
        { function: 'work', call: 2 },
        { function: 'half', parent: 2, threw: expect.stringContaining('SIGABRT') },
      ]);
      expect(text).not.toMatch(/the end.*not run/);

      const replaced = await explain('exec');
      expect(replaced.data.calls, replaced.text).toHaveLength(1);
      expect(replaced.text).toMatch(/failed at events.c:14[^]*no end recorded[^]*called exec/);
    });

    test('no call is said to have thrown at a handled signal, or returned at a fatal one', async () => {
      const { explain } = await events();
      expect((await explain('segv')).text).toMatch(/has a handler for it[^]*main.*running at the failure/);
      expect((await explain('kill')).text).toMatch(/exited on SIGTERM[^]*main.*no end recorded/);
    });

    test("AddressSanitizer's sites are all shown", async () => {
      const { explain } = await events('-fsanitize=address');
      const { text } = await explain('free');
      expect(text).toMatch(/freed by[^]* in drop [^]*allocated by[^]* in make /);
    });

    test("ThreadSanitizer's finding lets the program end as it would alone", async () => {
      const { call } = await events('-fsanitize=thread');
      const env = { TSAN_OPTIONS: 'atexit_sleep_ms=0' };
      const { text } = await call('launch', { command: './events race', env, adapter_options, ...PATIENT });
      expect(text).toMatch(/ThreadSanitizer: data race .*events.c:24/);
      expect(text).not.toContain('Leak');
      expect((await call('control', { timeout_ms: 30_000 })).data.exit).toEqual({ code: 66 });
    });
  });

  describe('GoogleTest', () => {
    needs(tool!, 'g++', '/usr/include/gtest/gtest.h');
    test('the failing test is told from the passing and the skipped one', async () => {
      const { cwd, explain } = await start('cpp');
      execFileSync('g++', ['-g', 'cart.cpp', '-lgtest', '-lgtest_main', '-o', 'cart'], { cwd });
      const { data, text } = await explain({ command: './cart', adapter_options });
      expect(data, text).toMatchObject({
        tests: { passed: 1, failed: 1 },
        failure: { test: 'Cart.Twelve', line: 20 },
      });
      expect(data.suspects?.map((each) => each.function)).toEqual(['rate', 'total']);
      expect(callOf(data, 'total')).toMatchObject({ line: 7, arguments: { qty: '12' }, returned: '1200' });
    });
  });
});
