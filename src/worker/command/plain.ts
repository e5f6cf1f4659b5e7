// `cd DIR && NAME=value program arguments`, with nothing to expand, needs no shell.
import { statSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'unbash';
import type { Invocation } from '../../languages/language.js';
import type { Lookup } from '../../languages/shared/executables.js';
import { platform } from '../../platform/index.js';
import { badInput } from '../../protocol/errors.js';
import { literal, type Script, type SimpleCommand } from './parse.js';
import { isBuiltin } from './vocabulary.js';

/** Undefined for any other line. */
export function plainInvocation({ tree, commands, nested }: Script, start: Lookup): Invocation | undefined {
  const [statement, ...more] = tree.commands;
  if (!statement || statement.background || more.length > 0 || nested.length > 0) return undefined;
  const list = statement.command;
  if (list.type === 'AndOr' && list.operators.includes('||')) return undefined;
  const nodes = list.type === 'AndOr' ? list.commands : [list];
  const simple = nodes.filter(
    (node): node is Command => node.type === 'Command' && node.redirects.length === 0,
  );
  if (simple.length !== nodes.length || commands.length !== nodes.length) return undefined;

  const folders = commands.slice(0, -1).map(folderOf);
  const { words, prefixes } = commands.at(-1) as SimpleCommand;
  const [program, ...args] = words;
  if (program === undefined || isBuiltin(program) || prefixes.length > 0) return undefined;
  const variables = variablesOf(simple.at(-1) as Command);
  if (!variables || !args.every(isDefined) || !folders.every(isDefined)) return undefined;

  const { cwd, env } = folders.reduce(changeFolder, start);
  return { argv: [program, ...args], cwd, env: { ...env, ...variables } };
}

/** Where this command leads, if it is `cd` with a plain name. */
export function folderOf({ words: [name, ...args] }: SimpleCommand): string | undefined {
  // cmd.exe needs /d to change the drive too.
  const [folder, ...rest] =
    args.length > 1 && !platform.hasPosixShell && /^\/d$/i.test(args[0] ?? '') ? args.slice(1) : args;
  return name === 'cd' && rest.length === 0 && !folder?.startsWith('-') ? folder : undefined;
}

function variablesOf({ prefix }: Command): Record<string, string> | undefined {
  const variables: Record<string, string> = {};
  for (const each of prefix) {
    if (each.type !== 'Assignment' || each.append || each.value.type !== 'Word') return undefined;
    const value = literal(each.value);
    if (value === undefined) return undefined;
    variables[each.name] = value;
  }
  return variables;
}

function isDefined(word: string | undefined): word is string {
  return word !== undefined;
}

function changeFolder({ cwd, env }: Lookup, folder: string): Lookup {
  const target = path.resolve(cwd, folder);
  if (!statSync(target, { throwIfNoEntry: false })?.isDirectory()) {
    throw badInput(`cd ${folder}: there is no folder ${target}. Fix the path, or set cwd.`);
  }
  return { cwd: target, env: { ...env, PWD: target } };
}
