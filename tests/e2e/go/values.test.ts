import { expect, test } from 'vitest';
import type { Variable } from '../../../src/protocol/results.js';
import { GO, needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { evaluate, launchCase, marked } from './support.js';

needs(...GO);

const at = (marker: string) => marked('cases', 'values.go', marker);

test('values read as Go, open up and page; memory and machine code are shown', async () => {
  const { server } = await launchCase('values', { breakpoints: [at('values')] });
  expect(localsOf(await server.call('inspect'))).toMatchObject({
    text: '"héllo\\n"',
    long: expect.stringMatching(/^"abab.*"… \(len 10000\)$/),
    numbers: '[]int{1, 2, 3}',
    many: expect.stringMatching(/^\[\]int\{0, 0, .*…\} \(len 100000\)$/),
    none: '[]string(nil)',
    data: '[]byte("raw")',
    ages: 'map[string]int{"al": 1, "bob": 2}',
    points: '[]main.point{{X: 1, Y: 2}, {X: 3, Y: 4}}',
    list: expect.stringContaining('&main.node{Name: "a", At: {X: 1, Y: 2}, Next: &{'),
    wrapped: 'error("load: gone")',
    custom: '&main.failure{Code: 4}',
    typedNil: '(*main.failure)(nil)',
    noError: 'nil',
    boxed: '1.5',
    queue: 'chan int (len 1, cap 4)',
    when: 'time.Time(2020-01-02T03:04:05Z)',
  });

  const [many] = await evaluate(server, ['many'], { start: 70000, count: 2 });
  expect(many).toMatchObject({ total: 100000, children: [{ name: '[70000]', value: '7' }, { value: '0' }] });
  const [long] = await evaluate(server, ['long'], { start: 9001, count: 3 });
  expect(long).toMatchObject({ value: '"bab"', total: 10000 });
  const [list, ages] = await evaluate(server, ['list', 'ages'], { depth: 4 });
  expect(list!.children![2]!.children![2]!.children![1]!.children![1]).toMatchObject({
    name: 'Y',
    value: '2',
  });
  expect(ages!.children).toContainEqual({ name: '"bob"', value: '2', type: 'int' });

  const { globals } = (await server.call<{ globals: Variable[] }>('inspect', { what: 'globals' })).data;
  expect(globals).toContainEqual({ name: 'balance', value: '10', type: 'int' });
  expect((await server.call('inspect', { what: 'memory', address: 'data', count: 3 })).text).toMatch(
    /72 61 77 +raw/,
  );
  expect((await server.attempt('inspect', { what: 'memory', address: '0x8' })).text).toContain(
    'cannot be read',
  );
  expect((await server.call('inspect', { what: 'disassembly' })).text).toMatch(
    /> 0x\w+ +[A-Z]+ .*; values\.go:\d+/,
  );
});

test('evaluate calls and assigns, in any frame, and step_out gives the results', async () => {
  const { server } = await launchCase('calls', { breakpoints: [at('calls'), at('divide')] });
  const results = await evaluate(server, [
    'p.Sum()',
    'divide(n, 0)',
    'divide(8, 2)',
    'strings.ToUpper(name)',
    'boom()',
    'nope',
    'n += 4',
    'name = "bo"',
    'x := 1',
  ]);
  expect(results.map(({ value, error }) => value ?? `! ${error}`)).toEqual([
    '3',
    '(0, error("by zero"))',
    '(4, nil)',
    '"AL"',
    expect.stringMatching(/^! panic: "boom"/),
    expect.stringMatching(/^! could not find symbol value for nope/),
    '10',
    '"bo"',
    expect.stringMatching(/^! .*cannot get new variables/),
  ]);

  // A call above has passed this breakpoint already, which counts.
  expect((await server.call('control')).data.stop).toMatchObject({ function: 'main.divide', hit: 2 });
  expect(await evaluate(server, ['p.Sum()', 'n = 11'], { frame: 1 })).toMatchObject([
    { value: '3' },
    { value: '11' },
  ]);
  expect((await server.call('control', { action: 'step_out' })).data.stop?.returned).toBe('(5, nil)');
  expect((await server.call('control')).data).toMatchObject({ output: 'BO 11 5\n', exit: { code: 0 } });
});

test('a call that never returns is a bounded error, and the program can still be read and closed', async () => {
  const { server } = await launchCase('calls', { breakpoints: [at('calls')] });
  expect((await evaluate(server, ['forever()'], { timeout_ms: 1500 }))[0]!.error).toContain(
    'did not return in time',
  );
  expect(await evaluate(server, ['main.balance'])).toMatchObject([{ value: '10' }]);
  expect((await server.call('close')).data).toMatchObject({ closed: [{ verified: true }] });
});
