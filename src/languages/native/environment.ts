// The variables that a program gets because it is debugged.
import type { Environment } from '../../protocol/messages.js';

/** GDB cannot record the vector instructions in glibc's string functions, nor the one in its lazy binder. */
export const RECORDABLE = {
  GLIBC_TUNABLES:
    'glibc.cpu.hwcaps=-AVX,-AVX2,-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD,-BMI2,-XSAVEC,-AVX_Fast_Unaligned_Load',
  LD_BIND_NOW: '1',
};

/** Output as it is printed, and one test at a time, so that a step stays in its test. */
export const RUST_TESTS = { RUST_TEST_NOCAPTURE: '1', RUST_TEST_THREADS: '1' };

export const NO_LEAK_DETECTION =
  'Leak detection is off, since it cannot run under a debugger: a leak fails only a plain run.';

/** LeakSanitizer needs ptrace for itself, and fails the program when a debugger has it. */
export function withoutLeakDetection(env: Environment): Environment {
  return { LSAN_OPTIONS: `${env.LSAN_OPTIONS ?? ''}:detect_leaks=0` };
}

/** From `NAME=value` entries. */
export function parseVariables(entries: string[]): Environment {
  return Object.fromEntries(
    entries.map((entry) => {
      const equals = entry.indexOf('=');
      return [entry.slice(0, equals), entry.slice(equals + 1)];
    }),
  );
}
