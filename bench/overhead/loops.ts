// Go, Java and Ruby: a busy loop, with a breakpoint on a line of its function that never runs.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import type { Workbench } from '../workbench.js';
import { copyPrograms, lineWith, type OverheadCase, type OverheadLanguage } from './case.js';

function loop(name: string, language: OverheadLanguage, file: string): Omit<OverheadCase, 'argv'> {
  return {
    title: `${name}, a loop, a breakpoint in its function`,
    language,
    file,
    breakpoint: lineWith(file, 'never'),
  };
}

export function goCases(bench: Workbench): OverheadCase[] {
  const file = path.join(copyPrograms(bench, 'go'), 'loop.go');
  // A debugger needs a build with no optimisation and no inlining.
  const floor = ['go', 'run', '-gcflags=all=-N -l', 'loop.go'];
  return [{ ...loop('Go', 'go', file), argv: ['go', 'run', 'loop.go'], floor }];
}

export function javaCases(bench: Workbench): OverheadCase[] {
  const project = copyPrograms(bench, 'java');
  execFileSync('javac', ['-g', 'Loop.java'], { cwd: project, env: bench.env });
  return [
    {
      ...loop('Java', 'java', path.join(project, 'Loop.java')),
      argv: ['java', '-cp', '.', 'Loop'],
      // HotSpot does not compile a method that holds a breakpoint.
      floor: ['java', '-XX:CompileCommand=exclude,Loop::step', '-cp', '.', 'Loop'],
      // Its launch opens the JVM's debug port on every interface, where anyone could run code.
      noPeer: 'not run',
    },
  ];
}

export function rubyCases(bench: Workbench): OverheadCase[] {
  const file = path.join(copyPrograms(bench, 'ruby'), 'loop.rb');
  return [{ ...loop('Ruby', 'ruby', file), argv: [path.join(bench.home, '../ruby/bin/ruby'), 'loop.rb'] }];
}
