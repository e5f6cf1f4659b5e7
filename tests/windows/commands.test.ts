import { execFile, execSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import type { Explanation } from '../../src/protocol/history.js';
import { cmdJoin } from '../../src/support/text.js';
import { BIN, serverEnv } from '../support/environment.js';
import { localsOf, project, startServer, tempDir } from '../support/server.js';
import { expectCleanClose, pythonProject, valuesOf } from './support.js';

const SHOW_PY =
  'import os, sys\nseen = [os.environ.get("MODE"), *sys.argv[1:]]\nprint("|".join(map(str, seen)), "✓")\n';
const SHOW_JS = 'const seen = [process.env.MODE, ...process.argv.slice(2)];\nconsole.log(seen.join("|"));\n';

test.for([
  { program: 'PYTHON', name: 'Main.py', source: 'def twice(n):\n    return n * 2\ntwice(4)\n' },
  { program: 'Node.EXE', name: 'Main.js', source: 'function twice(n) {\n  return n * 2;\n}\ntwice(4);\n' },
])(
  '$name is found in any letter case, with either slash, and with CRLF',
  async ({ program, name, source }) => {
    const root = project({ [`My Src/${name}`]: source.replaceAll('\n', '\r\n') });
    const file = path.join(root, 'My Src', name);
    const launch = { command: `${program} ".\\my src\\${name.toLowerCase()}"`, cwd: root.toLowerCase() };
    const { call } = await startServer();
    const places = [file.toUpperCase(), file.toLowerCase().replaceAll('\\', '/'), name.toLowerCase()];
    const stop = await call('launch', { ...launch, breakpoints: places.map((place) => `${place}:2`) });
    expect(stop.data.stop, stop.text).toMatchObject({ file, line: 2 });
    expect(stop.text).toContain(`My Src\\${name}:2`);
    expect(stop.text).not.toMatch(/not set|\\r/);
    expect(localsOf(stop)).toEqual({ n: '4' });

    const explained = await call<Explanation>('explain', launch);
    expect(explained.data.calls, explained.text).toContainEqual(
      expect.objectContaining({ file, returned: '8' }),
    );
  },
);

test('a plain command takes variables and quotes as any shell writes them', async () => {
  const cwd = project({ 'sub/show.py': SHOW_PY });
  const { call } = await startServer({ env: { PATH: undefined, Path: process.env.PATH, Mode: 'old' } });
  const command = String.raw`cd /d "${cwd}\sub" && MODE=new show.py 'a b' C:\x\y "say \"hi\"" 'it'\''s'`;
  const { data, text } = await call('launch', { command, cwd });
  expect(data.output, text).toBe(String.raw`new|a b|C:\x\y|say "hi"|it's ✓` + '\n');
});

test('any other line runs in cmd.exe, and what that would misread is refused', async () => {
  const cwd = pythonProject({ 'show.py': SHOW_PY, 'show.js': SHOW_JS, 'first.cmd': '@echo first\r\n' });
  const server = await startServer();
  const { attempt, call } = server;
  const command =
    'set "MODE=a;b" && echo before&& python show.py "x & y" %SystemDrive% > out.txt && type out.txt';
  const stop = await call('launch', { command, cwd, breakpoints: ['show.py:3'] });
  expect(localsOf(stop).seen, stop.text).toMatch(/^\['a;b', 'x & y', 'c:'\]$/i);
  const end = await call('control');
  expect(end.data.exit, end.text).toEqual({ code: 0 });
  expect(readFileSync(path.join(cwd, 'out.txt'), 'utf8')).toMatch(/^a;b\|x & y\|c: ✓/i);
  await call('close');

  const second = await call('launch', {
    command: '.\\first.cmd && node show.js 1 2>&1',
    cwd,
    breakpoints: ['show.js:2'],
  });
  expect(second.data, second.text).toMatchObject({ state: 'paused', output: 'first\n' });
  await expectCleanClose(server, Number(await valuesOf(server, 'process.pid')));

  const refused = await attempt('launch', { command: "$env:MODE='x'; python show.py", cwd });
  expect(refused.text).toContain('set "NAME=value" &&');
});

test("a virtual environment's own tools and Python's children are debugged", async () => {
  const parent =
    'import subprocess, sys\nsubprocess.run([sys.executable, "show.py", "child"], env={"SystemRoot": r"C:\\windows"})\n';
  const cwd = pythonProject({ 'parent.py': parent, 'show.py': SHOW_PY });
  const { call } = await startServer();
  const child = await call('launch', { command: 'python3 parent.py', cwd, breakpoints: ['show.py:3'] });
  expect(localsOf(child).seen, child.text).toBe("[None, 'child']");
  const tool = await call('launch', { command: 'pygmentize -V', cwd });
  expect(tool.data, tool.text).toMatchObject({
    exit: { code: 0 },
    output: expect.stringContaining('Pygments'),
  });
});

test('a language that needs Unix is refused with the way on', async () => {
  const { attempt } = await startServer();
  for (const command of ['java Main.java', 'ruby a.rb', 'php a.php', 'cargo test'])
    expect((await attempt('launch', { command, cwd: tempDir() })).text).toContain('Run it inside WSL');
});

test('words that are quoted for cmd.exe arrive as they were', () => {
  const words = ['a b', '{"line": 3, "condition": "n > 1"}', 'C:\\my dir\\', 'x & y', 'say \\"hi', ''];
  const cwd = project({ 'show.js': 'console.log(JSON.stringify(process.argv.slice(2)));' });
  const printed = execSync(cmdJoin([process.execPath, 'show.js', ...words]), { cwd, encoding: 'utf8' });
  expect(JSON.parse(printed)).toEqual(words);
});

test('the shell commands keep a debug session, on a pipe that says nothing to a stranger', async () => {
  const cwd = project({ 'show.js': SHOW_JS, 'package.json': '{}' });
  const home = tempDir();
  const run = async (...words: string[]) =>
    (
      await promisify(execFile)(process.execPath, [BIN, ...words], {
        cwd,
        env: serverEnv({ BREAKWATER_HOME: home }),
      })
    ).stdout;
  const patiently = ['--timeout-ms', '120000'];
  const words = ['node', path.join(cwd, 'show.js'), 'a b'];
  expect(await run('launch', '-b', 'show.js:2', ...patiently, '--', ...words)).toContain('s1 paused');

  const notes = path.join(home, 'shell');
  const { pipe } = JSON.parse(readFileSync(path.join(notes, readdirSync(notes)[0]!), 'utf8'));
  const stranger = connect(pipe);
  await once(stranger, 'connect');
  stranger.write('"a guess"\n');
  expect(await readAll(stranger)).toBe('');

  expect(await run('evaluate', 'seen[1]', ...patiently)).toContain('a b');
  expect(await run('close')).toContain('s1');
  expect(readdirSync(notes)).toEqual([]);
});
