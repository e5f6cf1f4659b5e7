import type { Language } from '../language.js';
import { commandName, findExecutable, shebang } from '../shared/executables.js';
import { installPhp, PHP } from './toolchain.js';

export const php: Language = {
  name: 'php',
  aliases: ['xdebug'],
  extensions: ['.php', '.phtml'],
  needsUnix: true,

  recognises(invocation) {
    const [word] = invocation.argv;
    const name = commandName(word);
    if (PHP.test(name) || /^(phpunit|pest|composer)$|\.(php|phar)$/.test(name)) return true;
    const file = findExecutable(word, invocation);
    return file !== undefined && PHP.test(commandName(shebang(file)?.[0] ?? ''));
  },

  launch: async (plan, host) => (await import('./launch.js')).launch(plan, host),
  record: async (plan, host, request) => (await import('./recorder/record.js')).record(plan, host, request),

  selfTests: () => [
    {
      title: 'PHP',
      files: { 'main.php': '<?php\n$n = 1;\necho $n;\n' },
      command: 'php main.php',
      file: 'main.php',
      line: 3,
      versions: ['php --version'],
      install: installPhp(),
    },
  ],
};
