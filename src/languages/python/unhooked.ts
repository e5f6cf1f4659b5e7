// Scripts that start a Python which does not find the start-up hook. Such a process never connects, so the
// script's text is the only sign of it.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { commandName } from '../shared/executables.js';

const SHELLS = ['sh', 'bash', 'dash', 'zsh'];
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const MAX_SCRIPT_BYTES = 1_000_000;
/** An assignment that does not keep the old value. */
const REPLACES_PATH = /^[^#\n]*\bPYTHONPATH *:?=(?!.*\$[{(]?PYTHONPATH)/m;
const ISOLATES = /^[^#\n]*\bpython[\d.]*( +-[bBdOqsuv]+)* +-[bBdOqsuv]*[IES]/m;

/** Why a Python that this command starts may run without the debugger, as a clause. */
export function whyUnhooked([first = '', ...args]: readonly string[], cwd: string): string | undefined {
  const name = commandName(first);
  const script = scriptOf(name, first, args, cwd);
  if (REPLACES_PATH.test(script))
    return `${name} may have run a Python undebugged, since its script replaces PYTHONPATH (write PYTHONPATH=…:$PYTHONPATH)`;
  if (ISOLATES.test(script)) return `${name} may have run a Python undebugged, with -I, -E or -S`;
  return undefined;
}

function scriptOf(name: string, file: string, args: readonly string[], cwd: string): string {
  const read = (script: string): string => readScript(path.resolve(cwd, script));
  if (name === 'make') return MAKEFILES.map(read).join('\n');
  if (file.endsWith('.sh')) return read(file);
  if (!SHELLS.includes(name)) return '';
  const operand = args.find((word) => !word.startsWith('-')) ?? '';
  return args.some((word) => /^-\w*c$/.test(word)) ? operand : read(operand);
}

function readScript(file: string): string {
  try {
    const status = statSync(file);
    return status.isFile() && status.size <= MAX_SCRIPT_BYTES ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}
