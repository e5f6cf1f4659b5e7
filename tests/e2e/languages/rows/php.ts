import type { LanguageRow } from '../../../support/language-row.js';

const php: LanguageRow = {
  title: 'php',
  language: 'php',
  needs: ['php', 'xdebug'],
  fixture: 'php/basic',
  file: 'main.php',
  command: 'php main.php',
  sigil: '$',
  crash: /RuntimeException: exploded at depth 3/,
  separateDebugger: false,
  withFakeDebugger: (_folder, script) => ({ adapter_options: { php: script } }),
};

export default [php];
