import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import type { SpawnSpec } from '../../languages/language.js';
import type { Lookup } from '../../languages/shared/executables.js';
import { badInput, buildFailed } from '../../protocol/errors.js';
import { describeExit } from '../../protocol/exit.js';
import { say, toolCall } from '../../protocol/message.js';
import type { Environment } from '../../protocol/messages.js';
import { shellJoin } from '../../support/text.js';
import type { WorkerHost } from '../host/host.js';
import type { ParsedLine } from './parse.js';
import { literal } from './tokens.js';

const SAVE_STATE =
  'require("fs").writeFileSync(process.argv[1], JSON.stringify({cwd: process.env.PWD || process.cwd(), env: {...process.env, NODE_OPTIONS: process.argv[2] || undefined}}))';

export function shellCommand(script: string, { cwd, env }: Lookup): SpawnSpec {
  if (process.platform === 'win32')
    return { file: env.ComSpec ?? 'cmd.exe', args: ['/d', '/c', script], cwd, env };
  return { file: existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh', args: ['-c', script], cwd, env };
}

/** Words as the shell expands them. Plain ones need no shell; for the rest, the real one is the authority. */
export async function expandWords(words: string[], where: Lookup, host: WorkerHost): Promise<string[]> {
  const plain = words.map(literal);
  if (plain.every((word) => word !== undefined)) return plain;
  return ask(`set -- ${words.join(' ')}; for word do printf '%s\\0' "$word"; done`, where, host);
}

/** The right side of `NAME=word`, which is neither split nor globbed. */
export async function expandValue(word: string, where: Lookup, host: WorkerHost): Promise<string> {
  return literal(word) ?? (await ask(`value=${word}; printf '%s\\0' "$value"`, where, host)).join('');
}

async function ask(script: string, where: Lookup, host: WorkerHost): Promise<string[]> {
  const { code, stdout, stderr } = await host.run(shellCommand(script, where));
  if (code !== 0)
    throw badInput(`The shell could not expand the command: ${stderr.trim()}. Correct or quote that part.`);
  if (stderr) host.output(stderr);
  return stdout.split('\0').slice(0, -1);
}

/** Runs the commands before the program, and returns the folder and environment that they leave. */
export async function runEarlier(
  commands: ParsedLine['before'],
  start: Lookup,
  host: WorkerHost,
): Promise<Lookup> {
  let where = start;
  let index = 0;
  for (const { words, operator } of commands) {
    const folder = words[0] === 'cd' && words.length === 2 ? literal(words[1] ?? '') : undefined;
    if (folder === undefined || folder.startsWith('-') || operator === '||' || operator === '&') break;
    where = changeFolder(where, folder);
    index++;
  }
  const rest = commands.slice(index);
  if (rest.length === 0) return where;

  const script = rest.map(({ text, operator }) => `${text} ${operator}`).join(' ');
  const shown = script.replace(/\s*(&&|;|\n)$/, '');
  const stateFile = path.join(host.scratch, 'shell.json');
  host.progress(`running ${shown}`);
  // The user's NODE_OPTIONS are for the program: this Node must not run their preloads too.
  const save = `NODE_OPTIONS= ${shellJoin([process.execPath, '-e', SAVE_STATE, '--', stateFile])} "\${NODE_OPTIONS-}"`;
  const exit = await host.runVisibly(shellCommand(`${script} ${save}`, where));
  if (!existsSync(stateFile)) {
    throw buildFailed(
      say`"${shown}" ${describeExit(exit)}, so the program was not started. Its output says why; fix that, then ${toolCall('control', { action: 'restart' })}.`,
    );
  }
  const state = JSON.parse(readFileSync(stateFile, 'utf8')) as { cwd: string; env: Environment };
  rmSync(stateFile);
  return state;
}

function changeFolder({ cwd, env }: Lookup, folder: string): Lookup {
  const target = path.resolve(cwd, folder);
  if (!statSync(target, { throwIfNoEntry: false })?.isDirectory()) {
    throw badInput(`cd ${folder}: there is no folder ${target}. Fix the path, or set cwd.`);
  }
  return { cwd: target, env: { ...env, PWD: target } };
}
