import type { LanguageRow } from '../../../support/language-row.js';

export default [
  {
    title: 'python',
    language: 'python',
    needs: [],
    fixture: 'python/basic',
    file: 'main.py',
    command: 'python3 main.py',
    crash: /^ValueError: exploded at depth 3$/,
    separateDebugger: false,
    withFakeDebugger: (_folder, script) => ({ adapter_options: { python: script } }),
  },
] satisfies LanguageRow[];
