import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { built, CPP_LOCALS, DEBUGGERS, evaluate, fault, marked, valuesOf } from './support.js';

needs('gcc', 'g++', 'rustc', 'gdb 14', 'lldb-dap');

const VARIABLE_LENGTHS = `struct packet { int size; int data[]; };
int sum(int n, int (*rows)[n], struct packet *packet) {
  int counts[n], fixed[sizeof n] = {0};
  int grid[n][n];
  for (int i = 0; i < n * n; i++) counts[i / n] = grid[i / n][i % n] = i;
  return counts[0];
}
int main(void) {
  int cells[4] = {1, 2, 3, 4};
  return sum(2, (void *)cells, (void *)cells);
}
`;

describe.each(DEBUGGERS)('%s', (name) => {
  test('an array is shown with its true length, or with none', async () => {
    const cwd = project({ 'a.c': VARIABLE_LENGTHS });
    const server = await startServer();
    const command = 'gcc -g a.c && ./a.out';
    const adapter_options = { debugger: name };
    const locals = localsOf(
      await server.call('launch', { command, cwd, adapter_options, breakpoints: ['a.c:6'] }),
    );
    const unknown = expect.stringContaining('array of unknown length');
    const refused = expect.stringContaining('LLDB cannot read the length');
    expect(locals).toMatchObject({ fixed: '[0, 0, 0, 0]', packet: unknown });
    expect(await valuesOf(server, 'counts[1]', '*(int (*)[2])counts')).toEqual(['3', '[1, 3]']);
    expect([locals.counts, locals.rows, ...(await valuesOf(server, 'grid[1][0]', 'sizeof counts'))]).toEqual(
      name === 'gdb'
        ? ['[1, 3]', expect.stringContaining('-> [1, 2]'), '2', '8']
        : [unknown, unknown, refused, refused],
    );
  });

  test('C++ containers read as values, and left-over memory as unreadable', async () => {
    const { server, launch } = await built('values.cpp', name);
    const at = (marker: string) => marked('values.cpp', marker);
    const ready = await launch('', {
      breakpoints: [at('ready'), { function: 'Cart::total' }, at('scrambled')],
    });
    expect(localsOf(ready)).toEqual({
      ...CPP_LOCALS,
      huge: expect.stringMatching(/^\[7, 7, .*…\] \(5000000 items\)$/),
      cart: '{items=[{sku="B7", price=4.5, kind=toy}]}',
    });
    expect(
      await valuesOf(
        server,
        'numbers[1] = 9',
        'numbers.size() + numbers[1]',
        'ages["bob"]',
        'name == "café"',
      ),
    ).toEqual(['9', '12', '42', 'true']);
    expect(await valuesOf(server, 'cart.total()', 'numbers[3]')).toEqual([
      '4.5',
      expect.stringContaining('out of range: the length is 3'),
    ]);
    const [page] = await evaluate(server, ['huge'], { depth: 1, start: 4_999_998 });
    expect(page).toMatchObject({ total: 5_000_000, children: [{ name: '[4999998]' }, { value: '7' }] });

    // The step passes through operator[], a string's constructor and the map's lookup first.
    expect((await server.call('control', { action: 'step_in' })).data.stop).toMatchObject({
      function: 'twice',
    });
    expect((await server.call('control', { action: 'step_out' })).data.stop?.returned).toBe('68');
    expect((await server.call('control')).data.stop?.function).toBe('shop::Cart::total');
    expect(await valuesOf(server, 'items.size()')).toEqual(['1']);

    const scrambled = localsOf(await server.call('control'));
    for (const variable of ['text', 'table', 'chain', 'queue', 'hashed', 'numbers']) {
      expect(scrambled[variable], variable).toContain('unreadable');
    }
  });

  test("Rust's collections and enums read as values, and a line stops once", async () => {
    const { server, launch } = await built('values.rs', name);
    const ready = await launch('', {
      breakpoints: [marked('values.rs', 'ready'), { function: 'Cart::total' }],
    });
    expect(localsOf(ready)).toMatchObject({
      name: '"café"',
      word: '"hi"',
      numbers: '[3, 1, 2]',
      slice: '[1, 2]',
      huge: expect.stringContaining('(5000000 items)'),
      ages: '{"ann": 31}',
      sorted: expect.stringMatching(/^\{0: 'x', 1: 'x', .*\(30 items\)$/),
      unique: '{5}',
      queue: '[9, 8]',
      some: 'Some(4)',
      none: 'None',
      empty: 'Some("")',
      absent: 'None',
      late: '(Some((0, "x")), Some((2, true)), Err(3))',
      good: 'Ok(1)',
      bad: 'Err("no")',
      shapes: '[Dot, Circle(0.1), Rect { w: 2, h: 3 }]',
      gaps: '[Some(1), None, Some(3)]',
    });
    expect(
      await valuesOf(server, 'LIMIT', 'count < LIMIT', 'some == Some(4)', 'shapes[0] != Shape::Dot'),
    ).toEqual([String(2 ** 40), 'true', 'true', 'false']);
    expect(await valuesOf(server, 'raw', '*raw', 'link')).toEqual([
      expect.stringMatching(/^0x\w+ -> 4$/),
      '4',
      expect.stringMatching(/^Link \{ next: 0x\w+ -> 4, owner: 5 \}$/),
    ]);
    expect(await valuesOf(server, 'shared', 'boxed', 'cart', 'count + 1')).toEqual([
      '(1, true)',
      'Some(6)',
      'Cart { owner: "bob", prices: [4, 5] }',
      '3',
    ]);
    expect(
      await valuesOf(
        server,
        'numbers[0] = 9',
        'sorted[25]',
        'ages["ann"]',
        'word == "hi" && numbers.len() > 2',
      ),
    ).toEqual(['9', "'x'", '31', 'true']);

    expect((await server.call('control')).data.stop?.function).toBe('values::Cart::total');
    const panic = await server.call('control');
    expect(panic.data.stop).toMatchObject({
      line: marked('values.rs', 'unwrap').line,
      exception: { type: 'panic', message: 'called `Option::unwrap()` on a `None` value' },
    });
    expect(panic.data.output).toContain('first 9');
    expect((await server.call('control')).data.exit).toEqual({ code: 101 });
  });

  test('C: unflushed output, globals, memory, disassembly, and calls that hang or crash', async () => {
    const { server, launch } = await built('faults.c', name);
    const stop = await launch('overrun', { breakpoints: [fault('rename')] });
    expect(stop.data.output).toBe('no newline yet');
    expect(localsOf(stop)).toEqual({ account: '{name="ann", balance=100}' });
    expect((await server.call('inspect', { what: 'globals' })).text).toMatch(/counter ?= ?7/);
    expect(await valuesOf(server, 'counter + TWICE')).toEqual(['11']);
    const memory = await server.call('inspect', { what: 'memory', address: 'account', count: 12 });
    expect(memory.text).toContain('61 6e 6e 00 00 00 00 00 64 00 00 00');
    expect((await server.call('inspect', { what: 'disassembly' })).text).toMatch(
      /> 0x.*faults\.c[^]*rename_account/,
    );
    expect((await server.attempt('inspect', { what: 'memory', address: '0x10' })).text).toContain(
      'cannot be read',
    );

    expect((await evaluate(server, ['forever()'], { timeout_ms: 1000 }))[0]?.error).toContain(
      'did not finish',
    );
    expect(await valuesOf(server, 'measure(NULL)', 'measure("four")')).toEqual([
      expect.stringContaining('crashed'),
      '4',
    ]);
    const end = await server.call('control');
    expect(end.data).toMatchObject({ exit: { code: 0 }, output: 'balance 97\n' });
  });
});
