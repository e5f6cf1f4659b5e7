import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { startTimeOf } from '../../../src/containment/identity.js';
import { readRecords, recover, standingOf } from '../../../src/containment/leftovers.js';
import { newMarks } from '../../../src/containment/marks.js';
import { RecordStore } from '../../../src/containment/record-store.js';
import { thisServer, type Owner, type SessionRecord } from '../../../src/containment/record.js';
import { silentLogger } from '../../../src/support/logger.js';
import { startChild } from '../../support/children.js';
import { needs } from '../../support/needs.js';
import { isAlive } from '../../support/processes.js';
import { tempDir } from '../../support/server.js';

const here = await thisServer();
/** This process's pid, as an earlier process held it. */
const dead: Owner = { ...here, start: '1' };

async function setUp(changes: Partial<SessionRecord>) {
  const home = tempDir();
  const { pid } = startChild('sleep', ['600']);
  const scratch = path.join(home, 'bw-0123456789ab');
  mkdirSync(scratch);
  const store = new RecordStore(home, silentLogger);
  const processes = [{ role: 'worker' as const, pid, start: (await startTimeOf(pid))! }];
  store.save({ version: 1, id: '1-0123456789ab', marks: newMarks(), scratch, processes, ...changes });
  return { home, pid, scratch, store };
}

it.each<[string, Partial<SessionRecord>, string, { alive: boolean; open: boolean }]>([
  ['a dead server', { server: dead }, 'orphaned', { alive: false, open: false }],
  [
    'a dead server under an earlier host name',
    { server: { ...dead, host: 'old' } },
    'orphaned',
    { alive: false, open: false },
  ],
  ['a living server', { server: here }, 'live', { alive: true, open: true }],
  ['an earlier boot', { server: { ...dead, boot: 'old' } }, 'rebooted', { alive: true, open: false }],
  [
    'another machine',
    { server: { ...dead, host: 'far', boot: 'far' } },
    'foreign',
    { alive: true, open: true },
  ],
  [
    'another container',
    { server: { ...dead, namespace: 'pid:[1]' } },
    'foreign',
    { alive: true, open: true },
  ],
  [
    'a server whose boot id could not be read',
    { server: { ...dead, boot: '' } },
    'foreign',
    { alive: true, open: true },
  ],
  [
    'a server whose start time could not be read',
    { server: { ...here, start: '' } },
    'live',
    { alive: true, open: true },
  ],
  ['a later version', { server: dead, version: 2 }, 'foreign', { alive: true, open: true }],
  ['no server', {}, 'foreign', { alive: true, open: true }],
])('a start finds the record of %s', async (_name, changes, standing, expected) => {
  // Boot ids and pid namespaces are Linux's.
  needs('linux');
  const { home, pid, scratch, store } = await setUp(changes);
  const leftovers = expected.alive ? [] : [{ pid }];
  expect(await readRecords(home)).toMatchObject([{ standing, leftovers }]);
  expect(isAlive(pid)).toBe(true);

  await recover(store, here, silentLogger);

  expect({ alive: isAlive(pid), open: store.read().length > 0 }).toEqual(expected);
  expect(existsSync(scratch)).toBe(expected.open);
});

it("removes no folder that does not bear the record's name", async () => {
  const precious = tempDir();
  const { store } = await setUp({ server: dead, scratch: precious });
  await recover(store, here, silentLogger);
  expect(store.read()).toEqual([]);
  expect(existsSync(precious)).toBe(true);
});

it("knows a Mac's records by its boot session, after its host name has changed", async () => {
  const mac = { ...here, boot: '', bootSession: 'A' };
  const standing = (bootSession?: string) =>
    standingOf(
      { version: 1, id: '1', processes: [], server: { ...mac, start: '1', host: 'old', bootSession } },
      mac,
    );
  expect(await Promise.all(['A', 'B', undefined].map(standing))).toEqual(['orphaned', 'foreign', 'foreign']);
});
