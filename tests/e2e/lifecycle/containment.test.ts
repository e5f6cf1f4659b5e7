import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, type TestContext } from 'vitest';
import { shellJoin } from '../../../src/support/text.js';
import { firstLine, startChild } from '../../support/children.js';
import { BIN, ROOT } from '../../support/environment.js';
import { killTogether, sight, signal, stillLives, treeOf, until } from '../../support/lifecycle/census.js';
import { buildFixture, familyLaunch, launchFamily } from '../../support/lifecycle/family.js';
import { rowOf } from '../../support/lifecycle/rows.js';
import { needs } from '../../support/needs.js';
import { PATIENT_MS, project } from '../../support/server.js';
import { rigFor } from './matrix.js';
import { close, expectEnded, setScene } from './scene.js';

needs('linux');

const python = rowOf('python');

function stageFor(context: TestContext, row = python) {
  const rig = rigFor(context);
  return { rig, row, sharedFolder: buildFixture(row, rig.folder) };
}

const pausedIn = (file: string, command: string) => ({
  command,
  cwd: project('lifecycle'),
  breakpoints: [{ file, text: '@ready' }],
});

it('reaps and names orphans that have cleared their environment', async (context) => {
  const rig = rigFor(context);
  const host = await rig.startServer();
  const { strays } = await launchFamily(rig, host, pausedIn('hiders.py', 'python3 hiders.py'), 'paused');
  const { text, data } = await host.call('control', { action: 'continue' });
  expect(data.reaped).toEqual(
    expect.arrayContaining(strays.map(({ pid }) => ({ pid, command: 'sleep 600' }))),
  );
  expect(text).toContain('sleep 600');
  await expectEnded(rig, host, 'exited');
});

it('keep_children spares the children and nothing else, at a close and at the death of the server', async (context) => {
  const { rig, sharedFolder } = stageFor(context);
  const host = await rig.startServer();
  const launch = { ...familyLaunch(python, sharedFolder), keep_children: true };
  const both = [
    await launchFamily(rig, host, launch, 'paused'),
    await launchFamily(rig, host, launch, 'running'),
  ];

  const { data } = await host.call<{ closed: unknown[] }>('close', { session: both[0]!.session });
  expect(data.closed).toMatchObject([{ verified: true, reaped: [] }]);
  expect((await host.sessions()).capacity.used).toBe(1);
  killTogether([host.server, both[1]!.worker]);

  const kept = both.flatMap(({ strays }) => strays.map(({ pid }) => `${pid} sleep 600`));
  await until('Left', () => rig.leftBeside().sort(), kept.sort());
});

it('reaps at the next start when every Breakwater process was killed', async (context) => {
  const stage = stageFor(context);
  const { rig } = stage;
  const { host, both } = await setScene(stage);
  const ours = [host.server, rig.guardianOf(host.server)!, ...both.map(({ worker }) => worker)];
  killTogether(ours);
  await until('Breakwater processes', () => ours.filter(stillLives), []);
  expect(both.flatMap(({ strays }) => strays).filter(stillLives)).toHaveLength(4);

  await rig.expectNothingBeside((await rig.startServer()).server);
});

it('ends when the parent between host and server dies, though stdin stays open', async (context) => {
  const stage = stageFor(context);
  const { host } = await setScene(stage, { launcher: true });
  expect(host.server.pid).not.toBe(host.child.pid);
  host.child.kill('SIGKILL');
  await stage.rig.expectNothingBeside();
});

it('starts the guardian with the first worker, outside its own tree, and replaces one that dies', async (context) => {
  const { rig, sharedFolder } = stageFor(context);
  const host = await rig.startServer({ env: { BREAKWATER_SPARE_WORKER: '0' } });
  await host.sessions();
  expect(rig.guardianOf(host.server)).toBeUndefined();
  const { worker } = await launchFamily(rig, host, familyLaunch(python, sharedFolder), 'running');

  const first = rig.guardianOf(host.server)!;
  signal(first, 'SIGKILL');
  const replaced = () => {
    const guardian = rig.guardianOf(host.server);
    return (
      guardian !== undefined &&
      guardian.pid !== first.pid &&
      !treeOf(host.server.pid).some(({ pid }) => pid === guardian.pid)
    );
  };
  await until('The guardian is replaced', replaced, true);

  killTogether([host.server, worker]);
  await rig.expectNothingBeside();
});

it('lets a paused attached program run on when server and worker are killed', async (context) => {
  const rig = rigFor(context);
  const cwd = project('lifecycle');
  const host = await rig.startServer();
  const program = startChild(process.execPath, ['--inspect=127.0.0.1:0', 'ticker.cjs'], { cwd });
  await firstLine(program);
  const { data } = await host.call('attach', {
    pid: program.pid,
    cwd,
    breakpoints: [{ file: 'ticker.cjs', text: '@tick' }],
  });
  expect((data.state === 'paused' ? data : (await host.call('control', { action: 'wait' })).data).state).toBe(
    'paused',
  );
  const ticks = () => statSync(path.join(cwd, 'ticks'), { throwIfNoEntry: false })?.size ?? 0;
  const before = ticks();

  killTogether([host.server, sight((await host.sessions()).sessions[0]!.pids.worker!)!]);

  await rig.expectNothingBeside();
  await until('It ticks again', () => ticks() > before + 2, true);
});

it('contains a copy of itself, whose own teardowns leave the outer debug session alone', async (context) => {
  const { rig, sharedFolder } = stageFor(context);
  const host = await rig.startServer();
  const inner = JSON.stringify({ ...familyLaunch(python, sharedFolder), timeout_ms: PATIENT_MS });
  const outer = pausedIn('nested-host.mjs', shellJoin(['node', 'nested-host.mjs', BIN, inner]));
  const family = await launchFamily(rig, host, outer, 'paused');
  expect((await host.call('output', { since: 0 })).text).toContain('inner: paused, reaped 2');

  await close(host, family);

  // The inner server's guardian may have died with it, so its record can be left to the next start.
  await rig.expectNothingBeside(host.server, (await rig.startServer()).server);
});

describe('without root', () => {
  const NOBODY = 65534;

  /** The checkout may lie where another user cannot read it. */
  function copyPackage(name: string, to: string) {
    const [from, copy] = [ROOT, to].map((root) => path.join(root, 'node_modules', name)) as [string, string];
    if (statSync(copy, { throwIfNoEntry: false }) || !statSync(from, { throwIfNoEntry: false })) return;
    cpSync(from, copy, { recursive: true });
    const { dependencies = {} } = JSON.parse(readFileSync(path.join(from, 'package.json'), 'utf8'));
    for (const dependency of Object.keys(dependencies)) copyPackage(dependency, to);
  }

  it("reaps after a SIGKILL to the server's whole tree", async (context) => {
    const stage = stageFor(context, rowOf('javascript'));
    const { folder } = stage.rig;
    for (const name of ['dist', 'package.json'])
      cpSync(path.join(ROOT, name), path.join(folder, name), { recursive: true });
    copyPackage('winston', folder);
    const uid = process.getuid!() === 0 ? NOBODY : undefined;
    if (uid) execFileSync('chown', ['-RP', `${uid}:${uid}`, folder]);

    const bin = path.join(folder, path.relative(ROOT, BIN));
    const { host, both } = await setScene(stage, { bin, uid, env: { HOME: folder } });
    expect(statSync(`/proc/${both[0].self.pid}`).uid).not.toBe(0);
    killTogether(treeOf(host.server.pid));

    await stage.rig.expectNothingBeside();
  });
});
