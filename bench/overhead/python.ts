// A real test suite and a busy loop, on a Python with sys.monitoring and on one with only sys.settrace.
import { appendFileSync, cpSync } from 'node:fs';
import path from 'node:path';
import type { Workbench } from '../workbench.js';
import { copyPrograms, lineWith, type OverheadCase } from './case.js';

const UNHIT = [
  {
    title: 'a test suite, a breakpoint never hit',
    main: 'suite.py',
    at: 'toolz/itertoolz.py',
    events: 'calls',
  },
  { title: 'a loop, a breakpoint in another file', main: 'loop.py', at: 'floor.py', events: 'calls' },
  { title: 'a loop, a breakpoint in its function', main: 'loop.py', at: 'loop.py', events: 'lines' },
];

export function pythonCases(bench: Workbench): OverheadCase[] {
  const project = copyPrograms(bench, 'python');
  cpSync(path.join(bench.home, 'toolz'), project, { recursive: true });
  appendFileSync(path.join(project, 'toolz/itertoolz.py'), '\n\ndef never_called():\n    return "never"\n');

  return ['3.13', '3.11'].flatMap((version) => {
    const python = path.join(bench.home, `python${version}/bin/python`);
    const run = (title: string, main: string): OverheadCase => ({
      title: `Python ${version}, ${title}`,
      language: 'python',
      file: path.join(project, main),
      argv: [python, main],
    });
    const hasFloor = version === '3.11';
    return [
      { ...run('a test suite, no breakpoint', 'suite.py'), target: { times: 1.3, of: 'plain' } },
      ...UNHIT.map(({ title, main, at, events }): OverheadCase => ({
        ...run(title, main),
        breakpoint: lineWith(path.join(project, at), 'return "never"'),
        floor: hasFloor ? [python, main, events] : undefined,
        target: { times: 1.5, of: hasFloor ? 'floor' : 'plain' },
      })),
    ];
  });
}
