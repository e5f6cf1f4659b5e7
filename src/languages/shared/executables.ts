import { accessSync, closeSync, constants, openSync, readSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import type { Environment } from '../../protocol/messages.js';
import { ancestors } from '../../support/paths.js';

export interface Lookup {
  cwd: string;
  env: Environment;
}

export function isExecutable(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Where version managers and the user's own installs put their commands. */
function personalFolders(env: Environment): string[] {
  const home = env.HOME ?? os.homedir();
  const personal = [
    '.local/bin',
    '.cargo/bin',
    'go/bin',
    '.pyenv/shims',
    '.rbenv/shims',
    '.asdf/shims',
    '.local/share/mise/shims',
    '.volta/bin',
    '.local/share/pnpm',
    '.sdkman/candidates/java/current/bin',
    '.sdkman/candidates/maven/current/bin',
    '.sdkman/candidates/gradle/current/bin',
  ];
  return personal.map((folder) => path.join(home, folder));
}

/** Where toolchains usually are. Hosts often start servers with a bare PATH. */
function usualFolders(env: Environment): string[] {
  const system = ['/opt/homebrew/bin', '/usr/local/bin', '/usr/local/go/bin', '/usr/bin', '/bin'];
  return [path.dirname(process.execPath), ...personalFolders(env), ...(platform.hasPosixShell ? system : [])];
}

/** The few system folders that a desktop host passes on. */
function isBarePath(folders: string[]): boolean {
  return folders.every((folder) => /^((\/usr(\/local)?)?\/s?bin)?$/.test(folder));
}

/**
 * Hosts often clear the environment, so the usual places of toolchains go at the end of PATH. On macOS they go
 * before a bare one, as in the user's shell, where Homebrew and pyenv hide the system's Python and Ruby.
 */
export function withUsualPath(env: Environment): Environment {
  const own = env.PATH ? env.PATH.split(path.delimiter) : [];
  if (platform.hasOldSystemTools && isBarePath(own)) {
    const ordered = new Set([...personalFolders(env), ...usualFolders(env), ...own]);
    return { ...env, PATH: [...ordered].join(path.delimiter) };
  }
  const missing = new Set(usualFolders(env).filter((folder) => !own.includes(folder)));
  return { ...env, PATH: [...own, ...missing].join(path.delimiter) };
}

/** Whether PATH looks like a shell's own. */
export function hasShellPath(command: string, lookup: Lookup): boolean {
  const folders = (lookup.env.PATH ?? '').split(path.delimiter);
  return (
    !isBarePath(folders) && [command, 'node'].every((name) => findExecutable(name, lookup) !== undefined)
  );
}

/** The executable that a shell would run for `name`, else the project's own in `node_modules/.bin`. */
export function findExecutable(name: string, { cwd, env }: Lookup): string | undefined {
  const isBare = path.basename(name) === name;
  const folders = isBare
    ? [
        ...(env.PATH ?? '').split(path.delimiter).filter(Boolean),
        ...ancestors(cwd).map((folder) => path.join(folder, 'node_modules', '.bin')),
      ]
    : [cwd];
  for (const folder of folders) {
    // Resolving every candidate would cost a fresh worker more than looking for it does.
    const stem =
      path.isAbsolute(folder) && isBare ? folder + path.sep + name : path.resolve(cwd, folder, name);
    const suffix = platform.executableSuffixes(name).find((each) => isExecutable(stem + each));
    if (suffix !== undefined) return path.normalize(stem + suffix);
  }
  return undefined;
}

/** A file's first bytes; none if it cannot be read. */
export function readHead(file: string, bytes = 512): Buffer {
  const head = Buffer.alloc(bytes);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    return head.subarray(0, readSync(descriptor, head));
  } catch {
    return head.subarray(0, 0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The interpreter and arguments on a script's `#!` line, without a leading `env`. */
export function shebang(file: string): string[] | undefined {
  const words = /^#![ \t]*(\S.*)/.exec(readHead(file).toString())?.[1]?.trim().split(/\s+/);
  if (!words || path.basename(words[0] ?? '') !== 'env') return words;
  const first = words.findIndex((word, index) => index > 0 && !word.startsWith('-') && !word.includes('='));
  return first < 0 ? undefined : words.slice(first);
}

/** A command's name without its folder or Windows suffix. */
export function commandName(word: string): string {
  const name = path.basename(word).replace(/\.(exe|cmd|bat)$/i, '');
  return platform.ignoresCase ? name.toLowerCase() : name;
}
