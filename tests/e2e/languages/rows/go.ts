import type { LanguageRow } from '../../../support/language-row.js';

const go: LanguageRow = {
  title: 'go',
  language: 'go',
  needs: ['go', 'dlv'],
  fixture: 'go/basic',
  file: 'main.go',
  command: 'go run .',
  crash: /panic: exploded at depth 3/,
  lacks: ['interrupting'],
  separateDebugger: true,
  withFakeDebugger: (_folder, script) => ({ adapter_options: { dlv: script } }),
};

export default [go];
