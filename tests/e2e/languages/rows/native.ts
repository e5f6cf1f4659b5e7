import type { LanguageRow } from '../../../support/language-row.js';
import { compile } from '../../native/compile.js';

const programs = [
  { language: 'c', file: 'program.c', crash: /SIGSEGV: invalid memory access at 0x0/ },
  { language: 'cpp', file: 'program.cpp', crash: /std::runtime_error: exploded at depth 3/ },
  { language: 'rust', file: 'program.rs', crash: /panic: exploded at depth 3/ },
];

export default programs.flatMap((program) =>
  ['gdb', 'lldb'].map((name): LanguageRow => ({
    ...program,
    title: `${program.language} (${name})`,
    fixture: `native/${program.language}`,
    build: (folder) => compile(folder, program.file),
    command: './program',
    launch: { adapter_options: { debugger: name } },
    separateDebugger: true,
    withFakeDebugger: (_folder, script) => ({ adapter_options: { [name]: script } }),
  })),
);
