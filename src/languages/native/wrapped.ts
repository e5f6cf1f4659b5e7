// Runs a wrapper as it is, and attaches a debugger to each of the project's programs before its first line.
import { readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import { isDying, startTimeOf } from '../../containment/identity.js';
import { platform } from '../../platform/index.js';
import { fromWire, isKind, toWire, unsupported } from '../../protocol/errors.js';
import { shellJoin } from '../../support/text.js';
import type { Host, Invocation, LaunchPlan } from '../language.js';
import { installExecHook, writeScript, type Exec } from '../shared/exec-hook.js';
import { PathMap } from '../shared/path-map.js';
import { hookLost, oncePerFile, projectFolders, spawnWrapper } from '../shared/wrapper.js';
import { connect, warnOfBuild } from './connect.js';
import { NO_LEAK_DETECTION, parseVariables, RECORDABLE, RUST_TESTS } from './environment.js';
import { Sources } from './frames.js';
import type { NativeOptions } from './options.js';
import { isDocTest, readOwnProgram, runsNoTest } from './own-programs.js';
import { tracerOf } from './ptrace.js';
import type { Debugger } from './toolchain.js';

/** A shell with these arguments stands in for a program that would not load the hook, and then executes it. */
const STAND_IN = ['/bin/sh', '-c', 'exec "$@"', 'breakwater-stand-in'];
/** Valgrind runs a program inside a process of its own. */
const VALGRIND_TOOL = /\/valgrind\/[\w-]+-linux$/;
/** A project's programs are built alike, so a few of them say it for all. */
const MAX_WARNINGS = 2;

export async function launchWrapped(
  plan: LaunchPlan,
  found: Debugger,
  options: NativeOptions,
  host: Host,
): Promise<void> {
  if (!platform.hasProcfs) {
    throw unsupported(
      `The programs that ${plan.argv[0]} starts can be debugged on Linux only. Give the binary itself, as in: make && ./program`,
    );
  }
  const folders = projectFolders(plan, host);
  const ownProgram = oncePerFile((file) => readOwnProgram(file, folders));
  const standIn = path.join(host.scratch, 'stand-in.sh');
  /** A debugger follows its process through any further exec. */
  const debugged = new Set<number>();
  let warnings = 0;

  function beforeExec({ pid, file, isHooked }: Exec): string | undefined {
    if (debugged.has(pid) || isDocTest(file)) return undefined;
    const program = ownProgram(file);
    if (program) return program.isStatic || !isHooked ? standIn : undefined;
    if (!isHooked) hookLost(file, host);
    return undefined;
  }

  /** Resolves to false if the process is to run on with no debugger. */
  async function join(pid: number, release: () => void): Promise<boolean> {
    if (debugged.has(pid)) return false;
    const words = readFields(pid, 'cmdline');
    const execs = STAND_IN.every((word, index) => words[index] === word);
    const [file = '', ...args] = execs
      ? words.slice(STAND_IN.length)
      : [readlinkSync(`/proc/${pid}/exe`), ...words.slice(1)];
    const binary = ownProgram(file);
    const obstacle = whyUnreachable(pid, file, binary !== undefined);
    if (obstacle !== undefined) {
      host.tracingLost(obstacle);
      host.programSkipped();
      return false;
    }
    if (!binary) return false;
    debugged.add(pid);
    const exited = (): void => void debugged.delete(pid);
    if (await runsNoTest(binary, invocationOf(pid, [file, ...args]), host)) {
      // A stand-in's own exec must still pass, so its pid stays.
      if (!execs) exited();
      host.programSkipped();
      return false;
    }
    if ((binary.isOptimised || !binary.hasDebugInfo) && ++warnings <= MAX_WARNINGS) warnOfBuild(binary, host);
    if (binary.checksLeaks) host.note(NO_LEAK_DETECTION);
    const start = (await startTimeOf(pid)) ?? '';
    await connect(found, plan.env, {
      host,
      binary,
      target: { kind: 'join', pid, start, execs, release, stopOnEntry: plan.stopOnEntry },
      sources: new Sources(plan.cwd, new PathMap()),
      record: options.record,
      exited,
    });
    return true;
  }

  async function loaded(pid: number, release: () => void): Promise<void> {
    try {
      if (!(await join(pid, release))) release();
    } catch (error) {
      // The command may kill its own program at any time.
      if (!isDying(pid) && !isKind(error, 'died')) host.fail(fromWire(toWire(error)));
    }
  }

  const hook = await installExecHook(plan, host, { beforeExec, loaded });
  writeScript(standIn, [
    `export LD_PRELOAD=${shellJoin([hook.LD_PRELOAD])}"\${LD_PRELOAD:+:$LD_PRELOAD}"`,
    `export BREAKWATER_EXEC_SOCKET=${shellJoin([hook.BREAKWATER_EXEC_SOCKET])}`,
    `exec ${shellJoin(STAND_IN)} "$@"`,
  ]);
  const env = { ...RUST_TESTS, ...plan.env, ...(options.record && RECORDABLE), ...hook };
  await spawnWrapper(plan, env, host);
}

/** For a process that runs the project's code where no debugger can follow. */
function whyUnreachable(pid: number, file: string, isOwn: boolean): string | undefined {
  if (isDocTest(file))
    return 'documentation tests run with no debugger; to stop in one, copy it into a #[test]';
  if (VALGRIND_TOOL.test(file)) return 'a program ran under valgrind, where no debugger follows';
  if (isOwn && tracerOf(pid) > 0)
    return `${path.basename(file)} ran under another tracer, such as strace, so with no debugger`;
  return undefined;
}

function readFields(pid: number, name: string): string[] {
  return readFileSync(`/proc/${pid}/${name}`, 'utf8').split('\0').slice(0, -1);
}

/** How to run the same program again, without the hook. */
function invocationOf(pid: number, argv: Invocation['argv']): Invocation {
  const env = { ...parseVariables(readFields(pid, 'environ')), BREAKWATER_EXEC_SOCKET: '' };
  return { argv, cwd: readlinkSync(`/proc/${pid}/cwd`), env };
}
