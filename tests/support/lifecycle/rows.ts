import assert from 'node:assert/strict';
import { rows } from '../../e2e/languages/rows.js';

/** The first row of a language, for the tests that need just one. */
export function rowOf(language: string) {
  const row = rows.find((candidate) => candidate.language === language);
  assert(row, `The language table has no row for ${language}`);
  return row;
}
