import { describe, expect, test } from 'vitest';
import type { Report } from '../../../src/protocol/results.js';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { py, pythonProject, valuesOf, VERSIONS, where } from './support.js';

describe.for(VERSIONS)('on $title', ({ python }) => {
  needs(python);
  test('each breakpoint that moved or never stopped says why', async () => {
    const { launch } = await pythonProject({
      'unused.py': 'x = 1\n',
      'app.py': py`
        def never():
            return 0
        for p in range(3):
            # a comment
            q = p * 2
        print(q)
        # the end
      `,
    });
    const end = await launch(`${python} app.py`, {
      breakpoints: [
        { file: 'app.py', line: 4, condition: 'p > 9' },
        { file: 'app.py', line: 5, condition: 'pp < 0' },
        { file: 'app.py', line: 6, condition: 'q ==' },
        'app.py:2',
        'app.py:7',
        'unused.py:1',
        { function: 'never' },
        { function: 'absent' },
      ],
    });
    expect(end.data.exit).toEqual({ code: 0 });
    const { breakpoints = [] } = end.data;
    expect(breakpoints[0]).toMatchObject({ line: 5, verified: true });
    expect(breakpoints.map(({ message }) => message)).toEqual([
      expect.stringMatching(/moved.*never true/s),
      expect.stringContaining("NameError: name 'pp' is not defined"),
      expect.stringContaining('SyntaxError'),
      expect.stringContaining('never reached'),
      expect.stringContaining('no code at or after line 7'),
      expect.stringContaining('never loaded'),
      expect.stringContaining('never reached'),
      expect.stringContaining('no such function'),
    ]);
  });

  test('a statement is one hit, however often Python reports its line', async () => {
    const { launch } = await pythonProject({
      'app.py': py`
        import contextlib
        def run():
            for i in range(3):
                a = max(
                    i,
                    1,
                )
                with contextlib.suppress():
                    b = [n for n in range(4)]
                try:
                    if i == 1: continue
                finally:
                    c = min(
                        i, 2)
                d = (i
                     if i
                     else 7)
        run()
      `,
    });
    const breakpoints = [3, 4, 8, 9, 13].map((line) => ({ file: 'app.py', line, record: ['1'] }));
    const end = await launch(`${python} app.py`, { breakpoints });
    expect(end.data.records?.map(({ hits }) => hits)).toEqual([4, 3, 3, 3, 3]);
  });

  test('function breakpoints go by name, class and module, and stop on the first line', async () => {
    const { launch, call } = await pythonProject({
      'shop/__init__.py': 'from .prices import net\n',
      'shop/prices.py': 'def net(gross):\n    """Doc."""\n    return gross - 1\n',
      'app.py': py`
        import json, shop
        class Order:
            def total(self):
                return 0
        class Cart:
            @staticmethod
            def total(n):
                return n
        Order().total()
        Cart.total(2)
        shop.net(3)
        json.loads('{"k": [1]}')
        Order().total()
      `,
    });
    const breakpoints = ['Cart.total', 'shop.net', 'JSONDecoder.raw_decode'].map((name) => ({
      function: name,
    }));
    const method = await launch(`${python} app.py`, { breakpoints });
    expect([where(method), localsOf(method)]).toEqual(['total app.py:8', { n: '2' }]);
    expect(where(await call('control'))).toBe('net prices.py:3');
    const library = await call('control');
    expect(where(library)).toMatch(/^raw_decode decoder.py/);
    expect(localsOf(library)).toMatchObject({ s: `'{"k": [1]}'`, idx: '0' });
    expect(library.data.stack?.map((frame) => frame.function)).toEqual([
      'raw_decode',
      'decode',
      'loads',
      '<module>',
    ]);
    expect(where(await call('control', { breakpoints: [{ function: 'total' }] }))).toBe('total app.py:4');
  });

  test('steps reach library code, give returned values, and follow exceptions and awaits', async () => {
    const { launch, call } = await pythonProject({
      'app.py': py`
        import asyncio, json
        def fail():
            raise KeyError(1)
        async def inner():
            await asyncio.sleep(0.01)
            return 4
        async def main():
            got = await inner()
            await asyncio.sleep(0.01)
            return got
        data = json.loads("[1]")
        try:
            fail()
        except KeyError:
            asyncio.run(main())
        print("end")
      `,
    });
    const step = (action: string) => call('control', { action });
    await launch(`${python} app.py`, { breakpoints: ['app.py:3', 'app.py:8', 'app.py:11'] });
    const library = await step('step_in');
    expect(where(library)).toMatch(/^loads __init__.py/);
    expect(library.data.source?.lines.join('\n')).toContain('isinstance(s, str)');
    const out = await step('step_out');
    expect([where(out), out.data.stop?.returned]).toEqual(['<module> app.py:11', '[1]']);
    expect(where(await step('continue'))).toBe('fail app.py:3');
    expect(where(await step('next'))).toBe('<module> app.py:14');
    expect(where(await step('continue'))).toBe('main app.py:8');
    expect(where(await step('step_in'))).toBe('inner app.py:5');
    const resumed = await step('step_out');
    expect([where(resumed), resumed.data.stop?.returned]).toEqual(['main app.py:8', '4']);
    expect(where(await step('next'))).toBe('main app.py:9');
    expect(where(await step('next'))).toBe('main app.py:10');
    expect(where(await step('next'))).toMatch(/^<module> app.py:1[56]$/);
    expect((await step('step_out')).data.exit).toEqual({ code: 0 });
  });

  test('a trace has arguments, depth and the result or exception, for coroutines too', async () => {
    const { launch } = await pythonProject({
      'app.py': py`
        import asyncio
        def down(n):
            try:
                if n == 0:
                    raise ValueError("bottom")
                return down(n - 1)
            except ValueError:
                if n == 2:
                    return None
                raise
        async def twice(n):
            await asyncio.sleep(0)
            await asyncio.sleep(0)
            return n * 2
        down(2)
        asyncio.run(twice(1))
        asyncio.run(twice(2))
      `,
    });
    const breakpoints = ['down', 'twice'].map((name) => ({ function: name, trace: true }));
    const { records } = (await launch(`${python} app.py`, { breakpoints })).data;
    expect(records?.map(({ rows }) => rows)).toMatchObject([
      [
        { values: { n: '2' }, depth: 0, returned: 'None' },
        { values: { n: '1' }, depth: 1, threw: 'ValueError: bottom' },
        { values: { n: '0' }, depth: 2, threw: 'ValueError: bottom' },
      ],
      [
        { values: { n: '1' }, depth: 0, returned: '2' },
        { values: { n: '2' }, depth: 0, returned: '4' },
      ],
    ]);
  });

  test('assignments change the running program, and breakpoint() stops it', async () => {
    const { launch, call } = await pythonProject({
      'app.py': py`
        rate = 1
        def inner(items):
            total = 0
            breakpoint()
            return total, items
        def outer():
            mine = 1
            print(inner([1, 2]), mine, rate)
        outer()
      `,
    });
    expect(where(await launch(`${python} app.py`))).toBe('inner app.py:4');
    const expressions = [
      'total = 5',
      '[n * total for n in items]',
      'rate += 1',
      'import math; extra = math.e > 2',
      'extra',
      'nope',
      '1 +',
    ];
    expect(await valuesOf({ call }, expressions)).toEqual([
      '5',
      '[5, 10]',
      '2',
      'True',
      'True',
      "NameError: name 'nope' is not defined",
      'SyntaxError: invalid syntax',
    ]);
    await valuesOf({ call }, ['mine = 9'], { frame: 1 });
    expect((await call('control')).data.output).toBe('(5, [1, 2]) 9 2\n');
  });
});

test('10,000 recorded hits arrive complete and in order, though the program is then killed', async () => {
  const { launch, call } = await pythonProject({
    'app.py': py`
      import os
      acc = 0
      for i in range(10000):
          acc += i
      os.kill(os.getpid(), 9)
    `,
  });
  const end = await launch('python app.py', { breakpoints: [{ file: 'app.py', line: 4, record: ['acc'] }] });
  expect(end.data).toMatchObject({ exit: { signal: 'SIGKILL' }, records: [{ hits: 10_000 }] });
  const seen: string[] = [];
  while (seen.length < 10_000) {
    const { data } = await call<Report>('inspect', { what: 'records', start: seen.length, count: 10_000 });
    expect(data.records?.[0]?.rows.length).toBeGreaterThan(0);
    seen.push(...data.records![0]!.rows.map(({ values }) => values.acc!));
  }
  expect(seen).toEqual(Array.from({ length: 10_000 }, (_, i) => String((i * (i - 1)) / 2)));
});
