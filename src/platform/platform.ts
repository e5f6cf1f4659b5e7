import type { PlatformName } from './name.js';

export interface Folders {
  /** Records and the token. */
  stateDir: string;
  cacheDir: string;
  configDir: string;
}

/** A toolchain's name in each package manager. */
export interface Packages {
  apt: string;
  dnf: string;
  brew: string;
  winget?: string;
}

/** What differs between operating systems. How each lists its processes is in `containment/platforms`. */
export interface Platform {
  name: PlatformName;
  /** `/proc`, and the tools that go with it: `prlimit`, `taskset` and GDB. */
  hasProcfs: boolean;
  /** Signals and process groups. On Windows every signal is a kill. */
  hasSignals: boolean;
  /** `/bin/sh`, and scripts that start with `#!`. */
  hasPosixShell: boolean;
  hasUnixSockets: boolean;
  /** The system has old tools of its own, such as `python3`, which the user's shell finds only after newer ones. */
  hasOldSystemTools: boolean;
  /** In the names of variables, and of every file. */
  ignoresCase: boolean;
  /** What activating a virtual or conda environment puts on PATH, from its prefix. */
  pythonFolders: readonly string[];
  /** The endings under which a command of this name is looked for, in order. */
  executableSuffixes(name: string): readonly string[];
  /** The file name of a compiled program: `java`, or `java.exe`. */
  executableName(name: string): string;
  /** The address for a new local socket that only this user can find. `folder` is a private one. */
  socketPath(folder: string, name: string): string;
  /** Where Breakwater keeps its files, by the system's custom. */
  folders(env: NodeJS.ProcessEnv): Folders;
  /** The command that installs a toolchain. */
  installCommand(packages: Packages): string;
}
