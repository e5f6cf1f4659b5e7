import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from '../../support/environment.js';
import type { LanguageRow } from '../../support/language-row.js';

const files = readdirSync(path.join(import.meta.dirname, 'rows')).sort();
const modules = await Promise.all(files.map((file) => import(`./rows/${path.basename(file, '.ts')}.ts`)));

/** The language table: every file in ./rows adds its rows. */
export const rows: LanguageRow[] = modules.flatMap((module) => module.default);

/** The line of the row's program that carries `@marker`. */
export function lineOf(row: LanguageRow, marker: string) {
  const lines = readFileSync(path.join(ROOT, 'tests/fixtures', row.fixture, row.file), 'utf8').split('\n');
  const index = lines.findIndex((line) => new RegExp(`@${marker}\\b`).test(line));
  if (index < 0) throw new Error(`${row.fixture}/${row.file} has no @${marker}`);
  return index + 1;
}
