// The command runs as typed, with a start-up hook in its environment that every Python process finds.
import path from 'node:path';
import { platform } from '../../platform/index.js';
import { badInput } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import type { Host, LaunchPlan, StartedProcess } from '../language.js';
import { withStandIns } from '../shared/stand-ins.js';
import { isPythonCommand, parseArguments, resolveCommand, type Command } from './command.js';
import { whyIsolated } from './unhooked.js';

export function commandOf(plan: LaunchPlan, host: Host): Command {
  const { python } = plan.options;
  if (python !== undefined && typeof python !== 'string') {
    throw badInput('adapter_options.python must be the name or the path of an interpreter.');
  }
  return resolveCommand(plan, host.root, python);
}

/** `variables` tell the hook what to start: the debugger or the recorder. */
export function spawnWithHook(
  command: Command,
  host: Host,
  runtime: string,
  variables: Environment,
): Promise<StartedProcess> {
  const spec = {
    file: command.file,
    args: command.direct ? hookable(command.args, runtime) : command.args,
    cwd: command.cwd,
    env: {
      // On Windows a pipe would get the old code page, in which printing "✓" raises.
      ...(platform.name === 'win32' && { PYTHONIOENCODING: 'utf-8' }),
      ...command.env,
      // The agent knows this value for its own, and hides it from the program.
      PYTHONUNBUFFERED: command.env.PYTHONUNBUFFERED?.trim() ? command.env.PYTHONUNBUFFERED : 'breakwater',
      PYTHONPATH: [path.join(runtime, 'hook'), command.env.PYTHONPATH].filter(Boolean).join(path.delimiter),
      ...variables,
    },
  };
  if (command.direct) return host.spawnProgram(spec);
  const joining = {
    variable: 'PYTHONPATH',
    separator: path.delimiter,
    others: variables,
    interpreters: ['python', 'python3'],
    recognises: isPythonCommand,
  };
  const scripts = host.readScripts(spec);
  const env = withStandIns(spec, scripts, joining, host);
  const cause = whyIsolated(scripts);
  if (cause !== undefined) host.mayHaveMissed(cause);
  return host.spawnProgram({ ...spec, env });
}

function hookable(args: readonly string[], runtime: string): readonly string[] {
  const { flags, program, isolated } = parseArguments(args);
  const canWrap = isolated && program.length > 0 && program[0] !== '-';
  return canWrap ? [...flags, '-u', path.join(runtime, 'isolated.py'), ...program] : args;
}
