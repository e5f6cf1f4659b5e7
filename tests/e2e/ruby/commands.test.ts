import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { needs, RUBY } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';

needs(...RUBY);

const SPEC = `RSpec.describe 'cart' do
  let(:price) { 2 }
  it('expects a raise') { expect { raise 'wanted' }.to raise_error('wanted') }
  it('is pending') { pending; expect(1).to eq(2) }
  it 'adds' do
    sum = price + 2
    expect(sum).to eq(5)
  end
end
`;

const MINITEST = `require 'minitest/autorun'
class CartTest < Minitest::Test
  def test_raises = assert_raises(ZeroDivisionError) { 1 / 0 }
  def test_skips = skip
  def test_adds
    sum = 4
    assert_equal 5, sum
  end
end
`;

test('a failing example stops in its own frame, under a Gemfile that does not list debug', async () => {
  needs('bundle', 'rspec');
  const { call } = await startServer();
  const cwd = project({ 'spec/cart_spec.rb': SPEC, Gemfile: "gem 'rspec'\n" });
  execFileSync('bundle', ['install', '--local'], { cwd, stdio: 'pipe' });
  for (const command of ['rspec', 'bundle exec rspec']) {
    const stop = await call('launch', { command, cwd });
    expect(stop.data.stop).toMatchObject({ reason: 'exception', file: `${cwd}/spec/cart_spec.rb`, line: 7 });
    expect(stop.data.stop!.exception!.message).toContain('expected: 5');
    expect(localsOf(stop)).toEqual({ sum: '4', price: '2' });
    const end = await call('control');
    expect(end.data.exit).toEqual({ code: 1 });
    expect(end.data.output).toContain('3 examples, 1 failure, 1 pending');
  }
});

test('a failing minitest assertion stops in the test, also in the Ruby that rake starts', async () => {
  needs('rake');
  // vitest sets TEST, which rake takes for the file to run.
  const { call } = await startServer({ env: { TEST: undefined } });
  const Rakefile = `require 'rake/testtask'
Rake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }
task(:boom) { step = 2; raise 'boom' }
`;
  const cwd = project({ 'test/cart_test.rb': MINITEST, Rakefile });
  for (const command of ['ruby test/cart_test.rb', 'rake test']) {
    const stop = await call('launch', { command, cwd });
    expect(stop.data.stop).toMatchObject({ function: 'CartTest#test_adds', line: 7 });
    expect(localsOf(stop)).toEqual({ sum: '4' });
    expect((await call('control')).data.exit).toEqual({ code: 1 });
  }
  const task = await call('launch', { command: 'rake boom', cwd });
  expect(task.data.stop).toMatchObject({ line: 3, exception: { message: 'boom' } });
  expect(localsOf(task).step).toBe('2');
});

test('runs a script by its #! line, honours binding.break, and names what is missing', async () => {
  const { call, attempt } = await startServer();
  const cwd = project({ tool: "#!/usr/bin/env ruby\nrequire 'debug'\nn = 1\nbinding.break\nputs n\n" });
  expect(localsOf(await call('launch', { command: './tool', cwd }))).toEqual({ n: '1' });
  expect((await call('control')).data).toMatchObject({ exit: { code: 0 }, output: '1\n' });
  expect((await attempt('launch', { command: 'ruby nope.rb', cwd })).text).toContain('no file nope.rb');
  expect((await attempt('launch', { command: 'ruby9.9 tool', cwd })).text).toMatch(/install ruby/);
});

test('finds a file with an accent in its name without a locale, and adds no warnings of its own', async () => {
  const { call } = await startServer({ env: { LANG: undefined, LC_ALL: undefined } });
  const cwd = project({ 'café.rb': 'n = 1\nputs n\n' });
  const stop = await call('launch', { command: 'ruby -w café.rb', cwd, breakpoints: ['café.rb:2'] });
  expect(stop.data.stop).toMatchObject({ file: `${cwd}/café.rb`, line: 2 });
  expect(stop.data.output ?? '').toBe('');
});
