import { existsSync } from 'node:fs';
import path from 'node:path';
import { badInput, missingTool } from '../../protocol/errors.js';
import type { LaunchPlan } from '../language.js';
import { commandName, findExecutable, shebang } from '../shared/executables.js';
import { installPhp, PHP } from './toolchain.js';

export interface PhpCommand {
  /** The interpreter that the command will use. */
  php: string;
  /** Another program that starts PHP itself. Without it, `args` are PHP's. */
  starter?: string;
  args: string[];
  /** The options that decide which extensions PHP loads. */
  settings: string[];
  script?: string;
}

export function resolveCommand(plan: LaunchPlan): PhpCommand {
  const [word, ...args] = plan.argv;
  if (PHP.test(commandName(word))) return direct(interpreter(word, plan), args, plan.cwd);
  const file = findExecutable(word, plan) ?? findExecutable(path.join('vendor', 'bin', word), plan);
  const [named, ...flags] = (file && shebang(file)) || [];
  if (file && named && PHP.test(commandName(named))) {
    return direct(interpreter(named, plan), [...flags, file, ...args], plan.cwd);
  }
  const php = interpreter('php', plan);
  if (/\.(php|phar)$/.test(word)) return direct(php, plan.argv, plan.cwd);
  if (file) return { php, starter: file, args, settings: [] };
  if (word.includes('/'))
    throw badInput(`${word} is no executable file in ${plan.cwd}. Check the path and cwd.`);
  const hint = word === 'phpunit' ? ': composer require --dev phpunit/phpunit' : '.';
  throw missingTool(`${word} was not found on PATH or in vendor/bin. Install it${hint}`);
}

function interpreter(word: string, plan: LaunchPlan): string {
  const name = typeof plan.options.php === 'string' ? plan.options.php : word;
  const file = findExecutable(name, plan);
  if (!file) throw missingTool(`${name} was not found. Install PHP with Xdebug: ${installPhp()}`);
  return file;
}

function direct(php: string, args: string[], cwd: string): PhpCommand {
  let index = 0;
  while (/^-[cdnz]/.test(args[index] ?? '')) index += /^-[cdz]$/.test(args[index] ?? '') ? 2 : 1;
  const word = args[index] === '-f' ? args[index + 1] : args[index];
  const script = word === undefined || word.startsWith('-') ? undefined : word;
  if (script !== undefined && !existsSync(path.resolve(cwd, script))) {
    throw badInput(`There is no file ${script} in ${cwd}. Check the path and cwd.`);
  }
  return { php, args, settings: args.slice(0, index), script };
}
