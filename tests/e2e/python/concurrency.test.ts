import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.js';
import { localsOf, type Server } from '../../support/server.js';
import { py, pythonProject, valuesOf, VERSIONS, where } from './support.js';

const FIRST_LINE_RUNS = Number(process.env.BREAKWATER_TEST_REPEATS ?? 5);

/** A report on the running program, once one has matched. */
async function sampleUntil({ call }: Pick<Server, 'call'>, pattern: RegExp) {
  const wait = () => call('control', { action: 'wait', timeout_ms: 100 });
  let sample!: Awaited<ReturnType<typeof wait>>;
  await expect.poll(async () => (sample = await wait()).text).toMatch(pattern);
  return sample;
}

describe.for(VERSIONS)('on $title', ({ python }) => {
  needs(python);
  test('threads that reach a breakpoint at once lose no stop, and the others stand still', async () => {
    const server = await pythonProject({
      'app.py': py`
        import threading, time
        ticks, local, gate = 0, threading.local(), threading.Barrier(4)
        def tick():
            global ticks
            while True:
                ticks += 1; time.sleep(0.001)
        def work(n):
            local.n = n
            gate.wait()
            done = n
            return done
        threading.Thread(target=tick, daemon=True).start()
        for n in range(4):
            threading.Thread(target=work, args=(n,)).start()
      `,
    });
    const seen = [];
    let stop = await server.launch(`${python} app.py`, { breakpoints: ['app.py:10'] });
    const drift = 'first = ticks; time.sleep(0.1); ticks - first <= 1';
    expect(await valuesOf(server, [drift])).toEqual(['True']);
    for (; stop.data.state === 'paused'; stop = await server.call('control')) {
      seen.push(`${localsOf(stop).n}=${(await valuesOf(server, ['local.n']))[0]}`);
      if (seen.length !== 1) continue;
      const next = await server.call('control', { action: 'next' });
      expect([where(next), next.data.stop?.thread]).toEqual(['work app.py:11', stop.data.stop?.thread]);
    }
    expect(seen.sort()).toEqual(['0=0', '1=1', '2=2', '3=3']);
  });

  test('a deadlock is plain from a timeout, and a pause gives its locals', async () => {
    const server = await pythonProject({
      'app.py': py`
        import threading
        a, b, gate = threading.Lock(), threading.Lock(), threading.Barrier(2)
        def forward(amount):
            with a:
                gate.wait()
                with b: pass
        def backward():
            with b:
                gate.wait()
                with a: pass
        threading.Thread(target=backward, name="other").start()
        forward(7)
      `,
    });
    await server.launch(`${python} app.py`, { timeout_ms: 0 });
    const sample = await sampleUntil(server, /app.py:6[^]*app.py:10|app.py:10[^]*app.py:6/);
    expect(
      sample.data.threads?.map(({ names, source }) => `${names.join()}: ${source?.trim()}`).sort(),
    ).toEqual(['MainThread: with b: pass', 'other: with a: pass']);
    const paused = await server.call('control', { action: 'pause' });
    expect([where(paused), localsOf(paused)]).toEqual(['forward app.py:6', { amount: '7' }]);
    expect(await valuesOf(server, ['a.locked() and b.locked()'])).toEqual(['True']);
  });

  test('pause stops a busy loop and a step over a sleep, and a breakpoint binds while it runs', async () => {
    const server = await pythonProject({
      'app.py': py`
        import time
        def bump(n):
            return n + 1
        going, n = True, 0
        print("ready")
        while going:
            n = bump(n)
        time.sleep(90)
      `,
    });
    const { call } = server;
    await server.launch(`${python} app.py`, { timeout_ms: 0 });
    await sampleUntil(server, /app.py:[367]/);
    const added = await call('control', { breakpoints: [{ function: 'bump', hit: '3' }] });
    expect(where(added)).toBe('bump app.py:3');
    await call('breakpoints', { clear: true });
    await call('control', { timeout_ms: 0 });
    expect(where(await call('control', { action: 'pause' }))).toMatch(/app.py:[367]/);
    await valuesOf(server, ['going = False']);
    await call('control', { run_to: 'app.py:8' });
    expect((await call('control', { action: 'next', timeout_ms: 300 })).data.state).toBe('running');
    expect(where(await call('control', { action: 'pause' }))).toBe('<module> app.py:8');
  });

  test('a hang lists the pending asyncio tasks, where each waits', async () => {
    const server = await pythonProject({
      'app.py': py`
        import asyncio
        async def worker(jobs):
            await jobs.get()
        async def main():
            jobs = asyncio.Queue()
            await asyncio.gather(*(worker(jobs) for _ in range(50)))
        asyncio.run(main())
      `,
    });
    await server.launch(`${python} app.py`, { timeout_ms: 0 });
    expect((await sampleUntil(server, /50 tasks.*app.py:3/)).data.pending).toEqual([
      'task Task-1 in main, app.py:6',
      expect.stringMatching(/^50 tasks \(Task-2, .*\) in worker, app.py:3, awaiting (Queue\.)?get$/),
    ]);
  });

  test('children of subprocess and multiprocessing stop at breakpoints and crashes', async () => {
    const server = await pythonProject({
      'child.py': 'print("child")\n',
      'app.py': py`
        import multiprocessing, subprocess, sys
        def work(method):
            if method == "forkserver":
                raise OSError(method)
        if __name__ == "__main__":
            subprocess.run([sys.executable, "child.py"], env={}, check=True)
            for method in ("fork", "spawn", "forkserver"):
                child = multiprocessing.get_context(method).Process(target=work, args=(method,))
                child.start()
                child.join()
                print(method, child.exitcode)
      `,
    });
    const first = await server.launch(`${python} app.py`, { breakpoints: ['child.py:1', 'app.py:3'] });
    expect(where(first)).toBe('<module> child.py:1');
    let output = '';
    for (const [hit, method] of ['fork', 'spawn', 'forkserver'].entries()) {
      const stop = await server.call('control');
      expect([where(stop), localsOf(stop).method, stop.data.stop?.hit]).toEqual([
        'work app.py:3',
        `'${method}'`,
        hit + 1,
      ]);
      output += stop.data.output ?? '';
    }
    expect((await server.call('control')).data.stop).toMatchObject({
      line: 4,
      exception: { type: 'OSError' },
    });
    output += (await server.call('control')).data.output;
    expect(output).toMatch(/^child\nfork 0\nspawn 0\n[^]*OSError: forkserver\nforkserver 1\n$/);
    expect(output).not.toContain('breakwater_agent');
  });
});

