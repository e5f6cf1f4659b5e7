// The faults that end a server.
import { expect } from 'vitest';
import type { OutputPage } from '../../../src/protocol/results.js';
import { killTogether, signal, stillLives, treeOf, until } from '../../support/lifecycle/census.js';
import { familyLaunch, launchFamily, summaryOf } from '../../support/lifecycle/family.js';
import type { Host } from '../../support/lifecycle/host.js';
import { close, expectEnded, livingMembersOf, setScene, type Faults, type Stage } from './scene.js';

type Scene = Awaited<ReturnType<typeof setScene>>;

/** A server that is given the chance cleans up by itself, before it exits. */
async function expectOrderlyExit({ rig }: Stage, { host, both }: Scene) {
  await until('The server lives', () => stillLives(host.server), false);
  expect(both.flatMap(livingMembersOf)).toEqual([]);
  await rig.expectNothingBeside();
  expect(host.timesLogged('Force killing')).toBe(0);
}

function orderly(end: (host: Host) => void) {
  return async (stage: Stage) => {
    const scene = await setScene(stage);
    end(scene.host);
    await expectOrderlyExit(stage, scene);
  };
}

function abrupt(kill: (scene: Scene) => void) {
  return async (stage: Stage) => {
    kill(await setScene(stage));
    await stage.rig.expectNothingBeside();
  };
}

export const serverFaults: Faults = {
  'the client closes stdin': orderly((host) => host.closeStdin()),

  async 'the client closes both pipes during heavy output'(stage) {
    const scene = await setScene(stage, { ownFolder: true });
    const {
      host,
      running: { session },
    } = scene;
    scene.touch('flood');
    const flooding = async () =>
      (await host.call<OutputPage>('output', { session, tail: 1 })).data.cursor > 100_000;
    await until('The output floods', flooding, true);
    const inFlight = host.attempt('control', { session, action: 'wait' });
    await host.sessions();
    host.closeAllPipes();
    await expect(inFlight).rejects.toThrow(/closed/);
    await expectOrderlyExit(stage, scene);
  },

  'SIGTERM to the server': orderly(({ server }) => signal(server, 'SIGTERM')),
  'SIGINT to the server': orderly(({ server }) => signal(server, 'SIGINT')),
  'SIGHUP to the server': orderly(({ server }) => signal(server, 'SIGHUP')),

  'SIGKILL to the server': abrupt(({ host }) => signal(host.server, 'SIGKILL')),
  'SIGKILL to the server and the worker': abrupt(({ host, both }) =>
    killTogether([host.server, ...both.map(({ worker }) => worker)]),
  ),
  "SIGKILL to the server's process group": abrupt(
    ({ host }) => void process.kill(-host.server.pid, 'SIGKILL'),
  ),
  "SIGKILL to the server's whole tree": abrupt(({ host }) => killTogether(treeOf(host.server.pid))),

  async 'a second server with the same home starts, and is SIGKILLed'(stage) {
    const { rig, row, sharedFolder } = stage;
    const { host, both } = await setScene(stage);
    const members = both.flatMap(livingMembersOf);
    const second = await rig.startServer({ env: row.env });
    const doomed = await launchFamily(rig, second, familyLaunch(row, sharedFolder), 'paused');

    signal(second.server, 'SIGKILL');
    await until("The second server's processes", () => livingMembersOf(doomed), []);
    const owners = () => [...new Set(rig.openRecords().map(({ server }) => server?.pid))];
    await until('The owners of open records', owners, [host.server.pid]);

    expect(both.flatMap(livingMembersOf)).toEqual(members);
    for (const family of both) {
      expect((await summaryOf(host, family.session)).state).toBe(family.state);
      await close(host, family);
    }
    await expectEnded(rig, host, 'closed', 'closed');
  },
};
