import { spawnSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../platform/index.js';
import type { Environment } from '../protocol/messages.js';
import type { CommandLine } from './enclosure.js';
import type { Marks } from './platforms/process-table.js';
import { fileLocksIn } from './platforms/procfs.js';

/** Far above any limit that a person would set. */
const LOWEST_LIMIT = 2 ** 40;
const HIGHEST_LIMIT = 2 ** 48;

/** False for empty and default values, which strangers carry too. */
export function areDistinctive({ variable, limit }: Marks): boolean {
  const limitIsRandom = limit === undefined || (limit >= LOWEST_LIMIT && limit < HIGHEST_LIMIT);
  return /^BREAKWATER_MARK_[0-9A-F]{24}$/.test(variable) && limitIsRandom;
}

function limitArguments(limit: number): string[] {
  return [`--locks=${limit}:`, '--'];
}

/** `prlimit`, if a trial shows that it works: a hard limit or a sandbox may forbid it. */
function findPrlimit(): string | undefined {
  if (!platform.hasProcfs) return undefined;
  const folders = ['/usr/bin', '/bin', ...(process.env.PATH ?? '').split(':')];
  const file = folders
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, 'prlimit'))
    .find((candidate) => existsSync(candidate));
  if (!file) return undefined;
  const args = [...limitArguments(HIGHEST_LIMIT), 'cat', '/proc/self/limits'];
  const trial = spawnSync(file, args, { encoding: 'utf8', timeout: 10_000 });
  return trial.status === 0 && fileLocksIn(trial.stdout) === HIGHEST_LIMIT ? file : undefined;
}

let found: { prlimit?: string } | undefined;

function prlimit(): string | undefined {
  found ??= { prlimit: findPrlimit() };
  return found.prlimit;
}

export function newMarks(): Marks {
  const variable = `BREAKWATER_MARK_${randomBytes(12).toString('hex').toUpperCase()}`;
  return prlimit() ? { variable, limit: randomInt(LOWEST_LIMIT, HIGHEST_LIMIT) } : { variable };
}

export function markVariables({ variable }: Marks): Environment {
  return { [variable]: '1' };
}

/** `prlimit` replaces itself with the command, so the pid stays the command's. */
export function marked(command: CommandLine, marks: Marks): CommandLine {
  const env = { ...command.env, ...markVariables(marks) };
  const file = prlimit();
  if (!file || marks.limit === undefined) return { ...command, env };
  return { file, args: [...limitArguments(marks.limit), command.file, ...command.args], env };
}
