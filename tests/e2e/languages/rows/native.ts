import type { LanguageRow } from '../../../support/language-row.js';
import { compile } from '../../native/compile.js';

const programs = [
  { language: 'c', compiler: 'gcc', file: 'program.c', crash: /SIGSEGV: invalid memory access at 0x0/ },
  { language: 'cpp', compiler: 'g++', file: 'program.cpp', crash: /std::runtime_error: exploded at depth 3/ },
  { language: 'rust', compiler: 'rustc', file: 'program.rs', crash: /panic: exploded at depth 3/ },
];

export default programs.flatMap(({ compiler, ...program }) =>
  ['gdb', 'lldb'].map((name): LanguageRow => ({
    ...program,
    title: `${program.language} (${name})`,
    needs: [compiler, name === 'gdb' ? 'gdb 14' : 'lldb-dap'],
    fixture: `native/${program.language}`,
    build: (folder) => compile(folder, program.file),
    command: './program',
    launch: { adapter_options: { debugger: name } },
    // The C program leaves by longjmp and the Rust one with no message, so neither has a text to show.
    lacks: [
      ...(program.language === 'cpp' ? [] : (['trace throws'] as const)),
      ...(process.arch === 'x64' ? [] : (['trace results'] as const)),
    ],
    separateDebugger: true,
    withFakeDebugger: (_folder, script) => ({ adapter_options: { [name]: script } }),
  })),
);
