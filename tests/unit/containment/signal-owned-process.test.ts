import { expect, it } from 'vitest';
import type { Claim } from '../../../src/containment/claim.js';
import { startTimeOf } from '../../../src/containment/identity.js';
import { newMarks } from '../../../src/containment/marks.js';
import { signalOwnedProcess } from '../../../src/containment/signal-owned-process.js';
import { startChild } from '../../support/children.js';

it('signals only under a sound claim, whatever the caller has chosen', async () => {
  const { pid } = startChild('sleep', ['600']);
  const victim = { pid, start: (await startTimeOf(pid))! };
  const marks = newMarks();
  const sound: Claim = { marks, since: victim.start, known: [], keepChildren: false };
  const flaws: Partial<Claim>[] = [
    { marks: { variable: '' } },
    { marks: { variable: 'PATH' } },
    { marks: { ...marks, limit: 0 } },
    { marks: { ...marks, limit: Infinity } },
    { since: '' },
    { since: `${Number(victim.start) + 1}` },
    { known: [{ ...victim, role: 'attached' }] },
  ];
  for (const flaw of flaws)
    expect(await signalOwnedProcess({ ...sound, ...flaw }, victim, 'SIGCONT')).toBe(false);
  expect(await signalOwnedProcess(sound, victim, 'SIGCONT')).toBe(true);
});
