import type { Language } from '../language.js';
import { EXTENSIONS, INSTALL_NODE, isNode, recognises } from './commands.js';

export const javascript: Language = {
  name: 'javascript',
  aliases: ['js', 'node', 'nodejs', 'typescript', 'ts'],
  extensions: EXTENSIONS,
  recognises,
  recognisesTarget: ({ executable, port }) => (executable ? isNode(executable) : port === 9229),
  launch: async (plan, host) => (await import('./launch.js')).launch(plan, host),
  record: async (plan, host, request) => (await import('./recorder/record.js')).record(plan, host, request),
  attach: async (plan, host) => (await import('./attach.js')).attach(plan, host),
  selfTests: () => [
    {
      title: 'javascript',
      files: { 'check.js': 'const answer = 6 * 7;\nconsole.log(answer);\n' },
      command: 'node check.js',
      file: 'check.js',
      line: 2,
      versions: ['node --version'],
      install: INSTALL_NODE,
    },
  ],
};
