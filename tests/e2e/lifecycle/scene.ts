import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Closed, State } from '../../../src/protocol/results.js';
import type { LanguageRow } from '../../support/language-row.js';
import { stillLives, until } from '../../support/lifecycle/census.js';
import {
  buildFixture,
  familyLaunch,
  launchFamily,
  type Family,
  type Tools,
} from '../../support/lifecycle/family.js';
import type { Host, HostOptions } from '../../support/lifecycle/host.js';
import type { Rig } from '../../support/lifecycle/rig.js';

/** What a fault is played on. */
export interface Stage {
  rig: Rig;
  row: LanguageRow;
  /** A built fixture that other tests use at the same time. */
  sharedFolder: string;
}

export type Faults = Record<string, (stage: Stage) => Promise<void>>;

interface SceneOptions extends HostOptions {
  mode?: string;
  /** For a fault that puts a file in the program's folder. */
  ownFolder?: boolean;
}

export async function launchPair(rig: Rig, tools: Tools, launch: Record<string, unknown>) {
  const pair = await Promise.all([
    launchFamily(rig, tools, launch, 'paused'),
    launchFamily(rig, tools, launch, 'running'),
  ]);
  await rig.addBystander();
  return pair;
}

/** One server with two debug sessions, so that each fault meets a paused program and a running one. */
export async function setScene({ rig, row, sharedFolder }: Stage, options: SceneOptions = {}) {
  const folder = options.ownFolder ? buildFixture(row, rig.folder) : sharedFolder;
  const host = await rig.startServer({ ...options, env: { ...row.env, ...options.env } });
  const both = await launchPair(rig, host, familyLaunch(row, folder, options.mode));
  const touch = (name: string) => writeFileSync(path.join(folder, name), '');
  return { host, both, paused: both[0], running: both[1], touch };
}

export function livingMembersOf({ worker, adapter, program, self, strays }: Family) {
  return [worker, adapter ?? [], program, self, strays].flat().filter(stillLives);
}

/**
 * Closes the debug session, which must be gone by the time a reply says `verified`. A `close` is bounded, so on a busy
 * machine it may first name survivors instead.
 */
export async function close(host: Host, family: Family) {
  let closed: Closed | undefined;
  const verified = async () => {
    [closed] = (await host.call<{ closed: Closed[] }>('close', { session: family.session })).data.closed;
    expect(closed).toMatchObject({ session: family.session, verified: closed?.survivors.length === 0 });
    return closed?.verified;
  };
  await until('close is verified', verified, true);
  expect(livingMembersOf(family)).toEqual([]);
  return closed!;
}

/** With the server still there: nothing else is, every slot is free, and `sessions` says how each one ended. */
export async function expectEnded(rig: Rig, host: Host, ...states: State[]) {
  await rig.expectNothingBeside(host.server);
  const status = async () => {
    const { capacity, sessions } = await host.sessions();
    return {
      used: capacity.used,
      states: sessions.map(({ state }) => state),
      pending: sessions.some((s) => s.teardown),
    };
  };
  await until('sessions', status, { used: 0, states, pending: false });
  expect(host.timesLogged('leaked worker')).toBe(0);
}
