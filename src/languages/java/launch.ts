import type { Environment } from '../../protocol/messages.js';
import type { Host, LaunchPlan } from '../language.js';
import { Adapter } from './adapter.js';
import { forksTests } from './build-tools.js';
import { isDebugAgent, parseJavaCommand } from './java-command.js';
import { OPTION_VARIABLES } from './jdk.js';
import { readOptions } from './options.js';
import { checkProgram, spawnWithAgent } from './program.js';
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
  await spawnWithAgent({ file, command, agent }, plan, adapter, host);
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
