import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { ROOT, serverEnv } from '../../../support/environment.js';
import type { LanguageRow } from '../../../support/language-row.js';

/** No code knows this debugger: it is declared in an adapters file. */
const declared: LanguageRow = {
  title: 'declared (debugpy)',
  language: 'stock-debugpy',
  needs: ['debugpy-adapter'],
  fixture: 'python/basic',
  file: 'main.py',
  command: 'python3 main.py',
  env: { BREAKWATER_ADAPTERS: path.join(ROOT, 'tests/fixtures/configured/adapters.json') },
  crash: /^ValueError: exploded at depth 3/,
  lacks: ['trace results', 'interrupting', 'paging'],
  separateDebugger: true,
  withFakeDebugger(folder, script) {
    const bin = path.join(folder, 'fake-bin');
    mkdirSync(bin, { recursive: true });
    symlinkSync(script, path.join(bin, 'debugpy-adapter'));
    return { env: { PATH: `${bin}${path.delimiter}${serverEnv().PATH}` } };
  },
};

export default [declared];
