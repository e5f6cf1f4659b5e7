import { existsSync, readdirSync } from 'node:fs';
import { EOL } from 'node:os';
import path from 'node:path';
import { badInput } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { realPath } from '../../support/paths.js';
import type { Host, LaunchPlan } from '../language.js';
import { Adapter } from './adapter.js';
import { everyJvm, forksTests, gradle, maven, type Prepared } from './build-tools.js';
import {
  classPathOf,
  compilerOptions,
  isDebugAgent,
  parseJavaCommand,
  sourceFileOf,
  withMainClass,
  type JavaCommand,
} from './java-command.js';
import { OPTION_VARIABLES } from './jdk.js';
import { readOptions } from './options.js';
import { executableOf, toolOf } from './tools.js';

export async function launch(given: LaunchPlan, host: Host): Promise<void> {
  const plan = { ...given, env: withoutDebugAgents(given.env) };
  const options = readOptions(plan.options, host.root);
  const file = executableOf(plan);
  const tool = toolOf(file);
  const command = tool === 'java' ? parseJavaCommand(plan.argv.slice(1)) : undefined;
  if (command) checkProgram(command, plan.cwd);

  const adapter = await Adapter.start(command && file, plan, options, host);
  const followsChildren = tool === undefined || (tool === 'maven' && !forksTests(plan));
  const agent = await adapter.agentOption({
    once: tool === 'java',
    followsChildren,
    stopOnEntry: plan.stopOnEntry,
  });
  let prepared: Prepared;
  if (command) {
    const { options: jvm, program } = await compiled(command, plan, adapter, host);
    prepared = { args: [agent, ...jvm.flat(), ...program], env: plan.env };
  } else if (tool === 'gradle') prepared = gradle(plan, agent, host.scratch);
  else prepared = (tool === 'maven' ? maven : everyJvm)(plan, agent);
  const { JAVA_TOOL_OPTIONS } = prepared.env;
  if (JAVA_TOOL_OPTIONS?.includes(agent))
    host.hideOutput(`Picked up JAVA_TOOL_OPTIONS: ${JAVA_TOOL_OPTIONS}${EOL}`);
  await host.spawnProgram({ file, cwd: plan.cwd, ...prepared });
}

function withoutDebugAgents(env: Environment): Environment {
  const strip = (options: string): string =>
    options.replace(/\S+/g, (word) => (isDebugAgent(word) ? '' : word));
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [
      name,
      OPTION_VARIABLES.includes(name) ? strip(value) : value,
    ]),
  );
}

function checkProgram(command: JavaCommand, cwd: string): void {
  const file = command.program[0] === '-jar' ? command.program[1] : sourceFileOf(command);
  if (file !== undefined && !existsSync(path.resolve(cwd, file))) {
    throw badInput(`There is no file ${file} in ${cwd}. Correct the path, or set cwd.`);
  }
}

/** The launcher would compile a source file without the names of its locals, so the adapter does it. */
async function compiled(
  command: JavaCommand,
  plan: LaunchPlan,
  adapter: Adapter,
  host: Host,
): Promise<JavaCommand> {
  const source = sourceFileOf(command);
  if (source === undefined) return command;
  host.progress(`Compiling ${source}`);
  const classPath = classPathOf(command, plan.env).flatMap((entry) => expand(path.resolve(plan.cwd, entry)));
  const options = ['-cp', classPath.join(path.delimiter), ...compilerOptions(command)];
  const classes = path.join(host.scratch, 'classes');
  const main = await adapter.compile(realPath(path.resolve(plan.cwd, source)), options, classes);
  return withMainClass(command, main, [classes, ...classPath]);
}

/** `lib/*` means its jars to the launcher, but nothing to the compiler's API. */
function expand(entry: string): string[] {
  const folder = path.dirname(entry);
  if (path.basename(entry) !== '*' || !existsSync(folder)) return [entry];
  return readdirSync(folder).flatMap((name) => (/\.jar$/i.test(name) ? path.join(folder, name) : []));
}
