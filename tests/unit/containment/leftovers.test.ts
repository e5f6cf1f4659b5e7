import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { startTimeOf } from '../../../src/containment/identity.js';
import { readRecords, recover } from '../../../src/containment/leftovers.js';
import { newMarks } from '../../../src/containment/marks.js';
import { RecordStore } from '../../../src/containment/record-store.js';
import { thisServer, type Owner, type SessionRecord } from '../../../src/containment/record.js';
import { silentLogger } from '../../../src/support/logger.js';
import { startChild } from '../../support/children.js';
import { isAlive } from '../../support/processes.js';
import { tempDir } from '../../support/server.js';

/** This process's pid, as an earlier process held it. */
const dead: Owner = { ...thisServer(), start: '1' };

function setUp(changes: Partial<SessionRecord>) {
  const home = tempDir();
  const { pid } = startChild('sleep', ['600']);
  const scratch = path.join(home, 'bw-0123456789ab');
  mkdirSync(scratch);
  const store = new RecordStore(home, silentLogger);
  const processes = [{ role: 'worker' as const, pid, start: startTimeOf(pid)! }];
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
  ['a living server', { server: thisServer() }, 'live', { alive: true, open: true }],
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
  ['a later version', { server: dead, version: 2 }, 'foreign', { alive: true, open: true }],
  ['no server', {}, 'foreign', { alive: true, open: true }],
])('a start finds the record of %s', async (_name, changes, standing, expected) => {
  const { home, pid, scratch, store } = setUp(changes);
  const leftovers = expected.alive ? [] : [{ pid }];
  expect(await readRecords(home)).toMatchObject([{ standing, leftovers }]);
  expect(isAlive(pid)).toBe(true);

  await recover(store, thisServer, silentLogger);

  expect({ alive: isAlive(pid), open: store.read().length > 0 }).toEqual(expected);
  expect(existsSync(scratch)).toBe(expected.open);
});

it("removes no folder that does not bear the record's name", async () => {
  const precious = tempDir();
  const { store } = setUp({ server: dead, scratch: precious });
  await recover(store, thisServer, silentLogger);
  expect(store.read()).toEqual([]);
  expect(existsSync(precious)).toBe(true);
});
