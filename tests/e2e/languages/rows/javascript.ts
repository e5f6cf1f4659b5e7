import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import type { LanguageRow } from '../../../support/language-row.js';

const row: LanguageRow = {
  title: 'javascript',
  language: 'javascript',
  needs: [],
  fixture: 'javascript/basic',
  file: 'main.cjs',
  command: 'node main.cjs',
  crash: /RangeError: too deep: 3/,
  separateDebugger: false,
  withFakeDebugger(folder, script) {
    mkdirSync(path.join(folder, 'fake'));
    symlinkSync(script, path.join(folder, 'fake/node'));
    return { command: 'fake/node main.cjs sum' };
  },
};

export default row;
