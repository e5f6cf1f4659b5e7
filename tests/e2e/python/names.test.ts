// An expression means the same wherever it is given, and has every name that its source line has.
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { py, pythonProject, valuesOf, VERSIONS, where } from './support.js';

const WALLET = py`
  import math
  RATE, ticks = 2, 0
  class Base:
      def size(self): return 10
  def make(limit):
      unused = 1
      class Wallet(Base):
          def __init__(self): self.__coins = 3
          def size(self):
              global ticks
              parts = [1, 2]
              ticks += 1
              total = super().size() + limit
              expected = 3
              return total + expected
      return Wallet().size()
  make(5)
`;
/** Each is 3. */
const NAMES = [
  'self.__coins',
  'RATE + 1',
  'math.floor(3.5)',
  'limit - 2',
  'super().size() - 7',
  'sum(part * limit for part in parts) // 5',
  '(lambda: len(parts) + 1)()',
];

describe.for(VERSIONS)('on $title', ({ python }) => {
  needs(python);
  test('private, module, imported and captured names resolve in every kind of expression', async () => {
    const server = await pythonProject({ 'app.py': WALLET });
    const all = NAMES.map((name) => `${name} == 3`).join(' and ');
    const threes = NAMES.map(() => '3');
    const at = { file: 'app.py', line: 12 };
    const stop = await server.launch(`${python} app.py`, {
      show: NAMES,
      breakpoints: [
        { ...at, record: NAMES },
        { ...at, log: NAMES.map((name) => `{${name}}`).join(' ') },
        { ...at, condition: all },
      ],
    });
    expect(where(stop)).toBe('size app.py:12');
    expect(Object.values(stop.data.records![0]!.rows[0]!.values)).toEqual(threes);
    expect(stop.data.output).toBe(`${threes.join(' ')}\n`);
    expect(stop.data.show?.map(({ value }) => value)).toEqual(threes);
    expect(stop.data.globals).toMatchObject([{ name: 'ticks', value: '0' }]);
    expect(await valuesOf(server, [...NAMES, 'unused'])).toEqual([
      ...threes,
      expect.stringContaining('the frame of make has it'),
    ]);
    const until = await server.call('control', { step_until: `expected == 3 and ${all}` });
    expect(where(until)).toBe('size app.py:15');
  });

  test('an expression may use a thread pool, await, and pass breakpoints', async () => {
    const server = await pythonProject({
      'app.py': py`
        import asyncio
        from concurrent.futures import ThreadPoolExecutor
        def double(n):
            return n * 2
        def halve(n):
            return n // 2
        async def ready(): return 7
        async def main():
            first = pool.submit(double, 1).result()
            print(first)
        pool = ThreadPoolExecutor(1)
        asyncio.run(main())
      `,
    });
    await server.launch(`${python} app.py`, {
      breakpoints: ['app.py:10', { function: 'halve', trace: true }, 'app.py:6'],
    });
    expect(
      await valuesOf(server, ['pool.submit(double, 4).result()', 'await ready()', 'await asyncio.sleep(9)']),
    ).toEqual(['8', '7', expect.stringContaining('event loop, which is paused')]);
    const passed = await server.call('evaluate', { expressions: ['halve(8)'] });
    expect(passed.text).toContain('app.py:6 was hit inside the evaluated expression, and did not stop');
    const end = await server.call('control');
    expect(end.data).toMatchObject({ output: '2\n', records: [{ hits: 1, rows: [{ returned: '4' }] }] });
  });
});
