// A real test suite, a program that only awaits, probes in a hot loop, and a trace over many files.
import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { nodeModules, release } from '../explain/releases.js';
import type { Workbench } from '../workbench.js';
import { copyPrograms, lineWith, type OverheadCase } from './case.js';

const MATHJS = { language: 'javascript' as const, package: 'mathjs', new: '3.20.2', needs: ['mocha@10.8.2'] };
/** As in loop.cjs and many.cjs. */
const TURNS = 1009 * 10;
const FILES = 1500;

export function javascriptCases(bench: Workbench): OverheadCase[] {
  const project = copyPrograms(bench, 'javascript');
  const inProject = (name: string): string => path.join(project, name);
  cpSync(release(MATHJS, MATHJS.new), project, { recursive: true });
  cpSync(nodeModules(MATHJS), inProject('node_modules'), { recursive: true });
  appendFileSync(
    inProject('lib/utils/array.js'),
    "\nexports.neverCalled = function () {\n  return 'never';\n};\n",
  );
  mkdirSync(inProject('many'));
  for (let index = 0; index < FILES; index++) {
    const source = `function work(n) {\n  return n;\n}\nmodule.exports = work(${index});\n`;
    writeFileSync(inProject(`many/${index}.js`), source);
  }

  const run = (title: string, main: string): OverheadCase => ({
    title: `JavaScript, ${title}`,
    language: 'javascript',
    file: inProject(main),
    argv: [bench.node, main],
  });
  const inLoop = lineWith(inProject('loop.cjs'), 'return value');
  const everyTurn = {
    passes: TURNS,
    floor: [bench.node, 'loop.cjs', String(inLoop.line)],
    target: { microsecondsPerHit: 10 },
  };
  return [
    { ...run('a test suite, no breakpoint', 'suite.cjs'), target: { times: 1.3, of: 'plain' } },
    {
      ...run('a test suite, a breakpoint never hit', 'suite.cjs'),
      breakpoint: lineWith(inProject('lib/utils/array.js'), "return 'never'"),
      target: { times: 1.5, of: 'plain' },
    },
    {
      ...run('only awaits, no breakpoint', 'awaits.cjs'),
      floor: [bench.node, 'awaits.cjs', 'floor'],
      target: { times: 1.5, of: 'floor' },
    },
    {
      ...run('a false condition in a loop', 'loop.cjs'),
      breakpoint: { ...inLoop, condition: 'value < 0' },
      ...everyTurn,
    },
    { ...run('a record in a loop', 'loop.cjs'), breakpoint: { ...inLoop, record: ['value'] }, ...everyTurn },
    {
      ...run('a trace of a name in 1,500 files', 'many.cjs'),
      breakpoint: { function: 'work', trace: true },
      passes: FILES,
      noPeer: 'has no trace',
      target: { times: 6, of: 'plain' },
    },
  ];
}
