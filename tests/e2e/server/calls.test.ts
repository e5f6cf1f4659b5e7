// How calls behave whatever the language: order, timeouts, cancellation and bad input.
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { localsOf, project, startServer } from '../../support/server.js';

const GATED = `import os, time
def main():
    open("waiting", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.01)
    n = 1
    print("after")
main()
`;

/** A program that runs until the test lets it on to line 7. */
async function gated(args = {}) {
  const cwd = project({ 'a.py': GATED });
  const server = await startServer();
  await server.call('launch', {
    command: 'python3 a.py',
    cwd,
    breakpoints: ['a.py:7'],
    timeout_ms: 0,
    ...args,
  });
  await expect.poll(() => existsSync(path.join(cwd, 'waiting'))).toBe(true);
  const state = async () => (await server.call<Sessions>('sessions')).data.sessions[0]!.state;
  return { ...server, state, release: () => writeFileSync(path.join(cwd, 'go'), '') };
}

test('a timeout is no error, and a stop that nobody waited for is not run past', async () => {
  const { call, release, state } = await gated();
  const waiting = await call('control', { action: 'wait', timeout_ms: 50 });
  expect(waiting.data.state).toBe('running');
  expect(waiting.text).toMatch(/thread 1 .*main a\.py:[45]/);
  expect(waiting.text).toContain('breakpoint 1, a.py:7: not reached yet');
  release();
  await expect.poll(state).toBe('paused');
  expect((await call('control')).data.stop).toMatchObject({ line: 7 });
  expect((await call('control')).data).toMatchObject({ state: 'exited', output: 'after\n' });
});

test('a cancelled call leaves the program going and uses up nothing', async () => {
  const { call, client, release, state } = await gated();
  const abort = new AbortController();
  const wait = { name: 'control', arguments: { action: 'wait', timeout_ms: 100_000 } };
  const messages: unknown[] = [];
  const onprogress = ({ message }) => (messages.push(message), abort.abort());
  await expect(client.callTool(wait, undefined, { signal: abort.signal, onprogress })).rejects.toThrow();
  expect(messages).toEqual(['s1 running']);
  release();
  await expect.poll(state).toBe('paused');
  expect((await call('control')).data.stop).toMatchObject({ line: 7 });
});

test('calls run in order, but pause and close interrupt', async () => {
  const { call, state } = await gated();
  const [waited, paused] = await Promise.all([
    call('control', { action: 'wait' }),
    call('control', { action: 'pause' }),
  ]);
  expect([waited.data.state, paused.data.stop]).toMatchObject([
    'paused',
    { reason: 'pause', function: 'main' },
  ]);
  expect((await call('control', { action: 'pause' })).data.stop).toEqual(paused.data.stop);

  const [, second] = await Promise.all([
    call('evaluate', { expressions: 'os.mark = 4' }),
    call('evaluate', { expressions: 'os.mark' }),
  ]);
  expect(second.text).toBe('> os.mark = 4');
  const continued = call('control');
  await expect.poll(state).toBe('running');
  await call('close');
  expect((await continued).data.state).toBe('closed');
});

test('bad input is named, changes nothing, and leaves the debug session usable', async () => {
  const cwd = project({ 'a.py': 'n = 1\nm = 2\nprint(n + m)\n', 'broken.py': 'def f(:\n' });
  const { attempt, call } = await startServer();
  const refused = async (tool: string, args: Record<string, unknown>, message: RegExp) =>
    expect(await attempt(tool, args)).toMatchObject({ isError: true, text: expect.stringMatching(message) });

  await refused('control', {}, /no debug session yet.*launch/);
  await refused('launch', { command: 'python3 absent.py', cwd }, /absent\.py/);
  await refused('launch', { command: 'no-such-program x', cwd }, /"no-such-program" is not a program.*Check/);
  await refused('launch', { command: 'python3 a.py', cwd: `${cwd}/nowhere` }, /nowhere is not a folder/);
  await refused('launch', { command: 'python3 a.py', cwd, language: 'cobol' }, /no language "cobol".*python/);
  await refused('launch', { command: 'python3 a.py', cwd, breakpoints: [{ line: 1 }] }, /needs one place/);
  await refused('attach', { pid: 4_194_303, cwd }, /4194303 is not running/);
  await refused('lunch', {}, /Did you mean "launch"/);
  expect((await call<Sessions>('sessions')).data).toMatchObject({ capacity: { used: 0 }, sessions: [] });
  await refused('launch', { command: 'python3 broken.py', cwd }, /restart[^]*SyntaxError/);

  await call('launch', { command: 'python3 a.py', cwd, breakpoints: ['a.py:2'] });
  await refused('control', { session: 's99' }, /no debug session "s99".*paused/);
  await refused('control', { run_to: 'a.py:90' }, /the file has 3 lines/);
  await refused('control', { step_until: 'n ==' }, /not a valid expression.*has not moved/);
  await refused('control', { action: 'step_back', breakpoints: ['a.py:3'] }, /cannot run backwards/);
  await refused('control', { thread: 9 }, /no thread 9/);
  await refused('inspect', { frame: 9 }, /no frame 9/);
  await refused('inspect', { what: 'records' }, /record: /);
  expect((await call('breakpoints')).data.breakpoints).toHaveLength(1);
  expect(localsOf(await call('inspect'))).toEqual({ n: '1' });

  expect((await call('control')).text).toMatch(/exited 0.*\noutput: 3$/);
  await refused('control', { action: 'next' }, /exited with code 0.*restart/);
  await refused('evaluate', { expressions: 'n' }, /exited with code 0.*restart/);
  await call('breakpoints', { clear: true, add: 'a.py:3' });
  expect(localsOf(await call('control', { action: 'restart' }))).toEqual({ n: '1', m: '2' });
  await call('close');
  await refused('control', { action: 'restart' }, /is closed.*launch/);
});
