import { execFileSync } from 'node:child_process';

const QUICK = ['-J-XX:TieredStopAtLevel=1', '-J-XX:+UseSerialGC', '-XDstringConcat=inline'];

/** Compiles into `classes` in the folder. */
export function javac(folder: string, ...args: string[]) {
  execFileSync('javac', [...QUICK, '-d', 'classes', ...args], { cwd: folder, stdio: 'pipe' });
}
