// The lists of bugs. They hold line numbers, and none of the packages' code.
import { readFileSync } from 'node:fs';
import path from 'node:path';

export const LISTS = ['real', 'seeded', 'held-out-small', 'held-out-large', 'other-languages'];
/** The others were never looked at while `explain` was made, and count only when first measured. */
export const OPEN_LISTS = ['real', 'seeded'];

/** Lines `replace` of `file` give way to lines `with` of release `old`. Both count from 0 and exclude their end. */
interface UndoneChange {
  old: string;
  oldFile: string;
  replace: [number, number];
  with: [number, number];
}

/** A line from 1, a start and an end column from 0, and the text to put between them. */
interface SeededEdit {
  edit: [number, number, number, string];
}

export type Bug = (UndoneChange | SeededEdit) & {
  /** The list's name and the bug's line in it: `real-7`. */
  id: string;
  list: string;
  language: 'python' | 'javascript' | 'go' | 'rust' | 'c' | 'java' | 'ruby' | 'php';
  package: string;
  new: string;
  /** For JavaScript: packages that the tests need and that no file of the release requires, as `mocha@10.8.2`. */
  needs?: string[];
  file: string;
  function: string;
  /** The faulty function's first and last line, from 1. */
  lines: [number, number];
  /** Run once the bug is in, and not timed. */
  build?: string;
  command: string;
  test?: string;
};

export function readList(list: string): Bug[] {
  const text = readFileSync(path.join(import.meta.dirname, 'lists', `${list}.jsonl`), 'utf8');
  const lines = text.split('\n').filter(Boolean);
  return lines.map((line, index) => ({ ...JSON.parse(line), id: `${list}-${index + 1}`, list }));
}

/** `names` are lists and ids. `filter` is a package or a language. */
export function selectBugs(names: string[], filter?: string): Bug[] {
  const all = LISTS.flatMap(readList);
  const named = names.flatMap((name) => {
    const found = all.filter(({ id, list }) => name === id || name === list);
    if (found.length > 0) return found;
    throw new Error(`No bug is called ${name}. Give a list (${LISTS.join(', ')}) or an id such as real-7.`);
  });
  if (filter === undefined) return named;
  const kept = named.filter((bug) => filter === bug.package || filter === bug.language);
  if (kept.length > 0) return kept;
  throw new Error(`None of those bugs is in ${filter}. Give a package or a language.`);
}
