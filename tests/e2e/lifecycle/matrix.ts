import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, type TestContext } from 'vitest';
import type { Sessions } from '../../../src/protocol/results.js';
import { QUICK_REAPING, startHttpServer } from '../../support/http.js';
import type { LanguageRow } from '../../support/language-row.js';
import { buildFixture, familyLaunch } from '../../support/lifecycle/family.js';
import { Rig } from '../../support/lifecycle/rig.js';
import { launchPair, type Faults, type Stage } from './scene.js';
import { needs } from '../../support/needs.js';

/** A rig that is cleared after the test. It takes the test's context, as concurrent tests must. */
export function rigFor({ onTestFinished }: TestContext) {
  const rig = new Rig();
  onTestFinished(() => rig.dispose());
  return rig;
}

async function httpClientVanishes({ rig, row, sharedFolder }: Stage, { onTestFinished }: TestContext) {
  const server = await startHttpServer({ env: { ...row.env, ...rig.env, ...QUICK_REAPING } }, onTestFinished);
  const client = await server.connect();
  await launchPair(rig, client, familyLaunch(row, sharedFolder));
  await client.abandon();
  await rig.expectNothingBeside(server);
  const { data } = await (await server.connect()).call<Sessions>('sessions');
  expect(data).toMatchObject({ capacity: { used: 0 }, sessions: [] });
  expect(server.log()).toContain('Reaping stale HTTP session');
  expect(server.log()).not.toContain('Force killing');
}

/** Plays each fault on the row. `-t "matrix: TITLE "` selects one row. */
export function describeMatrix(row: LanguageRow, faults: Faults) {
  describe(`matrix: ${row.title}`, () => {
    // The tests' count of processes reads /proc.
    const ready = needs('linux', ...row.needs);
    let parent: string;
    let sharedFolder: string;
    beforeAll(() => {
      parent = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'bw-test-')));
      if (ready) sharedFolder = buildFixture(row, parent);
    });
    afterAll(() => rmSync(parent, { recursive: true, force: true }));

    // Alone and first, which also provisions the debugger and fills the build caches for the rest.
    it('an HTTP client vanishes', (context) =>
      httpClientVanishes({ rig: rigFor(context), row, sharedFolder }, context));

    for (const [title, play] of Object.entries(faults)) {
      it.concurrent(title, (context) => play({ rig: rigFor(context), row, sharedFolder }));
    }
  });
}
