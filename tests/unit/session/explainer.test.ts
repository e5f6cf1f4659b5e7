import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Explainer } from '../../../src/session/explain/explainer.js';
import { tempDir } from '../../support/server.js';

test('a wait that runs out between a run that hung and the next one gets an answer', async () => {
  const enclosure = { scratch: tempDir(), release() {} };
  const explainer = new Explainer({ command: 'pytest', stuckMs: 0 }, () => enclosure as never);
  onTestFinished(() => explainer.dispose());
  await new Promise<void>((endProgram) => {
    const { folder } = explainer.begin({ endProgram });
    const events = [
      ['process', { version: 1, pid: 1, parent: 0, at: 1, command: 'pytest' }],
      ['runner', { name: 'pytest' }],
      ['test', { kind: 'started', test: 'test_spins' }, 1],
    ];
    writeFileSync(path.join(folder, '1.jsonl'), events.map((each) => `${JSON.stringify(each)}\n`).join(''));
  });
  expect(await explainer.next({ state: 'exited', exit: { signal: 'SIGKILL' }, elapsedMs: 1 })).toBe('again');
  expect((await explainer.explain()).notes).toEqual([expect.stringContaining('test_spins seemed to hang')]);
});
