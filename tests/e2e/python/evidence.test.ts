// A breakpoint stops where its line runs, and "never" is said only of a process that was traced throughout.
import { renameSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { py, pythonOf, pythonProject, VERSIONS, where } from './support.js';

const NEVER = /never (reached|loaded)/;

describe.for(VERSIONS)('on $title', ({ python }) => {
  needs(python);
  test('of two equal functions, only the one in the named file stops', async () => {
    const work = 'def work(n):\n    r = n + 1\n    return r\n';
    const { launch, call } = await pythonProject({
      'a.py': work,
      'b.py': `${work}NAME = "b"\n`,
      'main.py': 'import a, b\nprint(a.work(1))\nprint(b.work(2))\n',
    });
    for (const [file, n] of Object.entries({ 'a.py': '1', 'b.py': '2' })) {
      const stop = await launch(`${python} main.py`, { breakpoints: [`${file}:3`] });
      expect([where(stop), localsOf(stop).n]).toEqual([`work ${file}:3`, n]);
      expect((await call('control')).data.exit).toEqual({ code: 0 });
    }
  });

  test('breakpoints stop after a RecursionError, at depth 990, in a raw thread and in an exit handler', async () => {
    const { launch, call } = await pythonProject({
      'app.py': py`
        import _thread, atexit
        def down(n, bottom):
            if n == bottom:
                return n
            return down(n + 1, bottom)
        def go():
            try:
                down(0, -1)
            except RecursionError:
                state = "caught"
            print(state, down(0, 990))
        def raw():
            done.release()
        def last():
            print("last")
        go()
        done = _thread.allocate_lock()
        done.acquire()
        _thread.start_new_thread(raw, ())
        done.acquire()
        atexit.register(last)
      `,
    });
    const breakpoints = [11, 4, 13, 15].map((line) => `app.py:${line}`);
    const stops = [await launch(`${python} app.py`, { breakpoints })];
    while (stops.at(-1)!.data.state === 'paused') stops.push(await call('control'));
    expect(stops.slice(0, -1).map(where)).toEqual([
      'go app.py:11',
      'down app.py:4',
      'raw app.py:13',
      'last app.py:15',
    ]);
    expect(stops.map(({ data }) => data.output ?? '').join('')).toBe('caught 990\nlast\n');
  });

  test('a line that was compiled away does not move to one that runs', async () => {
    const { launch } = await pythonProject({
      'app.py': py`
        import sys
        if False:
            print("dead")
        if len(sys.argv) > 5:
            sizes = max(
                1, 2
            )
        print("end")
      `,
    });
    const end = await launch(`${python} app.py`, { breakpoints: ['app.py:3', 'app.py:7'] });
    expect(end.data.exit, end.text).toEqual({ code: 0 });
    expect(end.data.breakpoints).toMatchObject([
      { verified: false, message: expect.stringContaining('compiles line 3 to nothing') },
      { line: 5, message: expect.stringContaining('never reached') },
    ]);
  });

  test('a program that closes every descriptor runs on, and is said to be cut off', async () => {
    const { launch } = await pythonProject({ 'app.py': 'import os\nos.closerange(3, 256)\nprint("on")\n' });
    const end = await launch(`${python} app.py`, { breakpoints: ['app.py:3'] });
    expect(end.data).toMatchObject({ exit: { code: 0 }, output: 'on\n' });
    expect(end.text).toContain('cut off');
    expect(end.text).not.toMatch(NEVER);
  });

  test("a program's own trace function either leaves the breakpoint working, or is named", async () => {
    const { launch } = await pythonProject({
      'app.py': 'import sys\ndef work():\n    return 1\nsys.settrace(lambda *_: None)\nwork()\n',
    });
    const reply = await launch(`${python} app.py`, { breakpoints: ['app.py:3'] });
    expect(where(reply)).toMatch(/^work app.py:3$|set its own trace function/);
    expect(reply.text).not.toMatch(NEVER);
  });
});

test('a hit rule that no one process meets says that hits count in each', async () => {
  const { launch } = await pythonProject({
    'app.py': py`
      import multiprocessing as mp
      def work(n):
          return n * 2
      if __name__ == "__main__":
          for n in range(3):
              p = mp.Process(target=work, args=(n,)); p.start(); p.join()
    `,
  });
  const end = await launch('python app.py', { breakpoints: [{ file: 'app.py', line: 3, hit: '3' }] });
  expect(end.data.breakpoints).toMatchObject([{ hits: 3, message: expect.stringMatching(/per process/) }]);
});

test('a Python that was started out of the reach of the debugger is no ground for "never"', async () => {
  const { launch } = await pythonProject({
    'child.py': 'print("ran")\n',
    'isolated.py': 'import subprocess, sys\nsubprocess.run([sys.executable, "-I", "child.py"])\n',
    'shell.py': 'import subprocess\nsubprocess.run("PYTHONPATH=. python child.py", shell=True)\n',
    'system.py': 'import os\nos.system("python -E child.py")\n',
    'run.sh': 'PYTHONPATH=. .venv/bin/python child.py\n',
    'both.sh': 'python -c pass\npython -I child.py\n',
  });
  for (const command of [
    'python isolated.py',
    'python shell.py',
    'python system.py',
    'sh run.sh',
    'sh both.sh',
  ]) {
    const end = await launch(command, { breakpoints: ['child.py:1'] });
    expect.soft(end.data.output, command).toBe('ran\n');
    expect.soft(end.text, command).not.toMatch(NEVER);
  }
});

test('a subinterpreter runs as it would alone, and both tools say that they did not see it', async () => {
  needs(pythonOf(14));
  const { launch, call } = await pythonProject({
    'child.py': 'print("ran")\n',
    'app.py': py`
      from concurrent import interpreters
      other = interpreters.create()
      other.exec("import runpy; runpy.run_path('child.py')")
      other.close()
    `,
  });
  const end = await launch(`${pythonOf(14)} app.py`, { breakpoints: ['child.py:1'] });
  expect(end.text).not.toMatch(NEVER);
  for (const { data, text } of [end, await call('explain')]) {
    expect(data.output).toBe('ran\n');
    expect(text).toContain('subinterpreter');
  }
});

test('a program that replaces itself is followed', async () => {
  const { launch } = await pythonProject({
    'app.py': 'import os, sys\nos.execv(sys.executable, [sys.executable, "next.py"])\n',
    'next.py': 'print("next")\n',
  });
  expect(where(await launch('python app.py', { breakpoints: ['next.py:1'] }))).toBe('<module> next.py:1');
});

test("tests stop in a project that was moved with pytest's bytecode", async () => {
  const { launch, cwd } = await pythonProject({ 'old/test_it.py': 'def test_it():\n    assert 1\n' });
  await launch('pytest old');
  renameSync(path.join(cwd, 'old'), path.join(cwd, 'new'));
  const stop = await launch('pytest new', { breakpoints: ['new/test_it.py:2'] });
  expect(stop.data.stop, stop.text).toMatchObject({ file: path.join(cwd, 'new/test_it.py'), line: 2 });
});

test('a pytest that the hook does not fit is named, with its version', async () => {
  const { launch } = await pythonProject({
    'site-packages/_pytest/__init__.py': '',
    'site-packages/pytest/__init__.py': '__version__ = "99.0"\n',
    'site-packages/pytest/__main__.py': 'import _pytest\nraise SystemExit(1)\n',
  });
  const end = await launch('PYTHONPATH=site-packages python -m pytest');
  expect(end.data.notes).toEqual([expect.stringMatching(/pytest 99\.0.*failing tests will not stop/)]);
});
