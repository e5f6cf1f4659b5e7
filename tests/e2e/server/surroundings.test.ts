// The server's own files fail it: its installation, its home and its cache.
import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { ROOT } from '../../support/environment.js';
import { expectAllToDie, isAlive } from '../../support/processes.js';
import { localsOf, PATIENT_MS, project, startServer, tempDir } from '../../support/server.js';

/** The daemon ends by itself, later than any wait for it. */
const WITH_DAEMON = `const options = { detached: true, stdio: 'ignore', env: {} };
const daemon = require('node:child_process').spawn('/bin/sleep', ['${(2 * PATIENT_MS) / 1000}'], options).pid;
console.log(daemon);
`;
const LAUNCH = { command: 'node a.js', breakpoints: ['a.js:3'] };

test('with its installation removed, the server says so, and all is reaped even when it is killed', async () => {
  const installation = tempDir();
  for (const name of ['dist', 'package.json'])
    cpSync(path.join(ROOT, name), path.join(installation, name), { recursive: true });
  symlinkSync(path.join(ROOT, 'node_modules'), path.join(installation, 'node_modules'));
  // At the default level nothing has been logged, so the logger is among what can no longer be loaded.
  const { call, attempt, pid } = await startServer({
    bin: path.join(installation, 'dist/breakwater.cjs'),
    flags: ['--structured', '--log-level', 'warn'],
    cwd: project({ 'a.js': WITH_DAEMON }),
  });
  const daemons = [await call('launch', LAUNCH), await call('launch', LAUNCH)].map((reply) =>
    Number(localsOf(reply).daemon),
  );
  const { sessions } = (await call<Sessions>('sessions')).data;
  rmSync(installation, { recursive: true });

  // The first takes the spare worker, and the second has to fork one.
  for (const given of [LAUNCH, LAUNCH, { config: 'any' }])
    expect((await attempt('launch', given)).text).toMatch(
      /installation has been removed.*restart the MCP server/,
    );
  process.kill(sessions[0]!.pids.worker!, 'SIGKILL');
  expect((await attempt('close', { session: 's1' })).text).toContain('s1 closed');
  expect(daemons.map(isAlive)).toEqual([false, true]);

  process.kill(pid, 'SIGKILL');
  await expectAllToDie([...daemons, sessions[1]!.pids.worker!]);
});

test('with no writable home, a launch says what that costs and how to fix it', async () => {
  const cwd = project({ 'a.js': '\n\nconsole.log(1);\n', file: '' });
  const home = path.join(cwd, 'file/home');
  const { call } = await startServer({ cwd, env: { BREAKWATER_HOME: home } });
  const { data } = await call('launch', LAUNCH);
  expect(data.state).toBe('paused');
  expect(data.notes).toEqual([
    expect.stringMatching(/left behind if this server is killed.*file.home.*BREAKWATER_HOME/),
  ]);
});

test('a cache whose files were deleted is made again', async () => {
  const home = tempDir();
  const { call } = await startServer({
    cwd: project({ 'a.py': 'n = 1\nprint(n)\n' }),
    env: { BREAKWATER_HOME: home },
  });
  for (const lost of [/\.pyc?$/, /./, /^$/]) {
    expect((await call('launch', { command: 'python3 a.py', breakpoints: ['a.py:2'] })).data.stop?.line).toBe(
      2,
    );
    await call('close');
    for (const entry of readdirSync(path.join(home, 'cache'), { recursive: true, withFileTypes: true }))
      if (entry.isFile() && lost.test(entry.name))
        rmSync(path.join(entry.parentPath, entry.name), { force: true });
  }
});
