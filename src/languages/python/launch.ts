// The command runs as typed. A start-up hook in its environment brings each Python process to the worker.
import { once } from 'node:events';
import path from 'node:path';
import { badInput, unsupported } from '../../protocol/errors.js';
import type { Host, LaunchPlan } from '../language.js';
import { parseArguments, resolveCommand } from './command.js';
import { PythonProcesses } from './processes.js';
import { runtimeFolder } from './runtime-files.js';

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  if (process.platform === 'win32') {
    throw unsupported(
      'Launching Python needs Unix sockets. Use WSL, or start it with debugpy --listen and attach by port.',
    );
  }
  const { python } = plan.options;
  if (python !== undefined && typeof python !== 'string') {
    throw badInput('adapter_options.python must be the name or the path of an interpreter.');
  }
  const command = resolveCommand(plan, host.root, python);
  const processes = new PythonProcesses(host, plan.stopOnEntry);
  const [runtime, socket] = await Promise.all([runtimeFolder(host.settings.cacheDir), processes.listen()]);

  const program = await host.spawnProgram({
    file: command.file,
    args: command.direct ? hookable(command.args, runtime) : command.args,
    cwd: command.cwd,
    env: {
      ...command.env,
      // The agent knows this value for its own, and hides it from the program.
      PYTHONUNBUFFERED: command.env.PYTHONUNBUFFERED?.trim() ? command.env.PYTHONUNBUFFERED : 'breakwater',
      PYTHONPATH: [path.join(runtime, 'hook'), command.env.PYTHONPATH].filter(Boolean).join(path.delimiter),
      BREAKWATER_PYTHON_SOCKET: socket,
    },
  });
  // A wrapper may take any time to reach Python.
  if (!command.direct) return;
  const exited = once(program, 'exit');
  await host.expect(Promise.race([processes.arrived, exited]), 'Python did not start');
  await Promise.race([processes.ready, exited]);
}

function hookable(args: readonly string[], runtime: string): readonly string[] {
  const { flags, program, isolated } = parseArguments(args);
  const canWrap = isolated && program.length > 0 && program[0] !== '-';
  return canWrap ? [...flags, '-u', path.join(runtime, 'isolated.py'), ...program] : args;
}
