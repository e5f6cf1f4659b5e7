import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { BIN, serverEnv } from '../../support/environment.js';
import { isAlive } from '../../support/processes.js';
import { PATIENT_MS, project } from '../../support/server.js';

const PROGRAM = `import sys
word = input()
for i in range(2):
    print(word * 2, sys.argv[1])
sys.exit(3)
`;

function run(args: string[], input = 'ab\n') {
  const options = { cwd: project({ 'a.py': PROGRAM }), env: serverEnv(), input, timeout: PATIENT_MS };
  return spawnSync(process.execPath, [BIN, 'run', ...args], { ...options, encoding: 'utf8' });
}

test("prints each stop, feeds stdin, and exits with the program's code", () => {
  const { status, stdout } = run(['-b', 'a.py:4', '--', 'python3', 'a.py', 'x y']);
  expect(stdout.match(/^s1 \w+/gm)).toEqual(['s1 paused', 's1 paused', 's1 exited']);
  expect(stdout).toContain('abab x y');
  expect(status).toBe(3);
});

test('--json prints a report a line, and --record makes one table per line', () => {
  const { stdout } = run([
    '--json',
    '--record',
    'a.py:4=i',
    '--record',
    'a.py:4=i == 1',
    '--',
    'python3 a.py z',
  ]);
  const rows = [{ values: { i: '0', 'i == 1': 'False' } }, { values: { i: '1', 'i == 1': 'True' } }];
  expect(JSON.parse(stdout)).toMatchObject({
    exit: { code: 3 },
    records: [{ hits: 2, rows }],
    output: 'abab z\nabab z\n',
  });
});

test('a place may carry the column that compilers add', () => {
  const { stdout } = run(['-b', 'a.py:5:1', '--record', 'a.py:4:5=i', '--', 'python3 a.py z']);
  expect(stdout).toMatch(/^s1 paused: breakpoint 1 in .*a\.py:5$/m);
  expect(stdout).toMatch(/a\.py:4\b.*2 hits/);
});

test("its own failures are told apart from the program's", () => {
  expect(run(['-b', 'a.py', '--', 'python3', 'a.py'])).toMatchObject({
    status: 125,
    stderr: expect.stringContaining('FILE:LINE'),
  });
  expect(run(['--', 'python3', 'absent.py'])).toMatchObject({
    status: 125,
    stdout: expect.stringContaining('absent.py'),
  });
});

test('an interrupt ends the program before it returns', async () => {
  const program = 'console.log("pid", process.pid); setInterval(() => {}, 1000);';
  const child = spawn(process.execPath, [BIN, 'run', '--', 'node', 'a.js'], {
    cwd: project({ 'a.js': program }),
    env: serverEnv(),
  });
  const [printed] = await once(child.stdout, 'data');
  const pid = Number(/pid (\d+)/.exec(String(printed))![1]);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
  expect(isAlive(pid)).toBe(false);
});
