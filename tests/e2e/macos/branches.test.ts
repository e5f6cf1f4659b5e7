// The macOS branches, run on Linux: see tests/support/as-macos.ts.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lookup } from '../../../src/containment/platforms/procfs.js';
import type { Closed, Health, Pids } from '../../../src/protocol/results.js';
import { startAsMacos } from '../../support/as-macos.js';
import { startChild } from '../../support/children.js';
import { GO, JAVA, needs, PHP, RUBY, takesLong } from '../../support/needs.js';
import { expectAllToDie, isAlive } from '../../support/processes.js';
import { localsOf, PATIENT_MS, project } from '../../support/server.js';

needs('linux');
takesLong();

const DENIED = '#!/bin/sh\necho "ps: Operation not permitted" >&2; exit 126';
const SECONDS = (2 * PATIENT_MS) / 1000;

/** The last child has no mark, no group of ours and, once the program is ended, no parent. */
const FAMILY = `import subprocess, sys
sleep = ["/bin/sleep", "${SECONDS}"]
ways = [{}, {"start_new_session": True}, {"start_new_session": True, "env": {}}]
pids = [subprocess.Popen(sleep, **way).pid for way in ways]
print("before the stop")
line = sys.stdin.read()
print("got", line)
`;

const NPM_PROJECT = {
  'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
  'sum.test.js': `const assert = require('node:assert');
require('node:test')('adds', () => {
  const sum = 1 + 1;
  assert.equal(sum, 3);
});
`,
};

type Mac = Awaited<ReturnType<typeof startAsMacos>>;

/** Of the worker, the debugger and the program of the latest debug session. */
async function pidsOf({ call }: Mac) {
  return (await call<{ sessions: { pids: Pids }[] }>('sessions')).data.sessions.at(-1)!.pids;
}

async function pausedFamily(mac: Mac) {
  const cwd = project({ 'app.py': FAMILY });
  const stop = await mac.call('launch', {
    command: 'python3 app.py',
    cwd,
    breakpoints: ['app.py:6', 'app.py:7'],
  });
  const children = localsOf(stop).pids!.match(/\d+/g)!.map(Number);
  expect(children).toHaveLength(3);
  return { stop, children, ours: [...Object.values(await pidsOf(mac)), ...children] as number[] };
}

async function close({ call }: Mac) {
  const { data, text } = await call<{ closed: Closed[] }>('close');
  return { ...data.closed[0]!, text };
}

test('Python takes input to its end, and close ends its whole family and no bystander', async () => {
  const mac = await startAsMacos();
  const { stop, children, ours } = await pausedFamily(mac);
  const bystander = startChild('sleep', [String(SECONDS)]);
  expect(stop.data.output).toContain('before the stop');
  expect((await mac.call<Health>('health')).data.process.alive).toBe(true);

  await mac.call('output', { input: 'hello', eof: true });
  expect(localsOf(await mac.call('control', { action: 'continue' })).line).toContain('hello');

  const closed = await close(mac);
  expect(closed).toMatchObject({ verified: true, survivors: [] });
  expect(closed.reaped.map(({ pid }) => pid).sort()).toEqual(children.sort());
  expect([...ours, bystander.pid].filter(isAlive)).toEqual([bystander.pid]);
});

test('input is never a named FIFO, whose end kqueue would not report', async () => {
  const mac = await startAsMacos();
  const cwd = project({
    'a.js': `const link = require('fs').readlinkSync('/proc/self/fd/0');
process.stdin.on('data', (text) => console.log(link.split(':')[0], String(text)));
`,
  });
  await mac.call('launch', { command: 'node a.js', cwd, breakpoints: ['a.js:2'] });
  await mac.call('output', { input: 'typed', eof: true });
  expect((await mac.call('control')).data).toMatchObject({ output: expect.stringContaining('socket typed') });

  const piped = await mac.call('launch', { command: 'echo piped | node a.js', cwd });
  expect(piped.data).toMatchObject({ exit: { code: 0 }, output: expect.stringContaining('pipe piped') });
});

