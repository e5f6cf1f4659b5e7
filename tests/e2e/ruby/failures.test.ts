import { expect, test } from 'vitest';
import { needs, RUBY } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';

needs(...RUBY);

const BODY = `puts "printed #{7 * 143}"\nwanted, got = %w[left lift].map { |word| ("same line\\n" * 200) + word }`;
const inClass = (library: string, base: string) =>
  `require '${library}'\nclass Long < ${base}\ndef test_text\n${BODY}\nassert_equal wanted, got\nend\nend\n`;

test.each([
  ['ruby', 'Long#test_text', inClass('minitest/autorun', 'Minitest::Test')],
  ['ruby', 'Long#test_text', inClass('test/unit', 'Test::Unit::TestCase')],
  [
    'rspec',
    'Long text',
    `RSpec.describe 'Long' do\nit 'text' do\n${BODY}\nexpect(got).to eq(wanted)\nend\nend\n`,
  ],
])(
  "%s, runner %#: a failure has the test's name and prints, and where the sides differ",
  async (tool, name, source) => {
    needs(tool);
    const { call } = await startServer();
    const { text } = await call('launch', {
      command: `${tool} long.rb`,
      cwd: project({ 'long.rb': source }),
    });
    expect(text).toContain(name);
    expect(text).toMatch(/expected.*left"[^]*actual.*lift"/);
    expect(text).toContain('printed 1001');
  },
);

test("a cause's frame has its locals", async () => {
  const source = `def load(key) = raise(KeyError, 'missing')\nbegin\n  load('a')\nrescue KeyError\n  raise 'wrapped'\nend\n`;
  const { call } = await startServer();
  const { data } = await call('launch', { command: 'ruby main.rb', cwd: project({ 'main.rb': source }) });
  expect(data.stop?.exception?.causes).toMatchObject([
    { type: 'KeyError', line: 1, locals: [{ name: 'key', value: '"a"' }] },
  ]);
});

test('an expectation that RSpec aggregates stops, and is explained, at its line', async () => {
  needs('rspec');
  const body = 'n = 1\nexpect(n).to eq(2)\nexpect(n).to eq(3)';
  const source = `RSpec.describe 'All' do\nit 'counts', :aggregate_failures do\n${body}\nend\nend\n`;
  const run = { command: 'rspec all.rb', cwd: project({ 'all.rb': source }) };
  const { call } = await startServer();
  const { data, text } = await call('launch', run);
  expect(data.stop, text).toMatchObject({ line: 4, exception: { expected: '2', actual: '1' } });
  expect((await call('control')).data.stop?.line).toBe(5);
  expect((await call('control')).data.state).toBe('exited');
  expect((await call('explain', run)).text).toContain('All counts failed at all.rb:4');
});

test('an unmet mock expectation stops once, at the line that set it if RSpec names one', async () => {
  needs('rspec');
  const source = `RSpec.describe 'Shop' do
it 'mails' do
expect(double('mailer')).to receive(:deliver)
end
it('counts') { expect_any_instance_of(Set).to receive(:size) }
end
`;
  const { call } = await startServer();
  const first = await call('launch', { command: 'rspec -r set a.rb', cwd: project({ 'a.rb': source }) });
  expect(first.data.stop, first.text).toMatchObject({ line: 3 });
  expect(first.text).toMatch(/test: Shop mails[^]*received: 0 times/);
  expect((await call('control')).text).toMatch(/test: Shop counts[^]*Exactly one instance/);
  expect((await call('control')).data.exit).toMatchObject({ code: 1 });
});
