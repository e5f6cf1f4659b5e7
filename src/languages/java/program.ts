// The program that a `java` command names.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { badInput } from '../../protocol/errors.js';
import { realPath } from '../../support/paths.js';
import type { Host, LaunchPlan } from '../language.js';
import {
  classPathOf,
  compilerOptions,
  sourceFileOf,
  withMainClass,
  type JavaCommand,
} from './java-command.js';

export interface Compiler {
  /** Compiles a single-file program, and names its main class. */
  compile(file: string, options: string[], into: string): Promise<string>;
}

export function checkProgram(command: JavaCommand, cwd: string): void {
  const file = command.program[0] === '-jar' ? command.program[1] : sourceFileOf(command);
  if (file !== undefined && !existsSync(path.resolve(cwd, file))) {
    throw badInput(`There is no file ${file} in ${cwd}. Correct the path, or set cwd.`);
  }
}

/** The launcher would compile a source file without the names of its locals, so it is done here. */
export async function compiled(
  command: JavaCommand,
  plan: LaunchPlan,
  compiler: Compiler,
  host: Host,
): Promise<JavaCommand> {
  const source = sourceFileOf(command);
  if (source === undefined) return command;
  host.progress(`Compiling ${source}`);
  const classPath = classPathOf(command, plan.env).flatMap((entry) => expand(path.resolve(plan.cwd, entry)));
  const options = ['-cp', classPath.join(path.delimiter), ...compilerOptions(command)];
  const classes = path.join(host.scratch, 'classes');
  const main = await compiler.compile(realPath(path.resolve(plan.cwd, source)), options, classes);
  return withMainClass(command, main, [classes, ...classPath]);
}

/** `lib/*` means its jars to the launcher, but nothing to the compiler's API. */
function expand(entry: string): string[] {
  const folder = path.dirname(entry);
  if (path.basename(entry) !== '*' || !existsSync(folder)) return [entry];
  return readdirSync(folder).flatMap((name) => (/\.jar$/i.test(name) ? path.join(folder, name) : []));
}
