import { expect, it } from 'vitest';
import { signal, stillLives, until } from '../../support/lifecycle/census.js';
import { buildFixture, familyLaunch, launchFamily, summaryOf } from '../../support/lifecycle/family.js';
import { rowOf } from '../../support/lifecycle/rows.js';
import { needs, takesLong } from '../../support/needs.js';
import { project } from '../../support/server.js';
import { rigFor } from './matrix.js';
import { close, expectEnded, livingMembersOf } from './scene.js';
import { QUICK_HEARTBEATS } from './session-faults.js';

needs('linux');

const python = rowOf('python');

it('refuses a launch at the limit, but waits for a teardown in progress', async (context) => {
  const rig = rigFor(context);
  const host = await rig.startServer({ env: { BREAKWATER_MAX_SESSIONS: '1' } });
  const launch = familyLaunch(python, buildFixture(python, rig.folder));
  const first = await launchFamily(rig, host, launch, 'paused');

  const refusal = await host.attempt('launch', launch);
  expect(refusal).toMatchObject({ isError: true, text: expect.stringContaining(first.session) });

  signal(first.worker, 'SIGSTOP');
  const closing = close(host, first);
  await until('The state', async () => (await summaryOf(host, first.session)).state, 'closing');
  expect(await host.sessions()).toMatchObject({
    capacity: { used: 1, limit: 1 },
    sessions: [
      {
        teardown: {
          pending_since: expect.any(String),
          survivors: expect.arrayContaining([first.worker.pid]),
        },
      },
    ],
  });

  const second = await launchFamily(rig, host, launch, 'paused');
  expect(livingMembersOf(first)).toEqual([]);
  await closing;
  await close(host, second);
  await expectEnded(rig, host, 'closed', 'closed');
});

it('replaces a stopped worker without overlap, until the restarts are used up', async (context) => {
  takesLong();
  const rig = rigFor(context);
  const host = await rig.startServer({ env: { ...QUICK_HEARTBEATS, BREAKWATER_MAX_SESSIONS: '1' } });
  const breakpoints = [{ file: 'exclusive.py', text: '@ready' }];
  const launch = {
    command: 'python3 exclusive.py',
    cwd: project('lifecycle'),
    breakpoints,
    restart_on_failure: 1,
  };
  const { session, stop } = (await host.call('launch', launch)).data;
  const worker = rig.watch((await summaryOf(host, session)).pids.worker!);

  signal(worker, 'SIGSTOP');
  const replaced = async () => {
    const { capacity, sessions } = await host.sessions();
    expect(capacity.used).toBe(1);
    return ![undefined, worker.pid].includes(sessions[0]!.pids.worker);
  };
  await until('The worker is replaced', replaced, true);
  expect(stillLives(worker)).toBe(false);
  // It gets this far only if the first program's daemon has let go of the lock.
  const again = await host.call('control', { action: 'wait' });
  expect(again.data.stop).toMatchObject({ reason: 'breakpoint', line: stop!.line });
  expect(again.text).toMatch(/heartbeat/);

  signal(rig.watch((await summaryOf(host, session)).pids.worker!), 'SIGKILL');
  await expectEnded(rig, host, 'failed');
  expect(await summaryOf(host, session)).toMatchObject({
    restarts: 1,
    reason: expect.stringMatching(/restart/),
  });
});

it('does not run a program again because it died', async (context) => {
  const rig = rigFor(context);
  const host = await rig.startServer();
  const launch = { ...familyLaunch(python, buildFixture(python, rig.folder)), restart_on_failure: 2 };
  const { session, program } = await launchFamily(rig, host, launch, 'running');
  signal(program, 'SIGKILL');
  await expectEnded(rig, host, 'exited');
  expect((await summaryOf(host, session)).restarts ?? 0).toBe(0);
});
