// What is known of a command by its name alone.
import { commandName } from '../../languages/shared/executables.js';
import { platform } from '../../platform/index.js';
import type { SimpleCommand } from './parse.js';

const words = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

const BUILTINS = words(`
  . : [ alias break builtin cd command continue declare disown echo eval exec exit export false getopts hash jobs
  kill let local mapfile popd printf pushd pwd read readarray readonly return set shift shopt source test times
  trap true type typeset ulimit umask unalias unset wait`);

/** Commands that people put around the one that matters. */
const UTILITIES = words(`
  awk base64 basename cat chmod cmp column cp curl cut date diff dirname egrep env git grep gzip head jq less ln
  ls mkdir mktemp mv nl od paste ps rev rg rm sed seq sleep sort tac tail tar tee touch tr uniq wc wget which
  xargs yes`);

/** They build or install, and run none of the project's code. */
const BUILD_STEP =
  /^(gcc|g\+\+|cc|c\+\+|clang(\+\+)?|rustc|javac|tsc|pip3?|apt(-get)?|cmake|conda (de)?activate|npm (ci|i|install)|go (build|fmt|install|mod|tool|vet)|cargo (build|check|clippy|doc|fmt))( |$)/;

/** The same for cmd.exe. A virtual environment's `activate` sets the shell's own variables, so it must run there. */
const OF_CMD = words(
  'activate call chcp cls copy deactivate del dir find findstr md more move path rd rem ren rmdir where',
);

/** Files that are sourced for their variables. */
const SETS_VARIABLES = /[\s/._-](activate|env\w*|nvm|conda|profile|\w*shrc)\b[^/]*$/;

/** Whether it has the shell itself run commands that the line does not show. */
export function hidesCommands({ words: [name], text }: SimpleCommand): boolean {
  return name === 'eval' || ((name === '.' || name === 'source') && !SETS_VARIABLES.test(text));
}

export function isBuiltin(name: string): boolean {
  return BUILTINS.has(name);
}

export function runsNoProjectCode([name, verb = '']: readonly (string | undefined)[]): boolean {
  if (name === undefined) return false;
  if (!platform.hasPosixShell && OF_CMD.has(commandName(name))) return true;
  const bare = name.replace(/^(\/usr)?\/bin\//, '');
  return BUILTINS.has(bare) || UTILITIES.has(bare) || BUILD_STEP.test(`${bare} ${verb}`);
}
