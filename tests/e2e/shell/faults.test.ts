// The fault matrix of the shell's background server. What follows a server's end is the same in every language.
import { once } from 'node:events';
import { cpSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { ROOT } from '../../support/environment.js';
import { signal } from '../../support/lifecycle/census.js';
import { needs } from '../../support/needs.js';
import { tempDir } from '../../support/server.js';
import { openShell, PATIENTLY, type Shell } from './support.js';

beforeEach(() => needs('linux'));

const FILES = {
  'a.py': 'import subprocess\nsubprocess.Popen(["sleep", "600"], start_new_session=True)\nprint("here")\n',
  'wait.js': 'setInterval(() => {}, 1000);\n',
};
const LAUNCH = ['launch', '-b', 'a.py:3', ...PATIENTLY, '--', 'python3', 'a.py'];

async function pausedWithDaemon(first: Shell = {}) {
  const shell = openShell(FILES);
  expect((await shell.run(LAUNCH, first)).out).toContain('s1 paused');
  await shell.rig.addBystander();
  return shell;
}

test('SIGKILL leaves nothing; commands that come at once then start one server, which only this user can reach', async () => {
  const { rig, run, servers } = await pausedWithDaemon();
  signal(servers()[0]!, 'SIGKILL');
  await rig.expectNothingBeside();

  const replies = await Promise.all([1, 2, 3].map(() => run(LAUNCH)));
  expect(replies.map(({ out }) => out.slice(0, 9)).sort()).toEqual(['s1 paused', 's2 paused', 's3 paused']);
  expect(replies.map(({ err }) => err).join('')).toContain('had died');
  await expect.poll(() => servers().length).toBe(1);
  const folder = path.join(rig.home, 'shell');
  const modes = ['.', ...readdirSync(folder)].map((name) => statSync(path.join(folder, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600]);

  signal(servers()[0]!, 'SIGTERM');
  await rig.expectNothingBeside();
  expect(readdirSync(folder)).toEqual([]);
});

test('it closes its debug sessions and exits when idle, and the next command says so', async () => {
  const { rig, run } = await pausedWithDaemon({ env: { BREAKWATER_SHELL_IDLE_MS: '3000' } });
  await rig.expectNothingBeside();
  expect(await run(['control'])).toMatchObject({
    code: 1,
    err: expect.stringContaining('No command came for 3 s'),
  });
  expect((await run(['close', 'all'])).err).toBe('');
});

test('it exits when nobody can reach it any more', async () => {
  const { rig } = await pausedWithDaemon();
  rmSync(path.join(rig.home, 'shell'), { recursive: true });
  await rig.expectNothingBeside();
});

test('one of another build is replaced', async () => {
  const other = tempDir();
  for (const name of ['dist', 'package.json'])
    cpSync(path.join(ROOT, name), path.join(other, name), { recursive: true });
  const { rig, run, servers } = await pausedWithDaemon({ bin: path.join(other, 'dist/breakwater.cjs') });
  expect(await run(['sessions'])).toMatchObject({ code: 0, err: expect.stringContaining('another version') });
  expect(servers().map(({ command }) => command.includes(other))).toEqual([false]);
  await rig.expectNothingBeside(...servers());
});

test("a killed command's debug session stays usable, and a server's death during a call is an error", async () => {
  const { rig, start, run, servers } = openShell(FILES);
  const waiting = ['launch', ...PATIENTLY, 'node wait.js'];
  const programs = () => rig.processes().filter(({ command }) => /^\S*node wait\.js/.test(command)).length;
  const command = start(waiting);
  await expect.poll(programs).toBe(1);
  command.kill('SIGKILL');
  await once(command, 'exit');
  expect((await run(['sessions'])).out).toMatch(/s1 .*node wait\.js/);

  const reply = run(waiting);
  await expect.poll(programs).toBe(2);
  signal(servers()[0]!, 'SIGKILL');
  expect(await reply).toMatchObject({ code: 1, out: expect.stringContaining('ended during the call') });
  await rig.expectNothingBeside();
});
