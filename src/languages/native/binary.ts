import { readFile } from 'node:fs/promises';
import { readElf } from '../shared/elf.js';
import { readMachO } from './macho.js';

export type NativeLanguage = 'c' | 'cpp' | 'rust';

export interface Binary {
  file: string;
  language: NativeLanguage;
  /** For the program's own code, and in this very file. */
  hasDebugInfo: boolean;
  hasSanitizer: boolean;
  checksLeaks: boolean;
  /** Built with `-fsanitize=undefined`. */
  checksUndefined: boolean;
  /** Known only of GCC, which writes its flags down. */
  isOptimised: boolean;
}

/** rustc names a unit `SOURCE/@/HASH`. The standard library's come with any build, so they do not count. */
const OWN_RUST_UNIT = /(?:^|\0)(?!library\/|\/rust(?:c|\/deps)\/)[^\0]*\.rs\/@\//;

/** What an executable says of itself. Undefined if it is none, or a script. */
export function readBinary(file: string): Binary | undefined {
  return fromElf(file) ?? fromMachO(file);
}

function fromMachO(file: string): Binary | undefined {
  const machO = readMachO(file);
  if (!machO || machO.isCore) return undefined;
  const { libraries, symbols, objectFiles } = machO;
  let language: NativeLanguage = 'c';
  if (symbols.includes('rust_eh_personality')) language = 'rust';
  else if (libraries.some((library) => library.includes('c++'))) language = 'cpp';
  return {
    file,
    language,
    // Rust's standard library has some in any build.
    hasDebugInfo: objectFiles.some((objectFile) => !objectFile.includes('/lib/rustlib/')),
    isOptimised: false,
    hasSanitizer: /__[atl]san_init/.test(symbols),
    checksLeaks: /__[al]san_init/.test(symbols),
    checksUndefined: symbols.includes('__ubsan_handle_'),
  };
}

function fromElf(file: string): Binary | undefined {
  const elf = readElf(file, ['.comment', '.dynstr', '.debug_str']);
  if (!elf || elf.isCore) return undefined;
  const imports = elf.text.get('.dynstr') ?? '';
  const strings = elf.text.get('.debug_str');
  const isRust = elf.text.get('.comment')?.includes('rustc version') === true;
  const producers = ownProducers(strings ?? '');
  const isCpp =
    /lib(?:std)?c\+\+\.so/.test(imports) ||
    producers.some((producer) => producer.startsWith('GNU C++')) ||
    (producers.length === 0 && /\.(?:cpp|cc|cxx)\0/.test(strings ?? ''));
  const dialect = isCpp ? 'cpp' : 'c';
  return {
    file,
    language: isRust ? 'rust' : dialect,
    hasDebugInfo:
      elf.sections.has('.debug_info') && (!isRust || strings === undefined || OWN_RUST_UNIT.test(strings)),
    isOptimised: !isRust && isOptimised(producers[0] ?? ''),
    hasSanitizer: /__[atlm]san_init|lib[atl]san\.so/.test(imports),
    checksLeaks: /__[al]san_init|lib[al]san\.so/.test(imports),
    checksUndefined: imports.includes('__ubsan_handle_'),
  };
}

/** Whether a Rust program is run by the standard test harness, rather than by a `main` of its own. */
export async function hasTestHarness(file: string): Promise<boolean> {
  return (await readFile(file)).includes('RUST_TEST_THREADS');
}

/** What the agent has to hook into. The language comes first. */
export async function runtimesOf(binary: Binary): Promise<string[]> {
  const runtimes: string[] = [binary.language];
  if (binary.hasSanitizer) runtimes.push('sanitizer');
  if (binary.checksUndefined) runtimes.push('ubsan');
  if (binary.language === 'rust' && (await hasTestHarness(binary.file))) runtimes.push('libtest');
  return runtimes;
}

/** GCC's line for each kind of unit. A sanitizer's own start-up unit, which is optimised C++, is linked in first. */
function ownProducers(debugStrings: string): string[] {
  const all = debugStrings.match(/GNU C[^\0]*/g) ?? [];
  const sanitized = all.filter((producer) => producer.includes(' -fsanitize='));
  return sanitized.length > 0 ? sanitized : [...all];
}

/** The last such flag decides. */
function isOptimised(producer: string): boolean {
  const flags = producer.split(' ');
  return (flags.findLast((flag) => flag.startsWith('-O')) ?? '-O0') !== '-O0';
}

/** How to get debug information into a binary of this language. */
export function rebuildAdvice(language: NativeLanguage): string {
  return language === 'rust'
    ? 'Build it without --release (or set debug = true in the Cargo profile; for rustc, add -g).'
    : 'Build it with -g -O0 (for CMake, -DCMAKE_BUILD_TYPE=Debug), and do not strip it.';
}
