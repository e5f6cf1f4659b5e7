// A count or a "never" must rest on what the agent saw.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Records } from '../../../src/protocol/results.js';
import { needs, RUBY } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { RUBIES } from './support.js';

needs(...RUBY);

describe.each(RUBIES)('$title', ({ ruby }) => {
  needs(ruby);
  const printed = (cwd: string, ...args: string[]) => execFileSync(ruby, args, { cwd, encoding: 'utf8' });

  test("stops at a deadlock, and ends with Ruby's own error", async () => {
    const { call } = await startServer();
    const cwd = project({ 'm.rb': 'jobs = Queue.new\njobs.pop\n' });
    const stop = await call('launch', { command: `${ruby} m.rb`, cwd });
    expect(stop.data.stop, stop.text).toMatchObject({ line: 2, exception: { type: 'fatal' } });
    const end = await call('control');
    expect(end.data.exit).toEqual({ code: 1 });
    expect((await call('output', { since: 0 })).text).toContain('No live threads left. Deadlock?');
  });

  test('stops in a file that is read by eval, and counts inside an evaluation', async () => {
    const { call } = await startServer();
    const cwd = project({
      'config.ru': 'port = 80\ndouble(port + $offset * STEP)\n',
      'm.rb':
        "def double(n)\n  n * 2\nend\n$offset = 0\nSTEP = 2\ninstance_eval(File.read('config.ru'), 'config.ru')\n",
    });
    const breakpoints = ['config.ru:2', 'm.rb:2', { function: 'double', trace: true }];
    const stop = await call('launch', { command: `${ruby} m.rb`, cwd, breakpoints });
    expect(localsOf(stop).port, stop.text).toBe('80');
    expect(stop.data.globals).toMatchObject([
      { name: '$offset', value: '0' },
      { name: 'STEP', value: '2' },
    ]);
    const { text } = await call('evaluate', { expressions: ['double(4)'] });
    expect(text).toMatch(/passed breakpoint 2[^]*= 8/);
    const { data } = await call<{ records: Records[] }>('inspect', { what: 'records' });
    expect(data.records[0]!.rows).toMatchObject([{ values: { n: '4' }, returned: '8' }]);
    expect(localsOf(await call('control')).n).toBe('80');
  });

  test('says what it could not see, in place of "never reached"', async () => {
    const { call } = await startServer();
    const cwd = project({
      'closes.rb': '(3..64).each { |fd| IO.for_fd(fd).close rescue nil }\nsleep 0.3\nputs 1\n',
      'ractor.rb': 'Ractor.new { 1 }.take\nif ARGV[0]\n  puts 1\nend\n',
    });
    for (const [file, cause] of [
      ['closes.rb', /cut off|lost/],
      ['ractor.rb', /Ractor is not debugged/],
    ] as const) {
      const { data, text } = await call('launch', {
        command: `${ruby} ${file}`,
        cwd,
        breakpoints: [`${file}:3`],
      });
      expect(data.exit, text).toEqual({ code: 0 });
      expect.soft(text).toMatch(cause);
      expect.soft(text).not.toContain('never reached');
    }
  });

  test("hits in a real package agree with Ruby's coverage", async () => {
    const cwd = project({
      'main.rb': `require 'optparse'
5.times do |n|
  parser = OptionParser.new { |o| o.on('-v', '--[no-]verbose'); o.on('-n', '--count N', Integer); o.on('--tags A,B', Array) }
  parser.parse(['-v', "--count=#{n}", '--tags', 'a,b', 'rest'] * n)
  parser.help
end
`,
      'count.rb': `require 'coverage'
Coverage.start
load 'main.rb'
file, counts = Coverage.result.find { |name, _| name.end_with?('/optparse.rb') }
source = File.readlines(file)
# Plain assignments, which are one statement each.
lines = counts.each_index.select { |at| counts[at].to_i > 1 && source[at].match?(/\\A\\s*\\w+ = [\\w.@]+$/) }
puts file, lines.first(15).map { |at| "#{at + 1} #{counts[at]}" }
`,
    });
    const [file, ...counted] = printed(cwd, 'count.rb').trim().split('\n');
    expect(counted.length).toBeGreaterThan(5);
    const breakpoints = counted.map((each) => ({ file, line: parseInt(each), record: ['1'] }));
    const { call } = await startServer();
    const { data } = await call('launch', { command: `${ruby} main.rb`, cwd, breakpoints });
    expect(data.records!.map(({ line, hits }) => `${line} ${hits}`)).toEqual(counted);
  });
});

test('names the version of an rdbg or a Minitest that a hook does not fit', async () => {
  const cwd = project({
    'gems/minitest-9.0.0/lib/minitest/test.rb': 'class Renamed; end\n',
    'm.rb': "require_relative 'gems/minitest-9.0.0/lib/minitest/test'\n",
  });
  const script =
    'spec = Gem::Specification.find_by_name("debug"); puts spec.full_gem_path, spec.extension_dir';
  const [gem, extension] = execFileSync('ruby', ['-e', script], { encoding: 'utf8' }).split('\n');
  const copy = path.join(cwd, 'gems/debug-1.99.0');
  cpSync(gem!, copy, { recursive: true, dereference: true });
  cpSync(extension!, path.join(copy, 'lib'), { recursive: true });
  const session = path.join(copy, 'lib/debug/session.rb');
  writeFileSync(session, readFileSync(session, 'utf8').replaceAll('waiting_thread_clients', 'renamed'));

  const { call } = await startServer({ env: { GEM_HOME: cwd } });
  const { text } = await call('launch', { command: 'ruby m.rb', cwd });
  expect(text).toMatch(/could not hook into rdbg 1\.99\.0.*waiting_thread_clients/);
  expect(text).toContain('could not hook into Minitest 9.0.0');
});
