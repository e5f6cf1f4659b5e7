import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { serverEnv, TOOLS } from '../../support/environment.js';
import { has } from '../../support/needs.js';

/** With the folder left out of the debug information, one build serves every copy of a source. */
const COMPILERS: Record<string, (folder: string) => string[]> = {
  '.c': (folder) => ['gcc', '-g', `-fdebug-prefix-map=${folder}=.`],
  '.cpp': (folder) => ['g++', '-g', '-std=c++17', `-fdebug-prefix-map=${folder}=.`],
  '.rs': (folder) => ['rustc', '-g', '--edition=2021', `--remap-path-prefix=${folder}=.`],
};

/** Builds `file` to `program`, both in `folder`. */
export function compile(folder: string, file: string, extra: string[] = []) {
  const commandFor = COMPILERS[path.extname(file)]!;
  const build = () => {
    const [compiler, ...flags] = commandFor(folder);
    execFileSync(compiler!, [...flags, file, '-o', 'program', ...extra], { cwd: folder, env: serverEnv() });
  };
  // On macOS the debug information is a folder beside the program, so a copy of the program will not do.
  if (!has('linux')) return build();
  const source = readFileSync(path.join(folder, file));
  const key = createHash('sha256')
    .update(`${commandFor('')} ${file}${extra}`)
    .update(source)
    .digest('hex');
  const cached = path.join(TOOLS, 'native-builds', key);
  if (!existsSync(cached)) {
    mkdirSync(path.dirname(cached), { recursive: true });
    build();
    copyFileSync(path.join(folder, 'program'), `${cached}.${process.pid}`);
    renameSync(`${cached}.${process.pid}`, cached);
  }
  // By a rename, since the old program may still be running.
  copyFileSync(cached, path.join(folder, 'program.new'));
  renameSync(path.join(folder, 'program.new'), path.join(folder, 'program'));
}
