import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/environment.js';
import { GO, needs } from '../../support/needs.js';
import { localsOf, startServer } from '../../support/server.js';
import { evaluate, marked } from './support.js';

needs(...GO);

const cwd = path.join(ROOT, 'tests/fixtures/go/reports');

test("a failure has the test's name, its held logs, all that matters of its message, and readable values", async () => {
  const server = await startServer();
  const failed = await server.call('launch', { command: 'go test -run "Table|Panics"', cwd });
  const { line } = marked('reports', 'reports_test.go', 'long');
  expect(failed.data.stop).toMatchObject({ line, test: 'TestTable/long_message' });
  for (const clue of ['the answer is 42', 'set up 42', 'printed 1001', 'logged 2002'])
    expect(failed.text).toContain(clue);
  expect(failed.text).not.toMatch(/of no interest|locals: t=/);
  expect(localsOf(failed)).toMatchObject({
    add: 'func reports.adder.func1 {base: 40}',
    text: 'strings.Builder([]byte("built"))',
    count: 'atomic.Int64(3)',
    huge: `&big.Int(${-1n << 70n})`,
    link: '&url.URL{Scheme: "https", Host: "shop.example", Path: "/cart", RawQuery: "id=7", …}',
    latin: String.raw`"a word that is long enough: caf\xe9"`,
    other: String.raw`"a word that is long enough: caf\xe8"`,
  });
  expect((await evaluate(server, ['add'], { depth: 2 }))[0]?.children).toMatchObject([
    { name: 'base', value: '40' },
  ]);

  const panicked = await server.call('control');
  expect(panicked.data.stop).toMatchObject({ test: 'TestPanics', exception: { type: 'panic' } });
  expect(panicked.text).toContain('about to index');
});

test('a test that never ends shows the locals of its loop', async () => {
  const server = await startServer();
  const breakpoints = [{ file: 'reports_test.go', text: 'for turn', hit: '1' }];
  await server.call('launch', { command: 'go test -run Spins', cwd, breakpoints });
  await server.call('breakpoints', { remove: [1] });
  const busy = await server.call('control', { timeout_ms: 300 });
  expect(busy.data.state).toBe('running');
  expect(localsOf(busy)).toMatchObject({ limit: '11' });
});

test('a data race names both of its lines', async () => {
  needs('gcc');
  const server = await startServer();
  const { data, text } = await server.call('launch', {
    command: 'go test -race ./race',
    cwd,
    timeout_ms: 200_000,
  });
  expect(data.stop?.test).toBe('TestCounts');
  expect(text).toContain('DATA RACE');
  for (const marker of ['own', 'other'])
    expect(text).toContain(`race_test.go:${marked('reports', 'race/race_test.go', marker).line}`);
}, 240_000);
