// What a command line means to Python.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import { badInput, missingTool } from '../../protocol/errors.js';
import type { Invocation, SpawnSpec } from '../language.js';
import { commandName, findExecutable, isExecutable, shebang, type Lookup } from '../shared/executables.js';
import { installCommand } from '../shared/install-hint.js';
import { inProjectEnvironment, pastShim } from './environment.js';

/** They pick an environment themselves, and run the rest of the command in it. */
const MANAGERS = ['uv', 'uvx', 'poetry', 'pipenv', 'pdm', 'hatch', 'rye', 'conda', 'tox', 'nox'];
/** Python's even when they are not installed, so that the error can say how to get them. */
const TOOLS = ['py', 'pytest', 'py.test', 'flask', 'django-admin', 'uvicorn', 'gunicorn', 'celery'];

export interface Command extends SpawnSpec {
  /** The file is the interpreter itself, not something that may start one. */
  direct: boolean;
}

export function installPython(): string {
  return installCommand({
    apt: 'python3 python3-pip',
    dnf: 'python3 python3-pip',
    brew: 'python',
    winget: 'Python.Python.3.13',
  });
}

export function isInterpreter(name: string): boolean {
  return /^(python|pypy)(\d+(\.\d+)?[dt]?)?$/i.test(name);
}

function isSource(word: string): boolean {
  return /\.py[wz]?$/i.test(word);
}

export function isPythonCommand({ argv: [first], cwd, env }: Invocation): boolean {
  const name = commandName(first);
  if (isInterpreter(name) || isSource(name) || MANAGERS.includes(name) || TOOLS.includes(name)) return true;
  const file = findExecutable(first, { cwd, env: inProjectEnvironment({ cwd, env }, cwd) });
  if (file === undefined) return false;
  return (
    isWindowsScript(file) || isInterpreter(commandName(shebang(pastShim(file, { cwd, env }).file)?.[0] ?? ''))
  );
}

/** Where pip would write a script with `#!`, on Windows it makes an .exe that starts Python. */
function isWindowsScript(file: string): boolean {
  const besidePython = ['python.exe', '../python.exe'].some((name) =>
    existsSync(path.join(file, '..', name)),
  );
  return /\\Scripts\\[^\\]+\.exe$/i.test(file) && besidePython;
}

/** The process to start. `python` takes the place of whatever interpreter the command would use. */
export function resolveCommand(invocation: Invocation, root: string, python?: string): Command {
  const { cwd } = invocation;
  const [first, ...rest] = invocation.argv;
  const name = commandName(first);
  const activated = inProjectEnvironment(invocation, root, python);
  const env = MANAGERS.includes(name) ? invocation.env : activated;
  const viaInterpreter = (interpreter: string, args: string[]): Command => {
    const found = pastShim(findInterpreter(python ?? interpreter, { cwd, env }), { cwd, env });
    return { ...found, args, cwd, direct: true };
  };

  if (isInterpreter(name)) {
    requireScript(parseArguments(rest).script, cwd);
    return viaInterpreter(first, rest);
  }
  const local = path.resolve(cwd, first);
  const file = findExecutable(first, { cwd, env: activated });
  if (isSource(first) && (file === undefined || (file === local && !shebang(local)))) {
    requireScript(first, cwd);
    return viaInterpreter('python3', [first, ...rest]);
  }
  if (file === undefined) throw notFound(first, local);

  const found = pastShim(file, { cwd, env });
  const [interpreter, ...flags] = shebang(found.file) ?? [];
  if (interpreter === undefined || !isInterpreter(commandName(interpreter)) || MANAGERS.includes(name)) {
    return { ...found, args: rest, cwd, direct: false };
  }
  const script = path.basename(first) === first ? found.file : first;
  return { ...viaInterpreter(interpreter, [...flags, script, ...rest]), env: found.env };
}

export interface Arguments {
  /** The interpreter's own flags. */
  flags: string[];
  /** From the script, `-m` or `-c` on. */
  program: string[];
  script?: string;
  /** A flag makes the interpreter ignore PYTHONPATH, or skip sitecustomize. */
  isolated: boolean;
}

export function parseArguments(args: readonly string[]): Arguments {
  const flags: string[] = [];
  const rest = [...args];
  let isolated = false;
  for (let word = rest[0]; word?.startsWith('-') && word !== '-'; word = rest[0]) {
    rest.shift();
    if (word === '--') break;
    const [, letters = '', option, value] = /^-([^-cmWX]*)(?:([cmWX])(.*))?$/s.exec(word) ?? [];
    isolated ||= /[IES]/.test(letters);
    if (option === 'c' || option === 'm') {
      const program = [`-${option}`, ...(value ? [value] : []), ...rest];
      return { flags: letters ? [...flags, `-${letters}`] : flags, program, isolated };
    }
    const takesNext = (option !== undefined && !value) || word === '--check-hash-based-pycs';
    flags.push(word, ...(takesNext ? rest.splice(0, 1) : []));
  }
  return { flags, program: rest, script: rest[0] === '-' ? undefined : rest[0], isolated };
}

function findInterpreter(name: string, lookup: Lookup): string {
  // On Windows a virtual environment has no `python3`, and the one on PATH often only opens the Store.
  const usual = platform.hasPosixShell ? [name, 'python3', 'python'] : ['python', 'python3', 'py'];
  const names = name === 'python' || name === 'python3' ? usual : [name];
  for (const candidate of names) {
    const found = findExecutable(candidate, lookup);
    if (found) return found;
  }
  throw missingTool(
    path.basename(name) === name
      ? `${name} was not found in the project's environment or on PATH. Install it (${installPython()}), or name one with adapter_options {python}.`
      : `There is no Python interpreter at ${name}. If its virtual environment was moved, create it again.`,
  );
}

function requireScript(script: string | undefined, cwd: string): void {
  if (script !== undefined && !existsSync(path.resolve(cwd, script))) {
    throw badInput(`There is no file ${path.resolve(cwd, script)}. Check the command and cwd.`);
  }
}

function notFound(word: string, local: string): Error {
  if (path.basename(word) !== word) {
    return badInput(
      existsSync(local) && !isExecutable(local)
        ? `${local} is not executable. Run it as "python ${word}".`
        : `There is no file ${local}. Check the command and cwd.`,
    );
  }
  return missingTool(
    `${word} was not found in the project's virtual environment or on PATH. Install it there, or give its full path.`,
  );
}
