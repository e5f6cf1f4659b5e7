import { describe, expect, test } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { needs, RUBY } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { RUBIES } from './support.js';

needs(...RUBY);

const CART = `class Cart
  def initialize(items)
    @items = items
  end

  def total(discount = 1)
    sum = 0
    @items.each do |item|
      sum += item[:price]
    end
    sum - discount
  end
end
big = (1..100_000).to_a
cart = Cart.new([{ price: 2 }, { price: 3 }])
puts 'before'
puts cart.total
sleep
`;

describe.each(RUBIES)('$title', ({ ruby }) => {
  needs(ruby);
  test('stops in a method, steps through its block, evaluates, and pauses a sleep', async () => {
    const { call } = await startServer();
    const cwd = project({ 'cart.rb': CART });
    const breakpoints = [{ function: 'Cart#total' }];
    const stop = await call('launch', { command: `${ruby} cart.rb`, cwd, breakpoints });
    expect(stop.data.stop).toMatchObject({ function: 'Cart#total', line: 7 });
    expect(localsOf(stop)).toMatchObject({ discount: '1', '@items': '[{price: 2}, {price: 3}]' });
    expect(stop.data.output).toBe('before\n');

    const lines = [];
    for (let step = 0; step < 4; step++)
      lines.push((await call('control', { action: 'next' })).data.stop?.line);
    expect(lines).toEqual([8, 9, 9, 11]);

    const evaluate = async (args: Record<string, unknown>) =>
      (await call<{ results: Evaluation[] }>('evaluate', args)).data.results;
    const [endless] = await evaluate({ expressions: ['loop {}'], timeout_ms: 500 });
    expect(endless!.error).toMatch(/interrupted/);
    expect(await evaluate({ expressions: ['sum = 50', 'nope', 'Thread.new { 1 }.value'] })).toMatchObject([
      { value: '50' },
      { error: expect.stringMatching(/^NameError/) },
      { value: '1' },
    ]);
    const [page] = await evaluate({ expressions: ['big'], frame: 1, depth: 1, start: 500, count: 2 });
    expect(page).toMatchObject({ total: 100_000, children: [{ value: '501' }, { value: '502' }] });

    const out = await call('control', { action: 'step_out' });
    expect(out.data.stop).toMatchObject({ line: 17, returned: '49' });
    await call('control', { run_to: 'cart.rb:18' });
    const running = await call('control', { timeout_ms: 500 });
    expect(running.data.state).toBe('running');
    expect(running.text).toContain('cart.rb:18');
    expect((await call('control', { action: 'pause' })).data.stop).toMatchObject({
      reason: 'pause',
      line: 18,
    });
  });

  test('stops in threads, in a fork and in a spawned Ruby', async () => {
    const { call } = await startServer();
    const cwd = project({
      'work.rb': 'def work(who)\n  puts who\nend\n',
      'main.rb': `require_relative 'work'
%w[a b c].map { |name| Thread.new { work(name) } }.each(&:join)
Process.wait(fork { work('fork') })
system(RbConfig.ruby, '-r./work', '-e', 'work("spawn")')
work('parent')
`,
    });
    const seen = [];
    let reply = await call('launch', { command: `${ruby} main.rb`, cwd, breakpoints: ['work.rb:2'] });
    for (; reply.data.state === 'paused'; reply = await call('control')) seen.push(localsOf(reply).who);
    expect(seen.sort()).toEqual(['"a"', '"b"', '"c"', '"fork"', '"parent"', '"spawn"']);
    expect(reply.data.exit).toEqual({ code: 0 });
  });

  test('stops only for the exception that nothing rescues, and names a syntax error', async () => {
    const { call, attempt } = await startServer();
    const cwd = project({
      'main.rb': `def parse(text)
  Integer(text)
rescue ArgumentError
  raise KeyError, 'unreadable'
end
(parse('x') rescue nil)
exit 4 if ARGV[0]
parse('y')
`,
      'broken.rb': 'puts 1\ndef f(\n',
    });
    const stop = await call('launch', { command: `${ruby} main.rb`, cwd });
    expect(stop.data.stop).toMatchObject({
      line: 4,
      exception: { type: 'KeyError', message: 'unreadable', causes: [{ type: 'ArgumentError', line: 2 }] },
    });
    expect(localsOf(stop).text).toBe('"y"');
    expect((await call('control')).data.exit).toEqual({ code: 1 });

    const breakpoints = [{ function: 'parse', trace: true }];
    const traced = await call('launch', { command: `${ruby} main.rb quit`, cwd, breakpoints });
    expect(traced.data.exit).toEqual({ code: 4 });
    expect(traced.data.records![0]!.rows).toMatchObject([
      { values: { text: '"x"' }, threw: 'KeyError: unreadable' },
    ]);

    const broken = await attempt('launch', { command: `${ruby} broken.rb`, cwd });
    expect(broken.text).toContain('failed: The program does not compile');
    expect(broken.text).toMatch(/broken\.rb:2: syntax error/);
  });
});
