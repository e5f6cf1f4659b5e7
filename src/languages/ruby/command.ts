import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { badInput, missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { distPath } from '../../support/paths.js';
import type { Host, LaunchPlan, SpawnSpec } from '../language.js';
import { commandName, findExecutable } from '../shared/executables.js';
import { installRuby, RUBY } from './toolchain.js';

export function resolveCommand(plan: LaunchPlan): Pick<SpawnSpec, 'file' | 'args'> {
  const [word, ...args] = plan.argv;
  const name = commandName(word);
  const { ruby } = plan.options;
  const file = findExecutable(RUBY.test(name) && typeof ruby === 'string' ? ruby : word, plan);
  if (file) {
    if (RUBY.test(name)) checkScript(args[0], plan.cwd);
    return { file, args };
  }
  if (name.endsWith('.rb')) return resolveCommand({ ...plan, argv: ['ruby', ...plan.argv] });
  if (word.includes('/'))
    throw badInput(`${word} is no executable file in ${plan.cwd}. Check the path and cwd.`);
  if (RUBY.test(name) || !findExecutable('ruby', plan)) {
    throw missingTool(`Ruby was not found on PATH. Install it: ${installRuby()}`);
  }
  const gem = name === 'bundle' ? 'bundler' : name;
  throw missingTool(
    `${name} was not found on PATH. Run it with "bundle exec", or install it: gem install ${gem}`,
  );
}

function checkScript(script: string | undefined, cwd: string): void {
  if (script === undefined || script.startsWith('-') || existsSync(path.resolve(cwd, script))) return;
  throw badInput(`There is no file ${script} in ${cwd}. Check the path and cwd.`);
}

/** The environment in which every Ruby process first loads this file of `runtime`. */
export function preloading(name: string, env: Environment, host: Host): Environment {
  let folder = distPath('runtime', 'ruby');
  // RUBYOPT cannot quote a space.
  if (/\s/.test(folder)) {
    const link = path.join(host.scratch, 'ruby');
    symlinkSync(folder, link);
    folder = link;
  }
  return { ...env, RUBYOPT: `-r${path.join(folder, name)} ${env.RUBYOPT ?? ''}`.trim() };
}
