// Commands whose first process is not the program.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { LanguageRow } from '../../support/language-row.js';
import { rowOf } from '../../support/lifecycle/rows.js';
import { takesLong } from '../../support/needs.js';
import { describeMatrix } from './matrix.js';
import { serverFaults } from './server-faults.js';
import { sessionFaults } from './session-faults.js';

takesLong();

const [javascript, python] = [rowOf('javascript'), rowOf('python')];

function wrapped(row: LanguageRow, title: string, command: string, file: string, text: string): LanguageRow {
  return {
    ...row,
    title,
    command,
    build: (folder) => writeFileSync(path.join(folder, file), text, { mode: 0o755 }),
  };
}

const rows = [
  wrapped(
    javascript,
    'npm test',
    'npm test --',
    'package.json',
    JSON.stringify({ scripts: { test: javascript.command } }),
  ),
  wrapped(
    python,
    'console script',
    './tool',
    'tool',
    `#!/usr/bin/env python3\nimport subprocess, sys\nsys.exit(subprocess.call([sys.executable, "${python.file}", *sys.argv[1:]]))\n`,
  ),
];

// The program's mode is added as the last word.
const lines: LanguageRow[] = [
  {
    ...python,
    title: 'subshell in a function',
    command: `run() { (nice ${python.command} "$1"; exit $?); }; true && run`,
  },
  { ...javascript, title: 'end of a list', command: `false || true | ${javascript.command}` },
];

for (const row of [...rows, ...lines]) describeMatrix(row, { ...sessionFaults, ...serverFaults });