test('a hang inside one native call still shows its line', async () => {
  const server = await pythonProject({
    'café.py': 'import re\ndef check(text):\n    return re.match("(a+)+$", text)\ncheck("a" * 60 + "b")\n',
  });
  await server.launch('python café.py', { breakpoints: ['café.py:3'] });
  let reply = await server.call('control', { timeout_ms: 100 });
  while (!reply.text.includes('interpreter lock')) {
    expect(reply.data.state).toBe('running');
    reply = await server.call('control', { action: 'wait', timeout_ms: 100 });
  }
  expect(reply.data.threads).toMatchObject([
    { names: ['MainThread'], source: 'return re.match("(a+)+$", text)' },
  ]);
  expect((await server.call('breakpoints', { add: ['café.py:4'] })).text).toContain('busy in native code');
});

test('1,000 threads are one group in a sample, and do not keep a stop from coming', async () => {
  const server = await pythonProject({
    'app.py': py`
      import threading
      event = threading.Event()
      def idle():
          event.wait()
      for _ in range(1000):
          threading.Thread(target=idle, daemon=True).start()
      event.wait()
    `,
  });
  await server.launch('python app.py', { breakpoints: ['app.py:7'] });
  await server.call('control', { timeout_ms: 0 });
  const sample = await sampleUntil(server, /1000 threads/);
  expect(sample.data.threads?.map(({ count, ids }) => count ?? ids.length).sort()).toEqual([1, 1000]);
  expect(Buffer.byteLength(sample.text)).toBeLessThan(1500);
});

test('a sample that lacks the oldest threads says so', async () => {
  const server = await pythonProject({
    'app.py': py`
      import re, threading
      for _ in range(120):
          threading.Thread(target=threading.Event().wait, daemon=True).start()
      re.match("(a+)+$", "a" * 60 + "b")
    `,
  });
  await server.launch('python app.py', { timeout_ms: 0 });
  const sample = await sampleUntil(server, /only its newest threads are listed/);
  expect(sample.text).toMatch(/\b(9\d|100) threads/);
});

test('a breakpoint on the first line of a child or of a test file is never missed', async () => {
  const { launch, call } = await pythonProject({
    'child.py': 'pass\n',
    'test_it.py':
      'import subprocess, sys\ndef test_it():\n    subprocess.run([sys.executable, "child.py"])\n',
  });
  for (let run = 0; run < FIRST_LINE_RUNS; run++) {
    const first = await launch('pytest', {
      breakpoints: ['test_it.py:1', 'child.py:1'],
      env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' },
    });
    expect([where(first), where(await call('control'))]).toEqual([
      '<module> test_it.py:1',
      '<module> child.py:1',
    ]);
    await call('close');
  }
});
