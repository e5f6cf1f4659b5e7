import { mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { HISTORY_LIMIT, RecordStore } from '../../../src/containment/record-store.js';
import type { SessionRecord } from '../../../src/containment/record.js';
import { loggerFrom } from '../../../src/support/logger.js';
import { tempDir } from '../../support/server.js';

function setUp(files: Record<string, string> = {}) {
  const home = tempDir();
  const [open, history] = [path.join(home, 'records'), path.join(home, 'history')];
  mkdirSync(open);
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(open, name), text);
  const lines: string[] = [];
  const store = new RecordStore(
    home,
    loggerFrom((level, text) => lines.push(`${level} ${text}`)),
  );
  return { store, open, history, lines };
}

const record = (id: string): SessionRecord => ({ version: 1, id, processes: [] });

it('replaces a record whole and privately, and leaves an unchanged one alone', () => {
  const { store, open } = setUp();
  const stats = () => statSync(path.join(open, 'a.json'));
  store.save(record('a'));
  const first = stats();
  store.save(record('a'));
  expect(stats().ino).toBe(first.ino);
  store.save({ ...record('a'), state: 'paused' });
  expect(stats().ino).not.toBe(first.ino);
  expect(stats().mode & 0o777).toBe(0o600);
  expect(readdirSync(open)).toEqual(['a.json']);
  expect(store.read()).toEqual([{ ...record('a'), state: 'paused' }]);
});

it('accepts missing and unknown fields, and drops unsound ones', () => {
  const sound = { role: 'worker', pid: 9, start: '5' };
  const processes = [
    sound,
    { pid: 0, start: '5' },
    { pid: -1, start: '5' },
    { pid: 8 },
    { pid: 7, start: '' },
    null,
  ];
  const { store, lines } = setUp({
    'a.json': '{}',
    'b.json': JSON.stringify({
      id: '../b',
      colour: 'red',
      server: { pid: 4 },
      marks: 3,
      scratch: [],
      processes,
    }),
  });
  expect(store.read()).toEqual([record('a'), { ...record('b'), colour: 'red', processes: [sound] }]);
  expect(lines).toEqual([]);
});

it('sets a damaged record aside, with one warning, and reads the rest', () => {
  const { store, history, lines } = setUp({ 'a.json': '{"versi', 'b.json': '[]', 'c.json': '{}' });
  expect(store.read()).toEqual([record('c')]);
  store.read();
  expect(readdirSync(history)).toEqual(['a.json.damaged', 'b.json.damaged']);
  expect(lines).toEqual([
    expect.stringMatching(/^warn .*a\.json is damaged/),
    expect.stringMatching(/^warn .*b\.json/),
  ]);
});

it('keeps only the latest closed records', () => {
  const { store, history } = setUp();
  const ids = Array.from({ length: HISTORY_LIMIT + 3 }, (_, index) => String(1000 + index));
  for (const id of ids) store.close(record(id), 'server');
  expect(readdirSync(history)).toEqual(ids.slice(3).map((id) => `${id}.json`));
});

it('expires old files, except the records that are still in use', () => {
  const { store, open } = setUp({
    'old.json': '{}',
    'old.json.7.tmp': '',
    'used.json': '{}',
    'young.json': '{}',
  });
  for (const name of ['old.json', 'old.json.7.tmp', 'used.json']) utimesSync(path.join(open, name), 1, 1);
  store.expire(new Set(['used']));
  expect(readdirSync(open)).toEqual(['used.json', 'young.json']);
});
