import type { Language } from '../language.js';
import { findExecutable } from '../shared/executables.js';
import { isGoBinary, isGoTool } from './binary.js';
import { INSTALL_DELVE, installGo } from './install-hint.js';
import { withSerialTests } from './test-runner.js';

export const go: Language = {
  name: 'go',
  aliases: ['golang', 'delve', 'dlv'],
  extensions: ['.go'],

  recognises(invocation) {
    const [name] = invocation.argv;
    if (isGoTool(name)) return true;
    const file = findExecutable(name, invocation);
    return file !== undefined && isGoBinary(file);
  },

  // Many tools that start other programs are written in Go, such as task and direnv.
  mayBeWrapper: ({ argv }) => !isGoTool(argv[0]),

  recognisesTarget({ executable }) {
    return executable !== undefined && isGoBinary(executable);
  },

  launch: async (plan, host) => (await import('./start.js')).launch(plan, host),
  forRecording: withSerialTests,
  attach: async (plan, host) => (await import('./start.js')).attach(plan, host),

  selfTests: () => [
    {
      title: 'Go',
      files: { 'main.go': 'package main\n\nfunc main() {\n\tn := 1\n\tprintln(n)\n}\n' },
      command: 'go run main.go',
      file: 'main.go',
      line: 5,
      versions: ['go version'],
      install: `${installGo()} && ${INSTALL_DELVE}`,
    },
  ],
};
