import { expect, test } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { JAVA, needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { evaluateAll, marked } from './support.js';

needs(...JAVA);

async function stopInValues() {
  const cwd = project('java/tour');
  const server = await startServer();
  const breakpoints = [marked(cwd, 'Values.java', 'stop')];
  return { server, stop: await server.call('launch', { command: 'java Values.java', cwd, breakpoints }) };
}

const containing = (text: string) => expect.stringContaining(text);

test('a source file shows its locals, readably and without running its code', async () => {
  const { server, stop } = await stopInValues();
  expect(localsOf(stop)).toMatchObject({
    count: '3',
    boxed: '1000',
    letter: "'q'",
    text: '"héllo \\"世\\"\\n"',
    huge: expect.stringMatching(/^"(ab)+"… \(2000000 chars\)$/),
    nothing: 'null',
    numbers: 'int[3] {1, 2, 3}',
    many: expect.stringMatching(/^int\[1000000] \{(0, )+…}$/),
    colour: 'GREEN',
    item: 'Item[sku="B7", qty=2]',
    items: 'ArrayList(2) [Item[sku="B7", qty=2], Item[sku="C1", qty=5]]',
    fixed: 'List(2) ["a", "b"]',
    stock: 'HashMap(1) {"a"=1}',
    sorted: 'TreeMap(2) {1="one", 2="two"}',
    shared: 'ConcurrentHashMap(1) {"a"=1}',
    tags: 'LinkedHashSet(2) ["x", "y"]',
    queue: 'ArrayDeque(3) [1, 2, 3]',
    maybe: 'Optional["here"]',
    price: 'BigDecimal(4.50)',
    builder: 'StringBuilder "abc"',
    account: containing('Account{owner="Ann", balance=10, next=Account{'),
  });

  const open = async (expression: string, args: object) =>
    (await server.call<{ results: Evaluation[] }>('evaluate', { expressions: [expression], ...args })).data
      .results[0];
  expect(await open('many', { depth: 1, start: 999_998, count: 5 })).toMatchObject({
    children: [{ name: '[999998]' }, { name: '[999999]' }],
    total: 1_000_000,
  });
  expect(await open('sorted', { depth: 1, start: 1 })).toMatchObject({
    children: [{ name: '2', value: '"two"' }],
  });
  expect((await open('items', { depth: 2 }))?.children?.[1]?.children).toMatchObject([
    { value: '"C1"' },
    { value: '5' },
  ]);
  expect(await open('huge', { start: 1_999_997 })).toMatchObject({ value: '"bab"', total: 2_000_000 });
  expect((await server.call('inspect', { what: 'globals' })).text).toContain('LIMIT');

  const end = await server.call('control');
  expect(end.data).toMatchObject({ exit: { code: 0 }, output: 'described 0\n3 1000 1 10 2\n' });
});

test('evaluate takes Java: operators, calls, lambdas, assignments, and says what is wrong', async () => {
  const { server } = await stopInValues();
  const expected = {
    'count * 2 + 7 / 2 - 7 % 4': '6',
    'Integer.MAX_VALUE + 1': '-2147483648',
    '(1L << 40) + (-8 >>> 28)': '1099511627791',
    '1 / 4.0 + 1f': '1.25',
    '(char) (letter + 1)': "'r'",
    '(byte) 200': '-56',
    'boxed == 1000 && word == "yes" && nothing == null': 'true',
    'nothing != null && nothing.hashCode() > 0': 'false',
    'count > 2 ? "n=" + count + letter + nothing + account : ""': '"n=3qnullaccount of Ann"',
    'items.get(1).sku().toLowerCase()': '"c1"',
    'stock.getOrDefault("b", 4) + LIMIT': '11',
    'pick(count) + pick(1L) + pick(boxed) + pick(letter)': '"intlongobjectint"',
    'String.format("%s-%03d", word, count)': '"yes-003"',
    'max(count, 9) + java.util.List.of(1, 2, 3).size()': '12',
    'colour == Colour.GREEN': 'true',
    'new Item("Z", count)': 'Item[sku="Z", qty=3]',
    'new int[][] {{1}, {2, count}}': 'int[2][] {int[1] {1}, int[2] {2, 3}}',
    '(new String[2][3])[1].length': '3',
    'numbers[numbers.length - 1]': '3',
    '((Object) item) instanceof Item it && it.qty() == 2': 'true',
    'account.next.owner': '"Ann"',
    'Item.class.getSimpleName()': '"Item"',
    'LocalDate.of(2020, 1, 2)': 'LocalDate(2020-01-02)',
    'items.stream().filter(i -> i.qty() > count).map(Item::sku).toList()': 'List(1) ["C1"]',
    'int sum = 0; for (Item each : items) sum += each.qty; sum': '7',
    cont: containing('!cannot find symbol: cont (in scope: args, count'),
    'count +': containing('!syntax error'),
    'nothing.toString()': '!NullPointerException: nothing is null',
    'items.get(9)': containing('!IndexOutOfBoundsException: Index 9'),
    'account.deposit("x")': '!Account has no method deposit(String). It takes (int)',
    'account.ownr': '!Account has no field ownr. It has: owner, balance, next',
    'count = "x"': '!incompatible types: String cannot be converted to int',
    '1 / (count - 3)': '!ArithmeticException: / by zero',
  };
  for (const entries of [0, 12, 24].map((from) => Object.entries(expected).slice(from, from + 12))) {
    const batch = Object.fromEntries(entries);
    expect.soft(await evaluateAll(server, Object.keys(batch))).toEqual(batch);
  }

  for (const endless of ['forever()', 'while (true) {}']) {
    expect((await evaluateAll(server, [endless], { timeout_ms: 500 }))[endless]).toContain('was aborted');
  }
  await evaluateAll(server, [
    'count++',
    'boxed += 1',
    'numbers[0] = 9',
    'account.deposit(5)',
    'items.removeIf(i -> true)',
  ]);
  expect((await server.call('control')).data.output).toContain('4 1001 9 15 0');
});
