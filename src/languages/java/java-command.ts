import path from 'node:path';
import type { Environment } from '../../protocol/messages.js';

const CLASS_PATH = ['-cp', '-classpath', '--class-path'];
/** The launcher's options that the compiler takes too. All but the last have a value. */
const COMPILER_OPTIONS = [
  '-p',
  '--module-path',
  '--upgrade-module-path',
  '--add-modules',
  '--limit-modules',
  '--add-exports',
  '--enable-preview',
];
const WITH_VALUE = [
  ...CLASS_PATH,
  ...COMPILER_OPTIONS.slice(0, -1),
  '--add-opens',
  '--add-reads',
  '--patch-module',
  '--enable-native-access',
  '--source',
];

/** An option of the JVM as it was typed: one word, or two. */
type JvmOption = [string, ...string[]];

export interface JavaCommand {
  options: JvmOption[];
  /** From what is to run on: a class, a source file, `-jar FILE` or `-m MODULE`, then the program's arguments. */
  program: string[];
}

/** A JVM refuses a second debugging agent, so the user's own gives way to ours. */
export function isDebugAgent(word: string): boolean {
  return /^-(agentlib:jdwp|Xrunjdwp)/.test(word);
}

export function parseJavaCommand(args: readonly string[]): JavaCommand {
  const program = [...args];
  const options: JvmOption[] = [];
  while (/^[-@]/.test(program[0] ?? '') && !/^(-jar|-m|--module(=.*)?)$/.test(program[0] ?? '')) {
    const option = program.splice(0, WITH_VALUE.includes(program[0] ?? '') ? 2 : 1) as JvmOption;
    if (!isDebugAgent(option[0])) options.push(option);
  }
  return { options, program };
}

function named(options: JvmOption[], names: string[]): JvmOption[] {
  return options.filter(([word]) => names.includes(word.replace(/=.*/, '')));
}

function valueOf(options: JvmOption[], names: string[]): string | undefined {
  const option = named(options, names).at(-1);
  return option && (option[1] ?? option[0].replace(/^.*?=/, ''));
}

/** The file that `java FILE.java` or `java --source N FILE` runs. */
export function sourceFileOf({ options, program: [first] }: JavaCommand): string | undefined {
  return first?.endsWith('.java') || valueOf(options, ['--source']) ? first : undefined;
}

export function classPathOf({ options }: JavaCommand, env: Environment): string[] {
  return (valueOf(options, CLASS_PATH) ?? env.CLASSPATH ?? '.').split(path.delimiter);
}

/** What the launcher would pass on to the compiler, but for the class path. */
export function compilerOptions({ options }: JavaCommand): string[] {
  const release = valueOf(options, ['--source']);
  return [...named(options, COMPILER_OPTIONS).flat(), ...(release ? ['--release', release] : [])];
}

/** The same command, running the compiled class in place of its source file. */
export function withMainClass(
  { options, program }: JavaCommand,
  main: string,
  classPath: string[],
): JavaCommand {
  const replaced = named(options, [...CLASS_PATH, '--source']);
  return {
    options: [
      ...options.filter((option) => !replaced.includes(option)),
      ['-cp', classPath.join(path.delimiter)],
    ],
    program: [main, ...program.slice(1)],
  };
}
