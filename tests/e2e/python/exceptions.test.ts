import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { py, pythonProject, VERSIONS, where } from './support.js';

const CRASH = py`
  import json, sys
  def parse(text):
      try:
          return json.loads(text)
      except ValueError as error:
          raise RuntimeError("bad config") from error
  try:
      int("handled")
  except ValueError:
      pass
  if sys.argv[1:] == ["hook"]:
      sys.excepthook = lambda *_: print("own hook")
  if sys.argv[1:] == ["exit"]:
      sys.exit(3)
  parse("{")
`;

describe.for(VERSIONS)('on $title', ({ python }) => {
  needs(python);
  test('an uncaught exception stops with its cause and arguments, and its traceback is the usual one', async () => {
    const { launch, call } = await pythonProject({ 'app.py': CRASH });
    const stop = await launch(`${python} app.py`);
    expect(where(stop)).toBe('parse app.py:6');
    expect(stop.data.stop?.exception).toMatchObject({
      type: 'RuntimeError',
      message: 'bad config',
      causes: [{ type: 'JSONDecodeError', line: 4 }],
    });
    expect(stop.data.stack?.[0]?.args).toBe("text='{'");
    const end = await call('control');
    expect(end.data).toMatchObject({
      exit: { code: 1 },
      output: expect.stringContaining('RuntimeError: bad config'),
    });
    expect(end.data.output).not.toMatch(/debugpy|pydevd|breakwater_agent|runpy/);

    expect((await launch(`${python} app.py exit`)).data).toMatchObject({
      state: 'exited',
      exit: { code: 3 },
    });
    expect(where(await launch(`${python} app.py hook`))).toBe('parse app.py:6');
  });

  test('with "all", each exception stops once where it reaches user code', async () => {
    const { launch, call } = await pythonProject({ 'app.py': CRASH });
    const stops = [
      await launch(`${python} app.py`, { exceptions: 'all' }),
      await call('control'),
      await call('control'),
    ];
    expect(stops.map((stop) => `${stop.data.stop?.exception?.type} ${where(stop)}`)).toEqual([
      'ValueError <module> app.py:8',
      'JSONDecodeError parse app.py:4',
      'RuntimeError parse app.py:6',
    ]);
  });

  test('a recursion 10,000 frames deep gives a short report', async () => {
    const { launch, call } = await pythonProject({
      'app.py': py`
        import sys, threading
        sys.setrecursionlimit(10_000)
        threading.stack_size(256 << 20)
        def down(n):
            return down(n + 1)
        threading.Thread(target=down, args=(0,)).start()
      `,
    });
    const stop = await launch(`${python} app.py`);
    expect(stop.data.stop).toMatchObject({ function: 'down', exception: { type: 'RecursionError' } });
    expect(Number(localsOf(stop).n)).toBeGreaterThan(9900);
    expect(stop.data.stackDepth).toBeGreaterThan(9900);
    expect(Buffer.byteLength(stop.text)).toBeLessThan(1500);
    const { output } = (await call('control')).data;
    expect(output).toMatch(/^Exception in thread Thread-1\b/);
    expect(output).not.toMatch(/debugpy|pydevd|breakwater_agent/);
  });
});

test('a traceback under an isolating flag has no frames of the debugger', async () => {
  const { launch } = await pythonProject({ 'app.py': '1 / 0\n' });
  const end = await launch('python -I app.py', { exceptions: 'none' });
  expect(end.data.output?.match(/File ".*"/g)).toEqual([expect.stringContaining('app.py')]);
});

test('a syntax error in an imported module stops at the import, and names the place', async () => {
  const { launch } = await pythonProject({ 'app.py': 'import broken\n', 'broken.py': '\nx = (\n' });
  const stop = await launch('python app.py');
  expect(where(stop)).toBe('<module> app.py:1');
  expect(stop.data.stop?.exception).toMatchObject({
    type: 'SyntaxError',
    message: expect.stringContaining('broken.py, line 2'),
  });
});
