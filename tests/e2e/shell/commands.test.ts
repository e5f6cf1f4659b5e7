import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { BIN, serverEnv } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { PATIENT_MS } from '../../support/server.js';
import { openShell, PATIENTLY } from './support.js';

beforeEach(() => needs('linux'));

test("a cause is found by following the replies' own hints, and close leaves nothing", async () => {
  const { rig, cwd, run } = openShell('explain/python');
  const first = await run(['explain', ...PATIENTLY, '--', 'python3', '-m', 'unittest', 'test_cart']);
  expect(first).toMatchObject({ code: 0, err: '', out: expect.stringContaining('1. rate, pricing.py:8') });
  expect(first.out).not.toMatch(/history \{/);
  const hint = /`breakwater (history --call (\d+))`/.exec(first.out)!;
  const below = path.join(cwd, 'below');
  mkdirSync(below);
  expect((await run(hint[1]!.split(' '), { cwd: below })).out).toMatch(/^#\d+ rate\(qty=13\) -> 0/);

  const live = await run(['control', 'restart', '--run_to', `#${hint[2]}`, ...PATIENTLY, '--json']);
  expect(JSON.parse(live.out)).toMatchObject({ state: 'paused', stop: { function: 'rate' } });
  expect((await run(['evaluate', 'qty + 1', '--', '-qty', "'a\u2028b' == 1"])).out).toMatch(
    /= 14\n.*= -13\n[^]*False/,
  );
  expect((await run(['close', '--terminate', 's1'])).out).toContain('s1');
  await rig.expectNothingBeside();
});

test("each program gets its own shell's folder and environment, and its words as they were", async () => {
  const show =
    'import os, sys\nprint([os.environ.get(n) for n in "AB"], os.path.basename(os.getcwd()), sys.argv[1:])\n';
  const { cwd, run } = openShell({ 'show.py': show });
  const launch = (words: string[], shell: object) => run(['launch', ...PATIENTLY, ...words], shell);
  expect((await launch(['python3 show.py x'], { env: { A: 'first' } })).out).toMatch(
    /\['first', None\].*\['x'\]/,
  );
  mkdirSync(path.join(cwd, 'sub'));
  const second = await launch(['--env', 'B=a=b', '--', 'python3', '../show.py', '$A; b', '-v'], {
    cwd: path.join(cwd, 'sub'),
  });
  expect(second.out).toContain('s2 exited 0');
  expect(second.out).toContain("[None, 'a=b'] sub ['$A; b', '-v']");
});

test('breakpoints come as FILE:LINE or JSON, and an error exits with 1 and loses nothing', async () => {
  const { run } = openShell({ 'a.js': 'for (const n of [1, 2])\n  console.log(n);\nconsole.log("end");\n' });
  const table = JSON.stringify({ file: 'a.js', line: 2, record: ['n * 7'] });
  expect(
    (await run(['launch', '-b', 'a.js:3', '-b', table, ...PATIENTLY, '--', 'node', 'a.js'])).out,
  ).toMatch(/paused[^]*2: 14/);
  expect(await run(['control', 'nxt'])).toMatchObject({ code: 1, out: expect.stringContaining('next') });
  expect(await run(['control', 'next', 'continue'])).toMatchObject({
    code: 1,
    out: expect.stringContaining('one value'),
  });
  expect(await run(['launch', 'node', 'a.js', '-q'])).toMatchObject({
    code: 1,
    err: expect.stringContaining('put -- before'),
  });
  const refused = await run(['history', '--json']);
  expect(refused.code).toBe(1);
  expect(JSON.parse(refused.out).error).toContain('`breakwater explain');
  expect((await run(['control', ...PATIENTLY])).out).toContain('exited 0');
});

test('BREAKWATER_MAX_WAIT_MS caps a wait, and a setting that came too late is named', async () => {
  const { run } = openShell({ 'a.js': 'setInterval(() => {}, 1000);\n' });
  const capped = await run(['launch', '--timeout-ms', '9999999', 'node a.js'], {
    env: { BREAKWATER_MAX_WAIT_MS: '1' },
  });
  expect(capped.out).toMatch(/s1 (starting|running).*`breakwater control wait`/);
  expect((await run(['sessions'], { env: { BREAKWATER_PRIVACY: '1' } })).err).toMatch(
    /without this BREAKWATER_PRIVACY/,
  );
});

test('with two debug sessions, a reply names the flag that picks one', async () => {
  const { run } = openShell({ 'a.py': 'n = 1\nprint(n)\n' });
  const launch = () => run(['launch', ...PATIENTLY, '-b', 'a.py:2', 'python3 a.py']);
  await launch();
  expect((await launch()).out).toContain('calls need --session "s2"');
  expect((await run(['evaluate', 'n'])).out).toContain('pass --session s1 (paused');
});

test('a misspelt command is named, and help says what each flag does', async () => {
  const { run } = openShell({});
  expect(await run(['lanch', '-b', 'a.py:2', '--', 'python3', 'a.py'])).toMatchObject({
    code: 1,
    err: expect.stringContaining(`unknown command 'lanch'. Did you mean "launch"?`),
  });
  expect((await run(['next'])).err).toContain('Use: breakwater control next');
  const { out } = await run(['inspect', '--help']);
  expect(out).toMatch(/--frame <n> +An index/);
  expect(out).not.toMatch(/^ {2}--\S+ <\w+>$/m);
});

test('on a terminal, the bare command says what it waits for', () => {
  const onTerminal = 'import pty, sys; pty.spawn(sys.argv[1:])';
  const options = { input: '\x04', env: serverEnv(), encoding: 'utf8', timeout: PATIENT_MS } as const;
  expect(execFileSync('python3', ['-c', onTerminal, process.execPath, BIN], options)).toContain(
    'Waiting for an MCP client',
  );
});
