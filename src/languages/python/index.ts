import type { Language } from '../language.js';
import { commandName } from '../shared/executables.js';
import { installPython, isInterpreter, isPythonCommand } from './command.js';

export const python: Language = {
  name: 'python',
  aliases: ['py', 'python3', 'debugpy'],
  extensions: ['.py', '.pyw'],

  recognises: isPythonCommand,

  recognisesTarget: ({ executable, port }) =>
    executable === undefined ? port === 5678 : isInterpreter(commandName(executable)),

  async launch(plan, host) {
    await (await import('./launch.js')).launch(plan, host);
  },

  async record(plan, host, request) {
    await (await import('./record.js')).record(plan, host, request);
  },

  async attach(plan, host) {
    await (await import('./attach.js')).attach(plan, host);
  },

  selfTests: () => [
    {
      title: 'python',
      files: { 'check.py': 'answer = 6 * 7\nprint(answer)\n' },
      command: 'python3 check.py',
      file: 'check.py',
      line: 2,
      versions: ['python3 --version'],
      install: installPython(),
    },
  ],
};
