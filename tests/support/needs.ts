// How a test says what it needs from the machine, beyond Node and Python.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, TestRunner, type TestContext } from 'vitest';
import { ROOT, serverEnv, TOOLS } from './environment.js';

const YAMA = '/proc/sys/kernel/yama/ptrace_scope';
const env = serverEnv();
const searchPath = env.PATH!.split(path.delimiter).filter((folder) => existsSync(folder));
const printed = (file: string, ...args: string[]) =>
  spawnSync(file, args, { env, encoding: 'utf8', timeout: 60_000 }).stdout ?? '';

/** The flag with which `unshare` may make a network namespace here. All but root need a user namespace too. */
export const netnsFlag = () =>
  ['-n', '-rn'].find((flag) => printed('unshare', flag, 'echo', 'ok') === 'ok\n');

/** Needs that take more than a file of that name. */
const CHECKS: Record<string, () => boolean> = {
  linux: () => process.platform === 'linux',
  'gdb 14': () => Number(/ (\d+)\.\d+\S*$/m.exec(printed('gdb', '--version'))?.[1]) >= 14,
  'lldb-dap': () =>
    (process.platform === 'darwin' && printed('xcrun', '-f', 'lldb-dap') !== '') ||
    searchPath.some((folder) => readdirSync(folder).some((name) => name.startsWith('lldb-dap'))),
  // Permission to cut a process off from the network.
  netns: () => netnsFlag() !== undefined,
  // Permission to trace a process that is not a child.
  ptrace: () => process.getuid?.() === 0 || !existsSync(YAMA) || readFileSync(YAMA, 'utf8').trim() === '0',
  rdbg: () => printed('ruby', '-e', 'print gem("debug")') === 'true',
  // rustup's stand-ins are on PATH even with no toolchain behind them.
  rustc: () => printed('rustc', '--version').startsWith('rustc'),
  xdebug: () => /^xdebug$/m.test(printed('php', '-m')),
};

export const GO = ['go', 'dlv'];
export const JAVA = ['java', 'javac'];
export const PHP = ['php', 'xdebug'];
export const RUBY = ['ruby', 'rdbg'];

const known = new Map<string, boolean>();

function lookFor(need: string) {
  if (need in CHECKS) return CHECKS[need]!();
  if (path.isAbsolute(need)) return existsSync(need);
  return searchPath.some((folder) => existsSync(path.join(folder, need)));
}

export function has(need: string) {
  if (!known.has(need)) known.set(need, lookFor(need));
  return known.get(need)!;
}

/**
 * Skips the tests that lack one of these: a command on PATH, an absolute path, or a name in `CHECKS`. It covers the
 * file, the `describe` or the test that calls it. A concurrent test must leave the call to its `describe`. Returns
 * whether all are there, since a `beforeAll` runs either way.
 */
export function needs(...wanted: string[]) {
  const missing = wanted.filter((need) => !has(need));
  if (missing.length === 0) return true;
  skipBecause(`needs ${missing.map((need) => need.replace(`${ROOT}${path.sep}`, '')).join(', ')}`);
  return false;
}

/** Keeps a fresh clone's `npm test` to a few minutes: these tests join once any set-up has run. Call it like `needs`. */
export function takesLong() {
  const isSetUp = existsSync(TOOLS) && readdirSync(TOOLS).some((name) => name.endsWith('.done'));
  if (!isSetUp) skipBecause('takes long, so it is left out until something is set up');
  return isSetUp;
}

function skipBecause(reason: string) {
  const skip = (context: TestContext) => context.skip(reason);
  const running = TestRunner.getCurrentTest();
  if (running) skip(running.context);
  else beforeEach(skip);
}
