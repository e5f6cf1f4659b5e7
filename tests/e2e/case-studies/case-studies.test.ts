import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/environment.js';
import { RUNNERS } from '../python/support.js';
import { replay, type Study } from './replay.js';
import { GO } from '../../support/needs.js';

const STUDIES: Study[] = [
  {
    name: 'zombie-worker',
    prepare: (cwd) => execFileSync(process.execPath, ['make-copy.js', path.join(ROOT, 'dist')], { cwd }),
    carried: /(?<=worker\.pid = )\d+/,
    // The program is Breakwater's own bundle, so any edit moves its lines, locals and callers.
    varies: [/(?<=\.c?js:|^> )\d+/gm, /^ +\d+ .*/gm, /(?<=^locals: ).*/gm, /(?<=^stack: .*?) < .*/gm],
  },
  { name: 'discount' },
  { name: 'wrong-sum', tools: [RUNNERS], prepare: (cwd) => symlinkSync(RUNNERS, path.join(cwd, '.venv')) },
  { name: 'deadlock', tools: GO, varies: [/(?<=goroutine )\d+/g] },
  { name: 'overwrite', tools: ['gcc', 'gdb 14'] },
  { name: 'not-ready', carried: /(?<=127\.0\.0\.1:)\d+/, varies: [/(?<=pid )\d+/g] },
];

test.each(STUDIES)('$name: the replies in its page are real', replay);

test('every page is replayed', () => {
  const pages = readdirSync(path.join(ROOT, 'docs/case-studies')).filter((file) => file !== 'README.md');
  expect(pages.sort()).toEqual(STUDIES.map(({ name }) => `${name}.md`).sort());
});
