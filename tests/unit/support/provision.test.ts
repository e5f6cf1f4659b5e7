import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { provision } from '../../../src/languages/shared/provision.js';
import { tempDir } from '../../support/server.js';

const filler = () =>
  vi.fn(async (folder: string) => {
    mkdirSync(path.join(folder, 'lib'));
    for (const file of ['tool', 'lib/part']) writeFileSync(path.join(folder, file), 'whole');
  });

test.each<[string, (folder: string) => void]>([
  ['one file is deleted', (folder) => rmSync(path.join(folder, 'lib/part'))],
  ['one file is emptied', (folder) => writeFileSync(path.join(folder, 'lib/part'), '')],
  [
    'every file is deleted',
    (folder) => ['tool', 'lib/part', '.files.json'].forEach((file) => rmSync(path.join(folder, file))),
  ],
])('a cache folder is filled once, and again after %s', async (_, damage) => {
  const [cache, fill] = [tempDir(), filler()];
  await provision(cache, 'tool-1', fill);
  damage(await provision(cache, 'tool-1', fill));
  expect(fill).toHaveBeenCalledTimes(1);
  const [folder] = await Promise.all([1, 2, 3].map(() => provision(cache, 'tool-1', fill)));
  expect(readFileSync(path.join(folder!, 'lib/part'), 'utf8')).toBe('whole');
  expect(readdirSync(cache)).toEqual(['tool-1']);
});

test('a full disk and a folder that cannot be made are named, with the remedy', async () => {
  const cache = tempDir();
  const full = () =>
    Promise.reject(Object.assign(new Error('ENOSPC: write'), { code: 'ENOSPC', syscall: 'write' }));
  await expect(provision(cache, 'a', full)).rejects.toThrow(`cannot write in ${cache}: the disk is full`);
  expect(readdirSync(cache)).toEqual([]);
  writeFileSync(path.join(cache, 'file'), '');
  await expect(provision(path.join(cache, 'file/cache'), 'a', filler())).rejects.toThrow(
    /file.cache: .*BREAKWATER_HOME/,
  );
});
