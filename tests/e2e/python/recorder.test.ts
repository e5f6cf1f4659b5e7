// What the recorder makes of the language, in each version of Python.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { project } from '../../support/server.js';
import { eventsOf, recordedProject } from './recorder-support.js';
import { py, PYTHON, RUNNERS, VERSIONS } from './support.js';

describe.for(VERSIONS)('$title', ({ python }) => {
  needs(python);

  test('writes, aliases, exceptions, generators, coroutines and threads', async () => {
    const { explain, history, callsOf, lifeOf } = await recordedProject('python/recorder');
    const { data, text } = await explain(`${python} constructs.py`);
    expect(data, text).toMatchObject({ exit: { code: 0 } });
    expect(data.notes ?? []).toEqual([]);

    expect(await callsOf('signature')).toMatchObject([
      { arguments: { a: '1', b: '2', rest: '(3,)', c: '4', named: "{'d': 5}" }, returned: '7' },
    ]);
    expect(await lifeOf('snapshots')).toEqual([
      'items = [1] « items=[1]',
      'items.append(2) « items=[1, 2]',
      'items[0] = 9 « items[0]=9',
      'del items[1] « items=[9]',
      'return items',
    ]);
    expect(await callsOf('fill')).toMatchObject([
      {
        arguments: { target: '{}', box: 'Box(size=1, _Box__hidden=1)' },
        changed: { 'target["port"]': '8080', 'box.size': '2', 'box.label': "'x'" },
      },
    ]);
    const { origin } = await history({ origin: 'port', call: (await callsOf('aliases'))[0]!.call });
    expect(origin![1]).toMatchObject({ function: 'fill', value: '8080' });
    expect(await lifeOf('bump')).toEqual(['count += 1 « count=1']);
    expect((await callsOf('outer_variables'))[0]!.changed).toMatchObject({
      total: '5',
      'groups["a"]': '[1]',
    });

    // Some versions report the last test of a loop on one line, and some do not.
    expect((await lifeOf('statements')).filter((step) => step !== 'while n > 2: n -= 1')).toEqual([
      'squares = [ « squares=[0, 1, 4]',
      'for n in squares: « n=0',
      'if (half := n // 2) > 1: « half=0',
      'for n in squares: « n=1',
      'if (half := n // 2) > 1:',
      'for n in squares: « n=4',
      'if (half := n // 2) > 1: « half=2',
      'break',
      'while n > 2: n -= 1 « n=3',
      'while n > 2: n -= 1 « n=2',
      'with contextlib.suppress(KeyError) as nothing: « nothing=None',
      `{}["missing"] « raised KeyError: 'missing'`,
      'return half',
    ]);
    expect(await callsOf('refuse')).toMatchObject([{ threw: 'ValueError: no' }]);
    expect(await lifeOf('exceptions')).toEqual([
      'try:',
      'refuse("no") « raised ValueError: no',
      "except ValueError as error: « error=ValueError('no')",
      'handled = True « handled=True',
      'done = True « done=True',
    ]);

    expect(await callsOf('countdown')).toMatchObject([
      { yielded: { values: ['1'] }, returned: "'end'" },
      { yielded: { values: ['5', '4'] }, returned: 'None' },
    ]);
    expect(await lifeOf('countdown', 1)).toContain("sent = yield n « sent='hi'");

    const [coroutines] = await callsOf('coroutines');
    expect(await callsOf('fetch')).toMatchObject([
      { parent: coroutines!.call, returned: "'aa'" },
      { parent: coroutines!.call, returned: "'bb'" },
    ]);
    expect(await callsOf('ticks')).toMatchObject([{ yielded: { values: ['1', '2'] } }]);
    expect((await lifeOf('coroutines')).slice(0, 7)).toEqual([
      `both = await asyncio.gather(fetch("a"), fetch("b")) « both=['aa', 'bb']`,
      'async for tick in ticks(): « tick=1',
      'last = tick « last=1',
      'async for tick in ticks(): « tick=2',
      'last = tick « last=2',
      'async for tick in ticks():',
      'task = asyncio.ensure_future(stalls()) « task=<Task>',
    ]);
    expect(await callsOf('stalls')).toMatchObject([{ threw: 'CancelledError' }]);

    const parent = (await callsOf('threads'))[0]!.call;
    expect(await callsOf('work')).toMatchObject([
      { parent, returned: "'THREAD'" },
      { parent, returned: "'POOL'" },
    ]);

    // A class that a function declares is no import, so what its body calls is in the tree.
    expect(data.calls).toContainEqual(expect.objectContaining({ function: 'column', returned: "'id'" }));
  });

  test('values are shown, and none of the program runs for it', async () => {
    const { explain, callsOf } = await recordedProject('python/recorder');
    const { data, text } = await explain(`${python} values.py`);
    expect(data, text).toMatchObject({ exit: { code: 0 }, output: expect.stringContaining('hooks run: []') });
    expect(data.notes ?? []).toEqual([]);
    const shown = (await callsOf('show')).map((call) => call.arguments.value);
    expect(shown).toEqual([
      'Nosy(size=1)',
      '<class Nosy>',
      'NosyList([1, 2])',
      "NosyDict({'a': 1})",
      "NosyText('abc')",
      '{Nosy(size=1): 2}',
      "NosyError('why')",
      'Slotted(left=1)',
      'Point(x=1, y=2)',
      'Colour.RED',
      "[Decimal('1.10'), date(2020-01-02), PosixPath('/a/b')]",
      '[[[[…] (1 item)]]]',
      expect.stringMatching(/^'x+…' \(1000000 chars\)$/),
      '<int of 100001 bits>',
      String.raw`'é\n\ud800'`,
      '<generator numbers>',
    ]);
  });

  test('a program that exhausts the stack goes on, and so does its recording', async () => {
    const { explain, callsOf } = await recordedProject({
      'deep.py': py`
        def down(n):
            return down(n + 1)
        def after():
            return "recorded"
        try:
            down(0)
        except RecursionError:
            pass
        after()
      `,
    });
    const { data, text } = await explain(`${python} deep.py`);
    expect(data, text).toMatchObject({
      exit: { code: 0 },
      notes: [expect.stringContaining('recursion limit')],
    });
    expect(await callsOf('after')).toMatchObject([{ returned: "'recorded'" }]);
  });

  test('child processes of each kind', async () => {
    const { explain, callsOf } = await recordedProject('python/recorder');
    const { data, text } = await explain(`${python} processes.py`);
    expect(data, text).toMatchObject({ exit: { code: 1 }, failure: { exception: { message: 'the end' } } });
    const results = (await callsOf('work')).map(({ returned }) => returned);
    expect(results.sort()).toEqual(["'ENV'", "'FORK'", "'OS.FORK'", "'SHELL'", "'SPAWN'"]);
  });
});