test('npm test stops at its failure, and the guardian cleans up after a killed server', async () => {
  const mac = await startAsMacos();
  const stop = await mac.call('launch', { command: 'npm test', cwd: project(NPM_PROJECT) });
  expect(localsOf(stop).sum).toBe('2');
  const paused = Number(
    (await mac.call('evaluate', { expressions: ['process.pid'] })).text.match(/\d+/g)!.at(-1),
  );
  expect(isAlive(paused)).toBe(true);

  const records = path.join(mac.home, 'records');
  const [record] = readdirSync(records).filter((name) => name.endsWith('.json'));
  expect(JSON.parse(readFileSync(path.join(records, record!), 'utf8')).server).toMatchObject({
    boot: '',
    bootSession: expect.stringMatching(/^0D3F/),
  });
  const ours = [paused, ...Object.values(await pidsOf(mac))] as number[];
  process.kill(mac.pid, 'SIGKILL');
  await expectAllToDie(ours);
  await expect.poll(() => readdirSync(records).filter((name) => name.endsWith('.json'))).toEqual([]);
});

test('where ps is denied, it debugs all the same, and claims neither death nor a clean end', async () => {
  const mac = await startAsMacos({ BREAKWATER_MAX_SESSIONS: '1' }, { ps: DENIED });
  const { children, ours } = await pausedFamily(mac);
  const [inGroup, ...daemons] = children.map((pid) => lookup(pid)!);
  onTestFinished(() => {
    for (const { pid, start } of [inGroup!, ...daemons])
      if (lookup(pid)?.start === start) process.kill(pid, 'SIGKILL');
  });

  const health = await mac.call<Health>('health');
  expect(health.data.process).toEqual({ state: 'paused', pid: expect.any(Number) });
  expect(health.text).toContain('unknown');

  const closed = await close(mac);
  expect(closed).toMatchObject({ verified: false, survivors: [], reaped: [] });
  expect(closed.text).toMatch(/not all of its processes were seen to end.*\n.*Operation not permitted/);
  await expectAllToDie(ours.filter((pid) => !daemons.some((daemon) => daemon.pid === pid)));

  // The one slot is free, and the server has not taken its host for dead.
  const end = await mac.call('launch', { command: 'node -e 1', cwd: project({}) });
  expect(end.data.state).toBe('exited');
  expect(end.text).toContain('may still be running');
});

test("under a desktop host's bare PATH, pyenv's Python comes before the system's", async () => {
  needs('/usr/bin/python3');
  const home = project({ '.pyenv/shims/python3': '#!/bin/sh\nVIA=pyenv exec /usr/bin/python3 "$@"\n' });
  const mac = await startAsMacos({ HOME: home, PATH: '/usr/bin:/bin:/usr/sbin:/sbin' });
  const cwd = project({ 'a.py': 'import os\nprint("via", os.environ.get("VIA"))\n' });
  expect((await mac.call('launch', { command: 'python3 a.py', cwd })).data.output).toContain('via pyenv');
});

test('a line runs in the shell, and explain records it', async () => {
  const mac = await startAsMacos();
  const cwd = project({ 'a.py': 'def half(n):\n    return n // 2\n\nassert half(3) == 2\n' });
  const command = 'echo first && python3 a.py | cat';
  const stop = await mac.call('launch', { command, cwd });
  expect(stop.data).toMatchObject({ stop: { line: 4 }, output: expect.stringContaining('first') });
  const ours = Object.values(await pidsOf(mac)) as number[];
  expect(await close(mac)).toMatchObject({ verified: true });
  expect(ours.filter(isAlive)).toEqual([]);
  expect((await mac.call('explain', { command, cwd })).text).toMatch(/half\(n=3\)/);
});

