// Scripts that start a Python which does not find the start-up hook.
import type { Environment } from '../../protocol/messages.js';
import { commandName } from '../shared/executables.js';
import { scriptsBehind, whyNotJoining, type Scripts } from '../shared/wrapper-scripts.js';
import { isPythonCommand } from './command.js';

const MENTIONS_PYTHON = /python|pytest|\.py\b/;
const ISOLATES = /\bpython[\d.]*( +-[bBdOqsuv]+)* +-[bBdOqsuv]*[IES]/;

/** Why a Python that this command starts may ignore PYTHONPATH, as a clause. */
export function whyIsolated({ text }: Scripts): string | undefined {
  return ISOLATES.test(text)
    ? 'a script starts Python with -I, -E or -S, under which it is not debugged'
    : undefined;
}

/** For a command that a Python process starts. The agent puts `env -i` before one that gets none of its variables. */
export function whyUnhooked(argv: readonly string[], cwd: string): string | undefined {
  const scripts = scriptsBehind(argv, cwd);
  const [first, second, program = ''] = argv;
  const isBare = first === 'env' && second === '-i';
  if (!isBare) return whyNotJoining(scripts, ['PYTHONPATH']) ?? whyIsolated(scripts);
  const mayBePython =
    MENTIONS_PYTHON.test(scripts.text) ||
    isPythonCommand({ argv: [program], cwd, env: process.env as Environment });
  return mayBePython
    ? `${commandName(program)} was started with an environment of its own, so it may have run a Python without the debugger`
    : undefined;
}
