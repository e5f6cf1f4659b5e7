// The fixtures start the system's standard utilities by name, but PATH may hold only Node and Python.
import { existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const UTILITIES = `
  basename bash cat chmod cp cut dirname echo env false grep head kill ln ls mkdir mkfifo mv nice nohup printf prlimit
  ps readlink rm sed seq setsid sh sleep sort stty tail tee test timeout touch tr true uname wc xargs yes`;

/** Adds those alone, since all of /usr/bin would bring the compilers and runtimes that were left off PATH. */
export default function setup() {
  const folder = mkdtempSync(path.join(tmpdir(), 'bw-utilities-'));
  for (const name of UTILITIES.trim().split(/\s+/)) {
    const file = [`/usr/bin/${name}`, `/bin/${name}`].find((candidate) => existsSync(candidate));
    if (file) symlinkSync(file, path.join(folder, name));
  }
  process.env.PATH = `${process.env.PATH}${path.delimiter}${folder}`;
  return () => rmSync(folder, { recursive: true });
}