test('Go stops and steps under make, and is closed', async () => {
  needs(...GO, 'make');
  const mac = await startAsMacos();
  const cwd = project({
    'main.go': 'package main\n\nfunc main() {\n\tn := 1\n\tn++\n\tprintln(n)\n}\n',
    Makefile: 'run:\n\tgo run main.go\n',
  });
  await mac.call('launch', { command: 'make run', cwd, breakpoints: ['main.go:5'] });
  const ours = Object.values(await pidsOf(mac)) as number[];
  expect(localsOf(await mac.call('control', { action: 'next' })).n).toBe('2');
  expect(await close(mac)).toMatchObject({ verified: true });
  expect(ours.filter(isAlive)).toEqual([]);
});

const JAVA_APP = `class App {
  public static void main(String[] args) throws Exception {
    int size = System.in.readAllBytes().length;
    System.out.println(size);
  }
}
`;

describe.for([
  ['java App.java', JAVA, JAVA_APP],
  ['ruby app.rb', RUBY, '\n\nsize = $stdin.read.size\nputs size\n'],
  ['php app.php', PHP, '<?php\n\n$size = strlen(stream_get_contents(STDIN));\necho $size;\n'],
] as const)('%s', ([command, needed, source]) => {
  needs(...needed);

  test('reads its input, stops and is closed', async () => {
    const file = command.split(' ')[1]!;
    const mac = await startAsMacos();
    await mac.call('launch', {
      command,
      cwd: project({ [file]: source }),
      breakpoints: [`${file}:3`, `${file}:4`],
    });
    await mac.call('output', { input: 'ab', eof: true });
    expect(Object.values(localsOf(await mac.call('control')))).toContain('2');
    const ours = Object.values(await pidsOf(mac)) as number[];
    expect(await close(mac)).toMatchObject({ verified: true });
    expect(ours.filter(isAlive)).toEqual([]);
  });
});

test('C runs under the lldb-dap that xcrun names, and a refusal names developer mode', async () => {
  needs('cc', '/usr/bin/lldb-dap-19');
  const cwd = project({
    'a.c': 'int main(int argc, char **argv) {\n  int n = 1;\n  n++;\n  return argc > 1 ? *(int *)0 : n;\n}\n',
    'xcode/lldb-dap': '#!/bin/sh\n: > "$0.ran"; exec /usr/bin/lldb-dap-19 "$@"\n',
  });
  const xcrun = `#!/bin/sh\n[ "$*" = "-f lldb-dap" ] && echo ${cwd}/xcode/lldb-dap\n`;
  const mac = await startAsMacos({}, { xcrun });

  await mac.call('launch', { command: 'cc -g a.c && ./a.out', cwd, breakpoints: ['a.c:3'] });
  expect(readdirSync(path.join(cwd, 'xcode'))).toContain('lldb-dap.ran');
  expect(localsOf(await mac.call('control', { action: 'next' })).n).toBe('2');
  expect((await mac.call('control', { action: 'continue' })).data.exit).toMatchObject({ code: 2 });

  const crash = await mac.call('launch', { command: './a.out crash', cwd });
  expect(crash.text).toMatch(/SIGSEGV/);
  expect(crash.data.stop).toMatchObject({ line: 4 });

  // A process that is being traced cannot be attached to, which stands in for macOS's refusal.
  const refused = await mac.attempt('attach', { pid: (await pidsOf(mac)).program, cwd });
  expect(refused.text).toContain('DevToolsSecurity -enable');
});

test('cargo test stops in one program; several programs, and make, are refused with the way on', async () => {
  needs('cargo', 'rustc', 'make', 'lldb-dap');
  const cwd = project({
    'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': '#[test]\nfn adds() {\n    let sum = 1 + 1;\n    assert_eq!(sum, 3);\n}\n',
    'tests/other.rs': '#[test]\nfn passes() {}\n',
    Makefile: 'test:\n\tcargo test\n',
  });
  const mac = await startAsMacos();
  expect((await mac.attempt('launch', { command: 'cargo test', cwd })).text).toMatch(/2 programs.*--lib/);
  const wrapped = await mac.attempt('launch', { command: 'make test', cwd, breakpoints: ['src/lib.rs:4'] });
  expect(wrapped.text).toMatch(/on Linux only\. Give the binary/);
  expect(localsOf(await mac.call('launch', { command: 'cargo test --lib', cwd })).sum).toBe('2');
});
