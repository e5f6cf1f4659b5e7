import type { LanguageRow } from '../../../support/language-row.js';

const ruby: LanguageRow = {
  title: 'ruby',
  language: 'ruby',
  needs: ['ruby', 'rdbg'],
  fixture: 'ruby/basic',
  file: 'main.rb',
  command: 'ruby main.rb',
  crash: /ArgumentError: exploded at depth 3/,
  separateDebugger: false,
  withFakeDebugger: (_folder, script) => ({ adapter_options: { ruby: script } }),
};

export default [ruby];
