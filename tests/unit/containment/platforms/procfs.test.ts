import { expect, it } from 'vitest';
import { fileLocksIn, parseStat } from '../../../../src/containment/platforms/procfs.js';

it('is not misled by a name that looks like the fields after it', () => {
  const text = '70 (a) Z 1 1 1 (b) S 69 70 33 0 -1 4194304 102 0 0 0 0 0 0 0 20 0 3 0 129752 3133440 393\n';
  expect(parseStat(text)).toEqual({
    pid: 70,
    parent: 69,
    session: 33,
    start: '129752',
    zombie: false,
    threads: 3,
  });
});

it.each(['', '70 (a) S 69 70'])('reads no process from %j', (text) => {
  expect(parseStat(text)).toBeUndefined();
});

it('reads the soft file-locks limit, and nothing from the default', () => {
  expect(fileLocksIn('Max open files  20  20  files\nMax file locks  77  unlimited  locks\n')).toBe(77);
  expect(fileLocksIn('Max file locks  unlimited  unlimited  locks\n')).toBeUndefined();
});
