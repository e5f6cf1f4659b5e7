import { rows } from '../languages/rows.js';
import { describeMatrix } from './matrix.js';
import { serverFaults } from './server-faults.js';
import { brokenDebuggerFaults, separateDebuggerFaults, sessionFaults } from './session-faults.js';

for (const row of rows) {
  describeMatrix(row, {
    ...sessionFaults,
    ...(row.separateDebugger ? separateDebuggerFaults : {}),
    ...brokenDebuggerFaults,
    ...serverFaults,
  });
}