test('a value is never one that the line did not see', async () => {
  const { explain, history, callsOf, lifeOf } = await recordedProject({
    'app.py': py`
      def grow(box):
          box["items"].append(1)
      def main():
          box, i, row = {"items": []}, 0, [5, 6]
          grow(box)
          len(box)
          i, row[i] = 1, 9
      def shared():
          n = 0
          def bump():
              nonlocal n
              n += 1
          bump()
      main(), shared()
      (lambda a: a.real)(1), (lambda b: b + 1)(2)
    `,
  });
  await explain('python app.py');
  expect((await history({ line: 'app.py:6' })).passes).toMatchObject([{ read: { box: "{'items': [1]}" } }]);
  expect((await lifeOf('main')).at(-1)).toContain('row[i]=9');
  expect((await callsOf('shared'))[0]!.changed).toBeUndefined();
  expect((await history({ line: 'app.py:15' })).passes?.at(-1)?.read).toEqual({ b: '2' });
});

test('an old text is not shown for an object changed through an alias, or for an entry that is missing', async () => {
  const { explain, history } = await recordedProject({
    'app.py': py`
      def main(prices):
          items = []
          cart, pair = {"items": items}, (items, 0)
          add = items.append
          add(3)
          copy = cart, pair, items
          for key in "ab":
              price = prices[key]
      main({"a": 1})
    `,
  });
  const { text } = await explain('python app.py');
  expect(text).not.toContain('prices[key]=');
  const readAt = async (line: number) => (await history({ line: `app.py:${line}` })).passes?.at(-1)?.read;
  expect(await readAt(6)).toEqual({ cart: "{'items': [3]}", pair: '([3], 0)', items: '[3]' });
  expect(await readAt(8)).toEqual({ prices: "{'a': 1}", key: "'b'" });
  for (const [origin, line] of Object.entries({ cart: 3, pair: 3, items: 2 }))
    expect((await history({ origin })).origin?.[0]).toMatchObject({ how: 'assigned', line });
});

test("a thread's exception is not the program's failure, and its suspect is the call that raised", async () => {
  const { explain } = await recordedProject({
    'app.py': py`
      import threading
      def share(n):
          part = 10 // n
          return part
      threading.Thread(target=lambda: (share(2), share(0))).start()
    `,
  });
  const { data, text } = await explain('python app.py');
  expect(text).toContain('A thread or process of the program failed at app.py:3');
  const suspect = data.suspects?.find((each) => each.function === 'share');
  expect(data.calls?.find(({ call }) => call === suspect?.call)?.arguments).toEqual({ n: '0' });
});

test('lines that ran while the trace function was gone are not said not to have run', async () => {
  const { explain, call } = await recordedProject({
    'app.py': py`
      import sys
      def main():
          sys.settrace(None)
          print("ran")
      main()
    `,
  });
  const { text } = await explain('python app.py');
  expect(text).toContain('trace function was replaced or removed');
  expect(text + (await call('history', { call: 2 })).text).not.toContain('not run');
});

