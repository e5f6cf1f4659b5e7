import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TOOLS_DOC, withToolReference } from '../../scripts/tool-docs.js';
import { ROOT } from '../support/environment.js';

test('docs/tools.md matches the schemas (npm run docs rewrites it)', () => {
  const page = readFileSync(TOOLS_DOC, 'utf8');
  expect(page).toContain('### launch');
  expect(page).toBe(withToolReference(page));
});

test('every link between the docs leads to a file', () => {
  const docs = readdirSync(path.join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map(
    (file) => `docs/${file}`,
  );
  const broken = ['README.md', 'CONTRIBUTING.md', ...docs.filter((file) => file.endsWith('.md'))].flatMap(
    (file) => {
      const links =
        readFileSync(path.join(ROOT, file), 'utf8').match(/(?<=\]\()(?!https?:)[\w./-]+(?=[)#])/g) ?? [];
      return links
        .filter((link) => !existsSync(path.join(ROOT, path.dirname(file), link)))
        .map((link) => `${file}: ${link}`);
    },
  );
  expect(broken).toEqual([]);
});
