import { expect, test } from 'vitest';
import type { Explanation } from '../../../src/protocol/history.js';
import { needs, RUBY } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';
import { RUBIES } from './support.js';

needs(...RUBY);

test.each([
  ['ruby test/cart_test.rb', 'CartTest#test_gold'],
  ['ruby test/unit_test.rb', 'CartTest#test_gold'],
  ['rspec', 'Cart has a gold discount'],
])('%s: the first suspect is the faulty method, and origin leads to it', async (command, name) => {
  if (command === 'rspec') needs('rspec');
  const { call } = await startServer();
  const { data, text } = await call<Explanation>('explain', { command, cwd: project('ruby/shop') });
  expect(data.tests).toEqual({ passed: 3, failed: 1 });
  expect(text).toContain(`${name} failed at`);
  expect(data.suspects?.[0]).toMatchObject({ function: 'Cart#discount', line: 27 });
  expect(text).toContain('Cart#discount(amount=100, tier=:gold) -> 2');
  expect(text).not.toMatch(/inspect ran|inspect raised|note:/);
  const origin = await call('history', { origin: 'due' });
  expect(origin.text).toMatch(/set off=2.*\n.*Cart#discount lib\/cart.rb:27 returned 2/);
});

const SCRIPT = `def each_twice
  yield 1
  yield 2
end
def risky(n)
  raise 'odd' if n.odd?
ensure
  puts 'ensure'
end
def safe(n)
  risky(n)
rescue RuntimeError
  nil
end
def run(counts, key)
  sum = 0
  each_twice do |n|
    sum += n
  end
  doubled = [1, 2, 3].map do |n|
    n * 2
  end
  counts[key] += sum
  safe(1)
  doubled.sort_by! { |n| -n }
end
run({ a: 1 }, :a)
def leave
  throw :out
end
catch(:out) { leave }
risky(3)
`;

test.each(RUBIES)(
  '$title: blocks are loops of their method, and exceptions are told from nil',
  async ({ ruby }) => {
    needs(ruby);
    const { call } = await startServer();
    const cwd = project({ 'main.rb': SCRIPT });
    const { text } = await call('explain', { command: `${ruby} main.rb`, cwd });
    expect(text).toContain('failed at main.rb:6: RuntimeError: odd');
    const calls = (await call('history', { start: 0 })).text;
    expect(calls).toContain('safe(n=1) -> nil');
    expect(calls).toContain('leave() main.rb');
    expect(calls).toContain('risky(n=1) threw RuntimeError: odd');
    expect((await call('history', { call: 2 })).text).toMatch(
      /set counts\[key\]=4[^]*set doubled=\[6, 4, 2\]/,
    );
    expect((await call('history', { line: 'main.rb:18' })).text).toMatch(/sum=1\b[^]*sum=3\b/);
    expect((await call('history', { line: 'main.rb:21' })).text).toContain('doubled=[2, 4, 6]');
  },
);

test("Minitest's parallel tests run one at a time", async () => {
  const tests = `def test_a\nassert_equal 1, Minitest.parallel_executor.size\nend\ndef test_b = flunk`;
  const source = `require 'minitest/autorun'\nclass Side < Minitest::Test\nparallelize_me!\n${tests}\nend\n`;
  const { call } = await startServer();
  const { data, text } = await call<Explanation>('explain', {
    command: 'ruby side_test.rb',
    cwd: project({ 'side_test.rb': source }),
  });
  expect(data.tests, text).toEqual({ passed: 1, failed: 1 });
});

test('an old text is not shown for an object changed through an alias, or for an entry that is missing', async () => {
  const source = `def main(prices, cart)
  items = cart[:items]
  items << 3
  copy = cart
  %i[a b].each do |key|
    prices[key] + 1
  end
end
main({ a: 1 }, { items: [] })
`;
  const { call } = await startServer();
  const { text } = await call('explain', { command: 'ruby app.rb', cwd: project({ 'app.rb': source }) });
  expect(text).toContain('failed at app.rb:6');
  expect(text).not.toContain('prices[key]=1');
  expect((await call('history', { line: 'app.rb:4' })).text).toContain('read cart={items: [3]}');
});

test('a block that ran in a fork is not said not to have run', async () => {
  const source = `pid = fork do\n  puts 'child'\nend\nProcess.wait(pid)\nraise 'the end'\n`;
  const { call } = await startServer();
  const { text } = await call('explain', { command: 'ruby app.rb', cwd: project({ 'app.rb': source }) });
  expect(text).toContain("puts 'child'   « in a call of its own");
  expect((await call('history', { call: 1 })).text).not.toContain('not run');
});

test("a failure in a block lists the test's lines once, with the failing turn", async () => {
  const source = `require 'minitest/autorun'
class HalfTest < Minitest::Test
  def test_halves
    [2, 3, 4].each do |n|
      assert_equal n, n / 2 * 2
    end
  end
end
`;
  const { call } = await startServer({ cwd: project({ 'half_test.rb': source }) });
  const [failure] = (await call('explain', { command: 'ruby half_test.rb' })).text.split('suspects');
  expect(failure!.match(/each do.*/g)).toEqual([expect.stringContaining('n=3')]);
  expect(failure).not.toContain('n=2');
});
