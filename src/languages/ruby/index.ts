import type { Language } from '../language.js';
import { commandName } from '../shared/executables.js';
import { installRuby, isRubyCommand, RUBY } from './toolchain.js';

export const ruby: Language = {
  name: 'ruby',
  aliases: ['rb', 'rdbg'],
  extensions: ['.rb', '.rake', '.ru'],
  needsUnix: true,

  recognises: isRubyCommand,

  recognisesTarget: ({ executable }) => executable !== undefined && RUBY.test(commandName(executable)),

  launch: async (plan, host) => (await import('./launch.js')).launch(plan, host),
  record: async (plan, host, request) => (await import('./record.js')).record(plan, host, request),
  attach: async (plan, host) => (await import('./attach.js')).attach(plan, host),

  selfTests: () => [
    {
      title: 'Ruby',
      files: { 'main.rb': 'n = 1\nputs n\n' },
      command: 'ruby main.rb',
      file: 'main.rb',
      line: 2,
      versions: ['ruby --version'],
      install: installRuby(),
    },
  ],
};
