// What the worker and the server add to every language's breakpoints.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { project, startServer } from '../../support/server.js';

const messages = (reply: { data: { breakpoints?: { message?: string }[] } }) =>
  reply.data.breakpoints?.map(({ message }) => message);

test('hits that are spread over processes are said to count per process', async () => {
  const cwd = project({
    'a.py': [
      'import multiprocessing as mp',
      'def work(n):',
      '    return n * 2',
      'if __name__ == "__main__":',
      '    for n in range(3):',
      '        p = mp.Process(target=work, args=(n,)); p.start(); p.join()',
    ].join('\n'),
  });
  const { call } = await startServer();
  const end = await call('launch', {
    command: 'python3 a.py',
    cwd,
    breakpoints: [{ file: 'a.py', line: 3, hit: '3' }],
  });
  expect(end.text).toMatch(
    /hits count per process.*3 times in all, at most 1 in one process, short of hit 3/,
  );
});

test("an exception stop mentions silent breakpoints, and a stop shows the module's variables on its line", async () => {
  const cwd = project({
    'a.py': [
      'import os',
      'ticks = 0',
      'other = 5',
      'def unused():',
      '    return 1',
      'def tick():',
      '    global ticks',
      '    ticks += len(os.sep)',
      '    raise ValueError("other")',
      'tick()',
    ].join('\n'),
  });
  const { call } = await startServer();
  const breakpoints = ['a.py:8', 'a.py:5', { function: 'unsued' }, { function: 'unused', trace: true }];
  const stop = await call('launch', { command: 'python3 a.py', cwd, breakpoints });
  expect(stop.text).toMatch(/^globals: ticks=0$/m);
  expect(stop.text).not.toContain('not reached');
  expect((await call('control', { action: 'next' })).text).toMatch(/^globals: ticks: 0 -> 1$/m);

  const crash = await call('control');
  expect(crash.data.stop?.reason).toBe('exception');
  expect(crash.text).toMatch(/breakpoint 2, a\.py:5: not reached yet/);
  expect(crash.text).toMatch(/breakpoint 3, unsued: not /);
  expect(crash.text).toMatch(/breakpoint 4, unused.*0 calls/);
  expect(crash.data.globals).toBeUndefined();
});

test('step_until steps past a name that is not set yet', async () => {
  const cwd = project({ 'a.py': 'a = 1\nb = 2\nexpected = 3\nc = 4\nd = 5\n' });
  const { call, attempt } = await startServer();
  await call('launch', { command: 'python3 a.py', cwd, breakpoints: ['a.py:1'] });
  expect((await attempt('control', { step_until: 'expected ==' })).text).toContain('not a valid expression');
  expect((await call('control', { step_until: 'expected == 3' })).data.stop).toMatchObject({
    reason: 'until',
    line: 4,
  });

  // Line 1 has run, but before this breakpoint was there to see it.
  const end = await call('control', { breakpoints: ['a.py:2'] });
  expect(messages(end)?.[1]).toMatch(/after it was set/);
});

test('"never" is not said of code that ran where the debugger did not see', async () => {
  const cwd = project({
    'a.py': 'print("a")\n',
    'b.py':
      'import os\nif os.environ.get("ABRUPT"):\n    os.kill(os.getpid(), 9)\nif not os.sep:\n    print("b")\n',
  });
  const { call } = await startServer();
  const launch = (command: string, breakpoint: string) =>
    call('launch', { command, cwd, breakpoints: [breakpoint] });
  expect(messages(await launch('python3 b.py', 'b.py:5'))).toEqual(['never reached']);
  expect(messages(await launch('find a.py -exec python3 {} + && python3 b.py', 'a.py:1'))).toEqual([
    expect.stringMatching(/may have run: "find a.py .*" is .* not debugged/),
  ]);
  expect(messages(await launch('ABRUPT=1 python3 b.py', 'b.py:5'))).toEqual([
    expect.stringMatching(/may have run: .*last counts/),
  ]);
});

test('a text breakpoint is found again in a process that starts after an edit', async () => {
  const cwd = project({ 'a.js': 'const n = 1;\nconsole.log("value", n);\n' });
  const { call } = await startServer();
  const first = await call('launch', {
    command: 'node --watch a.js',
    cwd,
    breakpoints: [{ file: 'a.js', text: 'console.log' }],
  });
  expect(first.data.stop?.line).toBe(2);
  await call('control', { timeout_ms: 0 });
  await expect.poll(async () => (await call('output', { since: 0 })).text).toContain('Completed running');

  writeFileSync(path.join(cwd, 'a.js'), 'let n = 1;\nn += 1;\nn += 1;\nconsole.log("value", n);\n');
  const second = await call('control', { action: 'wait' });
  expect(second.data.stop?.line).toBe(4);
  expect(second.data.breakpoints).toEqual([expect.objectContaining({ line: 4, verified: true })]);
  expect(second.text).not.toContain('no code');
});
