import { expect, test } from 'vitest';
import {
  classPathOf,
  compilerOptions,
  parseJavaCommand,
  sourceFileOf,
  withMainClass,
} from '../../../src/languages/java/java-command.js';

const parse = (line: string) => parseJavaCommand(line.split(' '));

test.each([
  ['Main.java Other.java', 'Main.java'],
  ['-cp lib.java -ea Main.java', 'Main.java'],
  ['--source 17 script', 'script'],
  ['-cp . Main Input.java', undefined],
  ['-jar tool.jar Input.java', undefined],
  ['-p mods --module=app/a.Main Input.java', undefined],
])('the source file of java %s', (line, file) => {
  expect(sourceFileOf(parse(line))).toBe(file);
});

test("the user's debugging agent is dropped, but not a program argument that looks like one", () => {
  expect(parse('-agentlib:jdwp=x -Xmx1g Main -agentlib:jdwp=y')).toEqual({
    options: [['-Xmx1g']],
    program: ['Main', '-agentlib:jdwp=y'],
  });
});

test('a source launch keeps its options, split between the compiler and the JVM', () => {
  const command = parse('--class-path=a --source 21 --enable-preview -Dk=v Main.java x');
  expect(classPathOf(command, { CLASSPATH: 'b' })).toEqual(['a']);
  expect(compilerOptions(command)).toEqual(['--enable-preview', '--release', '21']);
  expect(withMainClass(command, 'p.Main', ['out'])).toEqual({
    options: [['--enable-preview'], ['-Dk=v'], ['-cp', 'out']],
    program: ['p.Main', 'x'],
  });
});
