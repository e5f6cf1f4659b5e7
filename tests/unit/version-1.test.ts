// Files as release 0.1.0 wrote them, with the machine's names replaced. They must keep opening: never rewrite them.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { transcriptAsMarkdown } from '../../src/cli/transcript.js';
import { standingOf } from '../../src/containment/leftovers.js';
import { claimOf, parseRecord } from '../../src/containment/record.js';
import { ROOT } from '../support/environment.js';

const SAMPLES = path.join(ROOT, 'tests/fixtures/version-1');

test('a session record is read whole, and claims its processes', async () => {
  const text = readFileSync(path.join(SAMPLES, 'record.json'), 'utf8');
  const saved = JSON.parse(text);
  const record = parseRecord(saved.id, text);
  expect(record).toMatchObject(saved);
  expect(claimOf(record)).toMatchObject({ marks: saved.marks, since: '168256', known: saved.processes });
  expect(await standingOf(record, { ...saved.server, boot: 'a later one' })).toBe('rebooted');
});

test('a transcript renders with every call and reply', () => {
  const markdown = transcriptAsMarkdown(path.join(SAMPLES, 'transcript.jsonl'));
  expect(markdown.match(/^#.*/gm)).toEqual([
    '# Debug session s1',
    '## 1. launch (380 ms)',
    '## 2. inspect (error, 6 ms)',
    '## 3. control (80 ms)',
  ]);
  expect(markdown).toContain('locals: total=42');
});
