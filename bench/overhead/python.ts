// A real test suite and a busy loop, on a Python with sys.monitoring and on one with only sys.settrace.
import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Workbench } from '../workbench.js';
import type { OverheadCase } from './case.js';

export function pythonCases({ root, home, folder }: Workbench): OverheadCase[] {
  const project = path.join(folder, 'overhead-python');
  const inProject = (name: string): string => path.join(project, name);
  cpSync(path.join(root, 'bench/overhead/python'), project, { recursive: true });
  cpSync(path.join(home, 'toolz'), project, { recursive: true });
  appendFileSync(inProject('toolz/itertoolz.py'), '\n\ndef never_called():\n    return "never"\n');

  const never = (name: string): OverheadCase['breakpoint'] => {
    const lines = readFileSync(inProject(name), 'utf8').split('\n');
    return { file: inProject(name), line: lines.findIndex((line) => line.includes('return "never"')) + 1 };
  };
  const [suite, loop] = [inProject('suite.py'), inProject('loop.py')];
  const unhit = [
    { title: 'a test suite, a breakpoint never hit', file: suite, at: 'toolz/itertoolz.py', events: 'calls' },
    { title: 'a loop, a breakpoint in another file', file: loop, at: 'floor.py', events: 'calls' },
    { title: 'a loop, a breakpoint in its function', file: loop, at: 'loop.py', events: 'lines' },
  ];
  return ['3.13', '3.11'].flatMap((version) => {
    const on = { language: 'python', runtime: path.join(home, `python${version}/bin/python`) } as const;
    return [
      { ...on, title: `Python ${version}, a test suite, no breakpoint`, file: suite, target: 1.3 },
      ...unhit.map(({ title, file, at, events }) => ({
        ...on,
        title: `Python ${version}, ${title}`,
        file,
        breakpoint: never(at),
        floor: version === '3.11' ? [file, events] : undefined,
        target: 1.5,
      })),
    ];
  });
}
