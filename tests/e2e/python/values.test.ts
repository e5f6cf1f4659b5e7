import { expect, test } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { py, pythonProject, valuesOf, VERSIONS, where } from './support.js';

test.for(VERSIONS)('values are short and true, and run no getter, on $title', async ({ python }) => {
  needs(python);
  const { launch, call } = await pythonProject({
    'app.py': py`
      import collections, dataclasses, datetime, enum, time
      from typing import List
      @dataclasses.dataclass
      class Item:
          sku: str
          parts: List[int]
      class Plain:
          def __init__(self): self.x = 1
          @property
          def trap(self): print("getter ran")
          @property
          def __class__(self): print("getter ran")
          def __getattr__(self, name): print("getter ran")
      class Slotted:
          __slots__ = ("a", "b")
          def __init__(self): self.a = 1
      class Own:
          def __repr__(self): return "Own!"
      class Slow(Slotted):
          def __repr__(self): time.sleep(600)
      class Broken(Slotted):
          def __repr__(self): raise OSError
      item = Item("B7", [1])
      heavy = Item("B8", list(range(10**6)))
      big = heavy.parts
      text = "x" * 50_000_000
      cycle = [1]; cycle.append(cycle)
      plain, slotted, own, broken = Plain(), Slotted(), Own(), Broken()
      small = ({"a": (1,)}, {2}, set(), None, 1.5, b"b")
      point = collections.namedtuple("Point", "x y")(1, 2)
      counts = collections.Counter("aa")
      day = datetime.date(2020, 1, 2)
      color = enum.IntEnum("Color", "RED").RED
      huge = 10 ** 9000
      slow = Slow()
      print("end")
    `,
  });
  const stop = await launch(`${python} app.py`, { breakpoints: [{ file: 'app.py', text: '"end"' }] });
  expect(localsOf(await call('inspect'))).toEqual({
    item: "Item(sku='B7', parts=[1])",
    heavy: expect.stringMatching(/^Item\(sku='B8', parts=list\[1000000\] \[0, 1, 2, .*…\]\)$/),
    big: expect.stringMatching(/^list\[1000000\] \[0, 1, 2, .{0,100}…\]$/),
    text: expect.stringMatching(/^'x{100}'… \(50000000 chars\)$/),
    cycle: '[1, [...]]',
    plain: 'Plain(x=1)',
    slotted: 'Slotted(a=1)',
    own: 'Own!',
    broken: 'Broken(a=1)',
    small: "({'a': (1,)}, {2}, set(), None, 1.5, b'b')",
    point: 'Point(x=1, y=2)',
    counts: "Counter({'a': 2})",
    day: 'datetime.date(2020, 1, 2)',
    color: '<Color.RED: 1>',
    huge: '<int of 29898 bits>',
    slow: 'Slow(a=1)',
  });
  expect(stop.text).toContain('Slow.__repr__ took over');

  const open = async (expression: string, args: object) =>
    (await call<{ results: Evaluation[] }>('evaluate', { expressions: [expression], ...args })).data
      .results[0];
  expect(await open('big', { start: 999_998, count: 5 })).toMatchObject({
    total: 1_000_000,
    children: [{ name: '999998', value: '999998' }, { name: '999999' }],
  });
  expect(await open('text', { start: 7, count: 3 })).toMatchObject({ value: "'xxx'", total: 50_000_000 });
  expect(await open('[plain]', { depth: 3 })).toMatchObject({
    children: [{ children: [{ name: 'x', value: '1' }] }],
  });
  expect((stop.data.output ?? '') + (await call('control')).data.output).toBe('end\n');
});

test.for(VERSIONS)('an endless expression says what state it left, on $title', async ({ python }) => {
  needs(python);
  const server = await pythonProject({ 'app.py': 'import time\nn = 0\nn += 1\nprint(n)\n' });
  await server.launch(`${python} app.py`, { breakpoints: ['app.py:3'] });
  const brief = { timeout_ms: 500 };
  expect(await valuesOf(server, ['while True: n = 41', 'time.sleep(600)', 'n'], brief)).toEqual([
    expect.stringContaining('was interrupted'),
    expect.stringContaining('was interrupted'),
    '41',
  ]);
  const next = await server.call('control', { action: 'next' });
  expect([where(next), localsOf(next).n]).toEqual(['<module> app.py:4', '42']);

  expect(await valuesOf(server, ['sum(iter(int, 1))', 'n'], brief)).toEqual([
    expect.stringContaining('cannot be interrupted'),
    expect.stringContaining('still blocks'),
  ]);
  expect((await server.call('close')).data).toMatchObject({ closed: [{ verified: true }] });
});