test('no step is lost over a container that another thread is changing', async () => {
  const { explain, history } = await recordedProject({
    'app.py': py`
      import collections, sys, threading, time
      def main():
          items = collections.deque(range(3))
          # Code without a file is not recorded, so it runs at full speed.
          churn = ("while True: items.rotate(); sleep(0)", {"items": items, "sleep": time.sleep})
          [threading.Thread(target=exec, args=churn, daemon=True).start() for _ in range(3)]
          sys.setswitchinterval(1e-6)
          for _ in range(10000):
              repr(type(items))
      main()
    `,
  });
  expect((await explain('python app.py')).text).not.toContain('note:');
  expect((await history({ line: 'app.py:9' })).total).toBe(10000);
});

test('a container that a loop reads is shown anew when an equal item, or an item of an item, changes', async () => {
  const { explain, history } = await recordedProject({
    'app.py': py`
      def main(flat, table, nested):
          changes = [int, lambda: flat.__setitem__(0, True), lambda: table.update(a=2), nested[0].clear, int]
          for change in changes:
              change()
              flat, table, nested
      main([1], {"a": 1}, [[1]])
    `,
  });
  await explain('python app.py');
  const { passes } = await history({ line: 'app.py:5' });
  expect(passes?.map(({ read }) => Object.values(read!).join(' '))).toEqual([
    "[1] {'a': 1} [[1]]",
    "[True] {'a': 1} [[1]]",
    "[True] {'a': 2} [[1]]",
    "[True] {'a': 2} [[]]",
    "[True] {'a': 2} [[]]",
  ]);
});

test('source with CRLF, a BOM, Latin-1, tabs, a form feed and a space in its path', async () => {
  const body = (word: string) =>
    `\f\nclass Shop:\n\tdef price(self, rates):\n\t\tcafé = "é"; rates["${word}"] = 2\n\t\treturn café\nShop().price({})\n`;
  const { cwd, explain, callsOf } = await recordedProject({
    'my app/main.py': 'import crlf, bom, latin',
    'my app/crlf.py': body('é').replaceAll('\n', '\r\n'),
    'my app/bom.py': `\ufeff${body('é')}`,
  });
  writeFileSync(path.join(cwd, 'my app/latin.py'), `# coding: latin-1${body('é')}`, 'latin1');
  const { data } = await explain('python "my app/main.py"');
  expect(data.notes ?? []).toEqual([]);
  const call = { line: 3, exitLine: 5, changed: { 'rates["é"]': '2' }, returned: "'é'" };
  expect(await callsOf('price')).toMatchObject([call, call, call]);
});

test("the program's mocks of the standard library never see the recorder", async () => {
  const { explain, history } = await recordedProject({
    'shop.py': 'def price(qty):\n    return qty * 2\n',
    'main.py': py`
      import contextlib, shop
      from unittest import mock
      names = "builtins.open os.open os.write os.scandir os.lstat os.path.isfile time.time json.dumps ast.parse"
      with contextlib.ExitStack() as stack:
          mocks = {name: stack.enter_context(mock.patch(name)) for name in names.split()}
          for qty in range(3000):
              shop.price(qty)
      print("called:", [name for name in mocks if mocks[name].called])
    `,
  });
  expect((await explain('python main.py')).data.output).toContain('called: []');
  expect((await history({ function: 'price' })).total).toBe(3000);
});

describe('limits', () => {
  needs(RUNNERS);
  const LOOP = py`
    def step(n):
        return n + 1
    def last(n):
        return n
    total = 0
    for _ in range(30000):
        total = step(total)
    last(total)
  `;

  test('past the steps, calls are sampled and counted, and a new function is still recorded', () => {
    const events = eventsOf(PYTHON, project({ 'loop.py': LOOP }), 'loop.py', { steps: 1000 });
    expect(events).toContainEqual(['limit', 'steps']);
    const [step, last] = ['step', 'last'].map(
      (name) => events.find((event) => event[0] === 'function' && event[2].name === name)![1],
    );
    const kept = events.filter((event) => event[0] === 'call' && event[2] === step).length;
    const skipped = events.map((event) => (event[0] === 'skipped' && event[2] === step ? event[3] : 0));
    expect(kept).toBeLessThan(500);
    expect(skipped.reduce((sum, each) => sum + each, kept)).toBe(30000);
    expect(events).toContainEqual(['call', expect.any(Number), last, 1, { n: '30000' }]);
  });

  test('past the bytes, no step is written, and the program runs to its end', () => {
    const bytes = 3 * 2 ** 20;
    const events = eventsOf(PYTHON, project({ 'loop.py': LOOP }), 'loop.py', { bytes });
    expect(events.slice(-2)).toEqual([['limit', 'bytes'], ['end']]);
    expect(JSON.stringify(events).length).toBeLessThan(bytes);
  });
});
