// The faults that the server outlives.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import type { Reaped } from '../../../src/protocol/results.js';
import { signal, until, type Sighting } from '../../support/lifecycle/census.js';
import { buildFixture, familyLaunch, type Family } from '../../support/lifecycle/family.js';
import { close, expectEnded, livingMembersOf, setScene, type Faults, type Stage } from './scene.js';

/** The leak probe fires 1.5 s after a close. Its silence raises no event, so this wait is a plain one. */
const PAST_LEAK_PROBE_MS = 2000;
/** Rare enough that a healthy worker on a busy machine misses no three in a row. */
export const QUICK_HEARTBEATS = { BREAKWATER_HEALTH_INTERVAL_MS: '3000', BREAKWATER_KILL_GRACE_MS: '1000' };

function expectStraysIn(reaped: Reaped[] | undefined, { strays }: Family) {
  const named = strays.map(({ pid }) => ({ pid, command: expect.stringContaining('sleep 600') }));
  expect(reaped).toEqual(expect.arrayContaining(named));
}

/** Kills one process of each debug session, with a call in flight on the running one. */
async function kill(
  stage: Stage,
  victim: (family: Family) => Sighting,
  state: 'failed' | 'exited',
  cause: RegExp,
) {
  const { host, both, paused, running } = await setScene(stage);
  const inFlight = host.attempt('control', { session: running.session, action: 'wait' });
  await host.sessions();
  for (const family of both) signal(victim(family), 'SIGKILL');
  expect((await inFlight).text).toMatch(cause);
  await expectEnded(stage.rig, host, state, state);
  expect((await host.attempt('control', { session: paused.session, action: 'wait' })).text).toMatch(cause);
}

async function launchBrokenDebugger({ rig, row }: Stage, misdeed: string, env = {}) {
  const folder = buildFixture(row, rig.folder);
  const script = path.join(folder, 'broken-debugger');
  const lines = [
    '#!/bin/sh',
    'echo last-words-on-stderr >&2',
    'setsid sleep 600 &',
    misdeed,
    'exec sleep 600',
  ];
  writeFileSync(script, lines.join('\n'), { mode: 0o755 });
  const host = await rig.startServer({ env: { ...row.env, BREAKWATER_START_TIMEOUT_MS: '8000', ...env } });
  const launch = host.attempt('launch', {
    ...familyLaunch(row, folder),
    ...row.withFakeDebugger(folder, script),
  });
  await rig.addBystander();
  expect((await launch).text).toContain('last-words-on-stderr');
  await expectEnded(rig, host, 'failed');
}

export const sessionFaults: Faults = {
  async close(stage) {
    const { host, both } = await setScene(stage);
    for (const family of both) expectStraysIn((await close(host, family)).reaped, family);
    await sleep(PAST_LEAK_PROBE_MS);
    await expectEnded(stage.rig, host, 'closed', 'closed');
    expect(host.timesLogged('Force killing')).toBe(0);
  },

  async 'the program ends by itself, and its descendants keep stdout open'(stage) {
    const { host, both, touch } = await setScene(stage, { ownFolder: true });
    touch('stop');
    for (const family of both) {
      const action = family.state === 'paused' ? 'continue' : 'wait';
      const { data } = await host.call('control', { session: family.session, action });
      expect(data).toMatchObject({ state: 'exited', exit: { code: 0 } });
      expect(livingMembersOf(family)).toEqual([]);
      expectStraysIn(data.reaped, family);
    }
    await expectEnded(stage.rig, host, 'exited', 'exited');
    expect(host.timesLogged('Force killing')).toBe(0);
  },

  async 'close twice, on a program that ignores SIGTERM'(stage) {
    const { host, both } = await setScene(stage, { mode: 'family stubborn' });
    await Promise.all([...both, ...both].map((family) => close(host, family)));
    await expectEnded(stage.rig, host, 'closed', 'closed');
    expect(host.timesLogged('Force killing')).toBe(0);
  },

  async 'close during launch'({ rig, row, sharedFolder }) {
    const host = await rig.startServer({ env: row.env });
    await rig.addBystander();
    // Once as soon as there is a worker, and once as soon as that has started something.
    for (const [index, processes] of [1, 2].entries()) {
      const launch = host.attempt('launch', familyLaunch(row, sharedFolder));
      const started = async () =>
        Object.keys((await host.sessions()).sessions[index]?.pids ?? {}).length >= processes;
      await until('The launch has begun', started, true);
      const { data } = await host.call<{ closed: unknown[] }>('close');
      expect(data.closed).toMatchObject([{ verified: true }]);
      await launch;
    }
    await expectEnded(rig, host, 'closed', 'closed');
    expect(host.timesLogged('Force killing')).toBe(0);
  },

  async "close racing the program's exit"(stage) {
    const { host, paused, running, touch } = await setScene(stage, { ownFolder: true });
    touch('stop');
    const resumed = host.attempt('control', { session: paused.session, action: 'continue' });
    const lastMoment = until('The program', () => livingMembersOf(running).includes(running.self), false);
    await Promise.all([close(host, paused), lastMoment.then(() => close(host, running)), resumed]);
    await expectEnded(stage.rig, host, 'closed', 'closed');
    expect(host.timesLogged('Force killing')).toBe(0);
  },

  'SIGKILL to the worker': (stage) => kill(stage, ({ worker }) => worker, 'failed', /worker.*SIGKILL/i),

  'SIGKILL to the program': (stage) => kill(stage, ({ program }) => program, 'exited', /SIGKILL|killed/i),

  async 'SIGSTOP to the worker, then close'(stage) {
    const { host, both } = await setScene(stage, { env: { BREAKWATER_KILL_GRACE_MS: '500' } });
    for (const { worker } of both) signal(worker, 'SIGSTOP');
    await Promise.all(both.map((family) => close(host, family)));
    await expectEnded(stage.rig, host, 'closed', 'closed');
    expect(host.timesLogged('Force killing')).toBe(both.length);
  },

  async 'SIGSTOP to the worker, and no close'(stage) {
    const { host, both } = await setScene(stage, { env: QUICK_HEARTBEATS });
    for (const { worker } of both) signal(worker, 'SIGSTOP');
    await expectEnded(stage.rig, host, 'failed', 'failed');
    for (const { reason } of (await host.sessions()).sessions) expect(reason).toMatch(/heartbeat/);
    expect(host.timesLogged('Force killing')).toBe(both.length);
  },
};

/** For rows whose debugger is a process of its own. */
export const separateDebuggerFaults: Faults = {
  'SIGKILL to the debugger': (stage) => kill(stage, ({ adapter }) => adapter!, 'failed', /debugger died/i),
};

export const brokenDebuggerFaults: Faults = {
  'the debugger never answers': (stage) => launchBrokenDebugger(stage, ':'),

  'the debugger writes garbage': (stage) =>
    launchBrokenDebugger(stage, String.raw`printf 'Content-Length: 5\r\n\r\n{{{{{\377\000 junk\r\n\r\n'`),
};
