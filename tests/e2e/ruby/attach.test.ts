import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { needs, RUBY } from '../../support/needs.js';
import { isAlive } from '../../support/processes.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { RUBIES } from './support.js';

needs(...RUBY);

const COUNTER = `require 'debug/open_nonstop'
count = 0
loop do
  count += 1
  File.write('count', '.', mode: 'a')
  sleep 0.02
end
`;

async function startCounter(ruby: string, env: Record<string, string>) {
  const cwd = project({ 'counter.rb': COUNTER, count: '' });
  const child = spawn(ruby, ['counter.rb'], {
    cwd,
    env: { ...process.env, RUBY_DEBUG_SOCK_DIR: cwd, ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  const count = () => readFileSync(`${cwd}/count`).length;
  const expectToMove = () => expect.poll(count).toBeGreaterThan(count() + 2);
  await expect.poll(() => said).toContain('can attach');
  await expectToMove();
  return { cwd, pid: child.pid!, port: Number(/:(\d+)\)/.exec(said)?.[1]), expectToMove };
}

describe.each(RUBIES)('$title', ({ ruby }) => {
  needs(ruby);
  test('attaches by pid, twice, and leaves the program running', async () => {
    const { call } = await startServer();
    const { cwd, pid, expectToMove } = await startCounter(ruby, {});
    for (let round = 0; round < 2; round++) {
      const stop = await call('attach', { pid, cwd, breakpoints: ['counter.rb:5'] });
      expect(stop.data.stop).toMatchObject({ reason: 'breakpoint', line: 5 });
      expect(Number(localsOf(stop).count)).toBeGreaterThan(0);
      await call('close');
      await expectToMove();
    }
  });

  test('attaches by port, and lets the program go when the worker is killed', async () => {
    const { call } = await startServer();
    const { cwd, pid, port, expectToMove } = await startCounter(ruby, { RUBY_DEBUG_PORT: '0' });
    const breakpoints = [{ file: 'counter.rb', line: 5, hit: '2' }];
    const stop = await call('attach', { port, language: 'ruby', cwd, breakpoints, restart_on_failure: 0 });
    expect(stop.data.stop).toMatchObject({ line: 5, hit: 2 });
    const { data } = await call<{ sessions: { pids: { worker: number } }[] }>('sessions');
    process.kill(data.sessions[0]!.pids.worker, 'SIGKILL');
    await expectToMove();
    expect(isAlive(pid)).toBe(true);
  });
});
