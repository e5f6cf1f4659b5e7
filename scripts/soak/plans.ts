import fc from 'fast-check';
import type { LanguageRow } from '../../tests/support/language-row.js';
import { SERVER_FAULTS, SESSION_FAULTS } from './faults.js';

export interface Plan {
  number: number;
  row: LanguageRow;
  fault: string;
  /** So long after the launch call, after the first pause, or after the program was continued. */
  moment: { after: 'launch' | 'pause' | 'continue'; ms: number };
  stubborn: boolean;
}

/** The same seed draws the same plans. What each fault meets still depends on the machine's speed. */
export function drawPlans(rows: LanguageRow[], count: number, seed: number): Plan[] {
  const moment = (after: Plan['moment']['after'], max: number) =>
    fc.record({ after: fc.constant(after), ms: fc.integer({ min: 1, max }) });
  const plan = fc.record({
    row: fc.constantFrom(...rows),
    // Most go to the one long-lived server, whose memory and descriptors are watched.
    fault: fc.oneof(
      { weight: 4, arbitrary: fc.constantFrom(...Object.keys(SESSION_FAULTS)) },
      { weight: 1, arbitrary: fc.constantFrom(...Object.keys(SERVER_FAULTS)) },
    ),
    moment: fc.oneof(moment('launch', 2000), moment('pause', 100), moment('continue', 300)),
    stubborn: fc.boolean(),
  });
  return fc
    .sample(plan, { numRuns: count, seed, unbiased: true })
    .map((drawn, index) => ({ ...drawn, number: index + 1 }));
}
