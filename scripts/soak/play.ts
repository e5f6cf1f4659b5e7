import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { State } from '../../src/protocol/results.js';
import { carrying, sight, stillLives, until } from '../../tests/support/lifecycle/census.js';
import { buildFixture, familyLaunch, summaryOf } from '../../tests/support/lifecycle/family.js';
import type { Host } from '../../tests/support/lifecycle/host.js';
import { newTag, type Rig } from '../../tests/support/lifecycle/rig.js';
import { SERVER_FAULTS, SESSION_FAULTS, type Target } from './faults.js';
import type { Plan } from './plans.js';

export const SOAK_ENV = { BREAKWATER_HEALTH_INTERVAL_MS: '3000', BREAKWATER_KILL_GRACE_MS: '2000' };

/** Launches, and returns the debug session's id at the planned moment. */
async function reachMoment(
  host: Host,
  launch: Record<string, unknown>,
  { after, ms }: Plan['moment'],
): Promise<string> {
  const { data, text } = await host.call(
    'launch',
    after === 'launch' ? { ...launch, timeout_ms: ms } : launch,
  );
  if (after !== 'launch' && data.state !== 'paused') throw new Error(`It did not pause: ${text}`);
  if (after === 'pause') await sleep(ms);
  if (after === 'continue')
    await host.call('control', { session: data.session, action: 'continue', timeout_ms: ms });
  return data.session;
}

async function aim(host: Host, session: string, folder: string): Promise<Target & { state: State }> {
  await until(
    'It has a worker',
    async () => (await summaryOf(host, session)).pids.worker !== undefined,
    true,
  );
  const { pids, state, reason } = await summaryOf(host, session);
  const [worker, adapter, program] = [pids.worker, pids.adapter, pids.program].map((pid) =>
    pid ? sight(pid) : undefined,
  );
  if (!worker) throw new Error(`It was ${state} before the fault: ${reason}`);
  return { host, session, folder, worker, adapter, program, state };
}

/** Plays one plan to its end, and returns the state that its fault met. Throws at a miss. */
export async function play(
  rig: Rig,
  longLived: Host,
  { row, fault, moment, stubborn }: Plan,
): Promise<State> {
  const [sessionFault, serverFault] = [SESSION_FAULTS[fault], SERVER_FAULTS[fault]];
  const host = serverFault ? await rig.startServer({ env: SOAK_ENV }) : longLived;
  const folder = buildFixture(row, rig.folder);
  const tag = newTag();
  const launch = {
    ...familyLaunch(row, folder, stubborn ? 'family stubborn' : 'family'),
    env: { [tag]: '1' },
  };
  const target = await aim(host, await reachMoment(host, launch, moment), folder);

  await (sessionFault?.inject ?? serverFault!)(target);

  const mortal = serverFault ? [target.worker, host.server] : [target.worker];
  await until('Left behind', () => [...mortal.filter(stillLives), ...carrying(tag)], []);
  if (sessionFault) {
    const outcome = async (): Promise<unknown> => {
      const summary = await summaryOf(host, target.session);
      return sessionFault.endings.includes(summary.state) && !summary.teardown ? 'ended' : summary;
    };
    await until('sessions', outcome, 'ended');
  }
  rmSync(folder, { recursive: true, force: true });
  return target.state;
}
