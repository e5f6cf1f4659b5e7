// Which of the programs that a wrapper starts are the project's own, and worth a debugger.
import path from 'node:path';
import { isInside } from '../../support/paths.js';
import type { Host, Invocation } from '../language.js';
import { readElf } from '../shared/elf.js';
import { hasTestHarness, readBinary, type Binary } from './binary.js';

/** What cargo, CMake, Autoconf and Meson compile and run for themselves. */
const BUILD_STEP = /\/build[-_]script[-_][^/]*$|\/CMakeFiles\/|\/conftest$|\/meson-private\//;
/** Installed tools inside a project. Libtool keeps the project's own programs in `.libs`. */
const INSTALLED = /(^|\/)(\.(?!libs\/|build\/)[^/]+|node_modules|venv|vcpkg_installed)\//;
/** With these a C++ test program only lists its tests, as CMake has it do first. */
const LISTING = /^--(gtest_list_tests|list-tests|list-test-names-only|list-reporters)$/;

export interface OwnProgram extends Binary {
  /** No loader runs in it, and so no preloaded library. */
  isStatic: boolean;
}

/** It lies in the project, or was compiled from there. */
export function readOwnProgram(file: string, folders: string[]): OwnProgram | undefined {
  if (BUILD_STEP.test(file)) return undefined;
  const elf = readElf(file, ['.debug_str', '.debug_line_str']);
  if (!elf || elf.sections.has('.go.buildinfo')) return undefined;
  const strings = [...elf.text.values()].join('\0');
  const liesIn = (folder: string): boolean =>
    isInside(folder, file) && !INSTALLED.test(path.relative(folder, file));
  const isOwn = folders.some((folder) => liesIn(folder) || namesPathIn(strings, folder));
  const binary = isOwn ? readBinary(file) : undefined;
  return binary && { ...binary, isStatic: !elf.sections.has('.interp') };
}

/** Whether debug information names the folder, or a path in it that is not an installed tool's. */
function namesPathIn(strings: string, folder: string): boolean {
  const [, ...rests] = strings.split(Buffer.from(folder).toString('latin1'));
  return rests.some((rest) => /^[/\0]/.test(rest) && !INSTALLED.test(`${rest.split('\0', 1)[0] ?? ''}/`));
}

/** rustdoc builds a program for each, and throws it away. */
export function isDocTest(file: string): boolean {
  return /\/rustdoctest\w+\//.test(file);
}

/** Spares starting a debugger for each test program in which the filter matches nothing. */
export async function runsNoTest(
  binary: Binary,
  { argv, cwd, env }: Invocation,
  host: Host,
): Promise<boolean> {
  const args = argv.slice(1);
  // A Rust test with a `main` of its own would ignore --list, and run.
  if (binary.language !== 'rust' || !(await hasTestHarness(binary.file)))
    return binary.language === 'cpp' && args.some((word) => LISTING.test(word));
  if (args.includes('--list')) return true;
  const { stdout } = await host.run({ file: binary.file, args: [...args, '--list'], cwd, env });
  return /^0 tests, 0 benchmarks/m.test(stdout);
}
