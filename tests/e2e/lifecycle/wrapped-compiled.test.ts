// A compiled program that a script starts. Its debugger comes and goes with it, and is not the worker's program.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { LanguageRow } from '../../support/language-row.js';
import { takesLong } from '../../support/needs.js';
import { rows } from '../languages/rows.js';
import { describeMatrix } from './matrix.js';
import { serverFaults } from './server-faults.js';
import { sessionFaults } from './session-faults.js';

takesLong();

const faults = {
  close: sessionFaults.close!,
  'SIGKILL to the wrapper': sessionFaults['SIGKILL to the program']!,
  'SIGKILL to the worker': sessionFaults['SIGKILL to the worker']!,
  'SIGKILL to the server and the worker': serverFaults['SIGKILL to the server and the worker']!,
};

function underScript(row: LanguageRow): LanguageRow {
  return {
    ...row,
    title: `${row.title} under a script`,
    needs: [...row.needs, 'gcc'],
    command: './run.sh',
    build(folder) {
      row.build?.(folder);
      writeFileSync(path.join(folder, 'run.sh'), `#!/bin/sh\n${row.command} "$@"\nexit $?\n`, {
        mode: 0o755,
      });
    },
  };
}

for (const row of rows.filter(({ title }) => title === 'go' || title === 'c (gdb)')) {
  describeMatrix(underScript(row), faults);
}
