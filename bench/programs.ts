// The programs of the timed tasks. Each has the same shape, so that every answer can be worked out beforehand.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { View } from './sides/side.js';

export const LANGUAGES = { python: 'Python', javascript: 'JavaScript', go: 'Go' } as const;
export type Language = keyof typeof LANGUAGES;

/** Stands for the lines to step over. They run straight, because debuggers differ at a loop's header. */
const ADDITIONS = 'ADDITIONS';
export const STEPS = 10;
export const TURNS = 1000;

export interface Program {
  language: Language;
  file: string;
  command: string;
}

export interface Loop {
  /** A line before the loop, the line in it where `value` is read, and a line after it. */
  before: number;
  body: number;
  after: number;
}

export interface Work extends Program {
  firstLine: number;
  /** Two equal loops, so that a side can try two ways in one debug session. */
  loops: Loop[];
}

const SOURCES: Record<Language, string> = {
  python: `import os
def work(pid):
    name, items, prices = "cart", [1, 2, 3], {"tea": 4, "jam": 7}
    total = 0
    ${ADDITIONS}
${`    total = 0
    for turn in range(${TURNS}):
        value = turn * turn + 1
        total += value
    total -= 1
`.repeat(2)}    return name, items, prices, total
def main():
    work(os.getpid())
main()
`,
  javascript: `function work(pid) {
  const name = 'cart', items = [1, 2, 3], prices = { tea: 4, jam: 7 };
  let total = 0;
  ${ADDITIONS}
${`  total = 0;
  for (let turn = 0; turn < ${TURNS}; turn++) {
    const value = turn * turn + 1;
    total += value;
  }
  total -= 1;
`.repeat(2)}  return [name, items, prices, total];
}
function main() {
  work(process.pid);
}
main();
`,
  go: `package main
import "os"
func work(pid int) int {
  name, items, prices := "cart", []int{1, 2, 3}, map[string]int{"tea": 4, "jam": 7}
  total := 0
  ${ADDITIONS}
${`  total = 0
  for turn := 0; turn < ${TURNS}; turn++ {
    value := turn*turn + 1
    total += value
  }
  total -= 1
`.repeat(2)}  return len(name) + len(items) + len(prices) + total
}
func main() {
  println(work(os.Getpid()))
}
`,
};

const RUNNERS: Record<Language, { extension: string; runner: string }> = {
  python: { extension: 'py', runner: 'python3' },
  javascript: { extension: 'js', runner: 'node' },
  go: { extension: 'go', runner: 'go run' },
};

export function writeProgram(folder: string, language: Language, name: string, source: string): Program {
  const { extension, runner } = RUNNERS[language];
  const file = path.join(folder, name, `${name}.${extension}`);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, source);
  if (language === 'go') writeFileSync(path.join(folder, name, 'go.mod'), `module ${name}\n\ngo 1.22\n`);
  return { language, file, command: `${runner} ${path.basename(file)}` };
}

/** The numbers of the lines that hold the text. */
export function linesWith(source: string, text: string): number[] {
  return source.split('\n').flatMap((line, index) => (line.includes(text) ? [index + 1] : []));
}

/** An `edit` changes a string in the program, so that a compiler has to build it again. */
export function writeWork(folder: string, language: Language, { edit = '' } = {}): Work {
  const additions = (_: string, indent: string): string =>
    Array.from({ length: STEPS + 1 }, (_, index) => `${indent}total = total + ${index + 1}`).join('\n');
  const source = SOURCES[language]
    .replace(new RegExp(`( +)${ADDITIONS}`), additions)
    .replace('jam', `jam${edit}`);
  const ends = linesWith(source, 'total -= 1');
  return {
    ...writeProgram(folder, language, edit ? 'edited' : 'work', source),
    firstLine: linesWith(source, 'total = total + ')[0] ?? 0,
    loops: linesWith(source, 'total += value').map((body, index) => ({
      before: body - 3,
      body,
      after: ends[index] ?? 0,
    })),
  };
}

/** Throws unless this is what the program holds after that many steps. */
export function checkView({ line, stack, locals }: View, work: Work, steps: number): void {
  assert.equal(line, work.firstLine + steps, 'the line');
  assert.match(stack.slice(0, 2).join(' '), /work.* .*main/, 'the stack');
  assert.equal(locals.total, String((steps * (steps + 1)) / 2), 'total');
  assert.match(locals.name ?? '', /cart/, 'name');
  assert.match(locals.items ?? '', /1\D+2\D+3/, 'items');
  assert.match(locals.prices ?? '', /tea\D+4/, 'prices');
  assert.match(locals.pid ?? '', /^\d+$/, 'pid');
}

export function checkValues(values: number[]): void {
  const wrong = values.findIndex((value, turn) => value !== turn * turn + 1);
  assert.ok(values.length === TURNS && wrong < 0, `${values.length} values, the first wrong one at ${wrong}`);
}
