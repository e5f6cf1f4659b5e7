import { commandName, findExecutable } from '../shared/executables.js';
import type { Language } from '../language.js';
import { readBinary } from './binary.js';
import { selfTests } from './self-tests.js';

/** C, C++ and Rust. A debug session is named after the one that its binary was written in. */
export const native: Language = {
  name: 'native',
  aliases: ['c', 'cpp', 'c++', 'rust'],
  lastResort: true,
  needsUnix: true,
  extensions: ['.c', '.h', '.cc', '.cpp', '.cxx', '.hh', '.hpp', '.hxx', '.rs'],

  recognises(invocation) {
    const [word] = invocation.argv;
    if (commandName(word) === 'cargo') return true;
    const file = findExecutable(word, invocation);
    const binary = file === undefined ? undefined : readBinary(file);
    // Any tool on PATH is a binary too, but hardly the one that the caller means to debug.
    return binary !== undefined && (binary.hasDebugInfo || word.includes('/'));
  },

  recognisesTarget: ({ executable }) => executable !== undefined && readBinary(executable) !== undefined,

  async launch(plan, host) {
    await (await import('./launch.js')).launch(plan, host);
  },

  forRecording: (plan) => ({ ...plan, env: { ...plan.env, RUST_TEST_THREADS: '1' } }),

  async attach(plan, host) {
    await (await import('./attach.js')).attach(plan, host);
  },

  selfTests,
};
