// What Go and the native languages share when the command is a wrapper: make, ctest, a script.
import { existsSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Binding } from '../../protocol/breakpoints.js';
import { badInput } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { ancestors, realPath } from '../../support/paths.js';
import type { Host, LaunchPlan } from '../language.js';
import { findExecutable } from './executables.js';

const PROJECT_MARKS = ['.git', 'go.work', 'go.mod', 'Cargo.toml', 'CMakeLists.txt', 'meson.build'];

/** The working folders and those of the breakpoints, each with every workspace or repository that it is in. */
export function projectFolders({ cwd, breakpointFiles }: LaunchPlan, host: Host): string[] {
  const home = realPath(os.homedir());
  const isProject = (folder: string): boolean =>
    folder !== home && PROJECT_MARKS.some((mark) => existsSync(path.join(folder, mark)));
  const starts = [host.root, cwd, ...breakpointFiles.map((file) => path.dirname(file))].map(realPath);
  const folders = starts.flatMap((start) => [start, ...ancestors(start).filter(isProject)]);
  return [...new Set(folders)].filter((folder) => folder !== path.dirname(folder));
}

/** A build runs the same compiler thousands of times, so each file is looked at once, until it changes. */
export function oncePerFile<T>(examine: (file: string) => T): (file: string) => T | undefined {
  const known = new Map<string, T>();
  return (file) => {
    try {
      const { ino, size, mtimeMs } = statSync(file);
      const key = `${ino} ${size} ${mtimeMs} ${file}`;
      if (!known.has(key)) known.set(key, examine(file));
      return known.get(key);
    } catch {
      // It has been removed, or may be run but not read.
      return undefined;
    }
  };
}

export async function spawnWrapper(plan: LaunchPlan, env: Environment, host: Host): Promise<void> {
  const [name, ...args] = plan.argv;
  const file = findExecutable(name, plan);
  if (file === undefined)
    throw badInput(`${name} is no executable in ${plan.cwd} or on PATH. Check its name and cwd.`);
  const spec = { file, args, cwd: plan.cwd, env };
  host.readScripts(spec);
  await host.spawnProgram(spec);
}

/** Code that one of the command's programs lacks may well be in the next. */
export function pendingElsewhere(bindings: Binding[]): Binding[] {
  return bindings.map((binding) => {
    if (binding.verified) return binding;
    const cause = binding.message?.replace(/\.$/, '') ?? 'no such code was loaded';
    const message = `${cause}. Or it is in a program that the command has not started`;
    return { ...binding, pending: true, message };
  });
}

export function debuggerDied(file: string, host: Host): void {
  host.tracingLost(`the debugger of ${path.basename(file)} died, so that program was killed`);
}

export function hookLost(file: string, host: Host): void {
  host.tracingLost(
    `${path.basename(file)} was started without Breakwater's LD_PRELOAD, so the programs that it starts are not debugged`,
  );
}
