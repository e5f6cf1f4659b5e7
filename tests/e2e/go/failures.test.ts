import { expect, test } from 'vitest';
import { GO, needs } from '../../support/needs.js';
import { localsOf, project } from '../../support/server.js';
import { flow, launchCase } from './support.js';

needs(...GO);

test("a runtime error stops in the user's frame, and then ends the program", async () => {
  const { server, reply } = await launchCase('index');
  expect(reply.data.stop).toMatchObject({
    function: 'main.index',
    line: flow('index').line,
    exception: { type: 'panic', message: 'runtime error: index out of range [5] with length 3' },
  });
  expect(localsOf(reply)).toEqual({ items: '[]int{1, 2, 3}', at: '5' });
  expect((await server.call('control')).data.exit).toEqual({ code: 2 });

  await server.call('breakpoints', { exceptions: 'all' });
  const raised = await server.call('control', { action: 'restart' });
  expect(raised.data.stop?.exception?.message).toBe('runtime error: index out of range [5] with length 3');
  await server.call('breakpoints', { exceptions: 'none' });
  expect((await server.call('control')).data.exit).toEqual({ code: 2 });
});

test('a step whose call panics ends in the deferred function, also when it passes a probe', async () => {
  const source = [
    'package main',
    'func fail() {',
    '\tpanic("no")',
    '}',
    'func run() {',
    '\tdefer func() {',
    '\t\trecover()',
    '\t}()',
    '\tfail()',
    '}',
    'func main() { run() }',
  ];
  const cwd = project({ 'go.mod': 'module app\n\ngo 1.22\n', 'main.go': source.join('\n') });
  for (const probes of [[], [{ file: 'main.go', line: 3, log: 'passed' }]]) {
    const { server } = await launchCase('', { breakpoints: ['main.go:9', ...probes] }, cwd);
    const { stop } = (await server.call('control', { action: 'next' })).data;
    expect(stop).toMatchObject({ reason: 'step', function: 'main.run.func1' });
  }
});

test('a recovered panic stops only with exceptions: all, and a panic during a panic names both', async () => {
  const { server, reply } = await launchCase('recovered');
  expect(reply.data.stop?.exception).toEqual({
    type: 'panic',
    message: 'third',
    causes: [{ type: 'panic', message: 'second' }],
  });
  await server.call('breakpoints', { exceptions: 'all' });
  const { stop } = (await server.call('control', { action: 'restart' })).data;
  expect(stop).toMatchObject({ line: flow('fails').line, exception: { message: 'first' } });
});

test("a deadlock stops in the user's frame, with the goroutines grouped by where they wait", async () => {
  const { server, reply } = await launchCase('deadlock');
  expect(reply.data.stop).toMatchObject({
    line: flow('deadlock').line,
    exception: { type: 'fatal error', message: 'all goroutines are asleep - deadlock!' },
  });
  const { threads } = (await server.call('inspect', { what: 'threads' })).data;
  const groups = threads!.map(({ names, stack }) => [
    names.length,
    /\[.*\]/.exec(names[0]!)?.[0],
    stack.find((frame) => !frame.library)?.line,
  ]);
  expect(groups).toEqual([
    [1, '[sync.Mutex.Lock]', flow('deadlock').line],
    [5, '[chan receive]', flow('starve').line],
  ]);
});

test('thousands of goroutines are grouped, and the reply says how many were read', async () => {
  const { server } = await launchCase('crowd');
  const { data, text } = await server.call('inspect', { what: 'threads' });
  expect(data.threads!.map(({ stack }) => stack.find((frame) => !frame.library)?.function)).toEqual([
    'main.crowd',
    'main.starve',
  ]);
  expect(text).toMatch(/Only the first \d+ goroutines were read/);
});

test('a stack overflow is reported with a bounded stack', async () => {
  const { reply } = await launchCase('overflow');
  expect(reply.data.stop).toMatchObject({
    function: 'main.descend',
    exception: { message: 'stack overflow' },
  });
  expect(reply.text.length).toBeLessThan(3000);
});

test('death by a signal is reported as that signal', async () => {
  expect((await launchCase('killed')).reply.data.exit).toEqual({ signal: 'SIGTERM' });
});
