import { platform } from '../../platform/index.js';
import type { SelfTest } from '../language.js';
import { installCommand } from '../shared/install-hint.js';

const C_PROGRAM = 'int main(void) {\n  int answer = 42;\n  return answer - 42;\n}\n';
const RUST_PROGRAM = 'fn main() {\n    let answer = 42;\n    std::process::exit(answer - 42);\n}\n';
const DEBUGGER_VERSIONS = ['gdb --version', 'lldb --version', 'lldb-19 --version'];

/** Debian 12's own GDB is too old, so there the advice is LLDB. */
export function installDebugger(name?: 'gdb' | 'lldb'): string {
  if (platform.name === 'darwin') return 'xcode-select --install';
  if (name === 'gdb') {
    const distribution = installCommand({ apt: 'gdb', dnf: 'gdb', brew: 'gdb' });
    return `${distribution} (or, where that is older than 14, micromamba install -c conda-forge gdb)`;
  }
  return installCommand({ apt: 'lldb-19', dnf: 'lldb', brew: 'llvm' });
}

export function selfTests(): SelfTest[] {
  const test = (title: string, file: string, text: string, compiler: string, install: string): SelfTest => ({
    title,
    files: { [file]: text },
    command: `${compiler} -g ${file} -o program && ./program`,
    file,
    line: 3,
    versions: [`${compiler} --version`, ...DEBUGGER_VERSIONS],
    install: `${install} && ${installDebugger()}`,
  });
  return [
    test('c', 'main.c', C_PROGRAM, 'cc', installCommand({ apt: 'gcc', dnf: 'gcc', brew: 'gcc' })),
    test('cpp', 'main.cpp', C_PROGRAM, 'c++', installCommand({ apt: 'g++', dnf: 'gcc-c++', brew: 'gcc' })),
    test(
      'rust',
      'main.rs',
      RUST_PROGRAM,
      'rustc',
      installCommand({ apt: 'cargo', dnf: 'cargo', brew: 'rust' }),
    ),
  ];
}
