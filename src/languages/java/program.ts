// Checks, compiles and starts the program, for the debugger and the recorder alike.
import { existsSync, readdirSync } from 'node:fs';
import { EOL } from 'node:os';
import path from 'node:path';
import { badInput } from '../../protocol/errors.js';
import { realPath } from '../../support/paths.js';
import type { Host, LaunchPlan } from '../language.js';
import { whyNotJoining } from '../shared/wrapper-scripts.js';
import { everyJvm, gradle, maven, type Prepared } from './build-tools.js';
import {
  classPathOf,
  compilerOptions,
  sourceFileOf,
  withMainClass,
  type JavaCommand,
} from './java-command.js';
import { toolOf } from './tools.js';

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

/** `agent` is a JVM option. `command` is absent where `file` is a build tool or a script. */
export async function spawnWithAgent(
  { file, command, agent }: { file: string; command: JavaCommand | undefined; agent: string },
  plan: LaunchPlan,
  compiler: Compiler,
  host: Host,
): Promise<void> {
  const tool = toolOf(file);
  let prepared: Prepared;
  if (command) {
    const { options, program } = await compiled(command, plan, compiler, host);
    prepared = { args: [agent, ...options.flat(), ...program], env: plan.env };
  } else if (tool === 'gradle') prepared = gradle(plan, agent, host.scratch);
  else prepared = (tool === 'maven' ? maven : everyJvm)(plan, agent);
  const spec = { file, cwd: plan.cwd, ...prepared };
  const { JAVA_TOOL_OPTIONS } = prepared.env;
  if (JAVA_TOOL_OPTIONS?.includes(agent)) {
    host.hideOutput(`Picked up JAVA_TOOL_OPTIONS: ${JAVA_TOOL_OPTIONS}${EOL}`);
    const scripts = host.readScripts(spec);
    // All that Maven's own script computes is where java is.
    const cause = whyNotJoining(tool === 'maven' ? { ...scripts, unread: undefined } : scripts, [
      'JAVA_TOOL_OPTIONS',
    ]);
    if (cause !== undefined) host.mayHaveMissed(cause);
  }
  await host.spawnProgram(spec);
}

/** The launcher would compile a source file without the names of its locals, so it is done here. */
async function compiled(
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
