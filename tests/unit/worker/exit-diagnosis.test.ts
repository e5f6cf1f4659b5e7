import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { exitFrom } from '../../../src/protocol/exit.js';
import type { Ending } from '../../../src/protocol/messages.js';
import { deferred, ignore } from '../../../src/support/async.js';
import { ExitDiagnosis } from '../../../src/worker/host/exit-diagnosis.js';
import { Connections } from '../../../src/worker/connections.js';

/** A real process stands for the debugger: its exit is told a turn after the kernel knows of it. */
async function underDebugger() {
  const child = spawn('sh', ['-c', 'read x']);
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child, 'spawn');
  const ending = deferred<Ending>();
  const diagnosis = new ExitDiagnosis(
    Object.assign(new Connections(), { everOpened: true }),
    ending.resolve,
    ignore,
  );
  diagnosis.watchDebugger(
    child.pid!,
    once(child, 'exit').then(([code, signal]) => exitFrom(code, signal)),
  );
  return { child, diagnosis, ending: ending.promise };
}

const CRASH = { code: 2 };

test.for<[string, (diagnosis: ExitDiagnosis) => void]>([
  ['found dead', (diagnosis) => diagnosis.programFoundDead(CRASH)],
  ['seen to exit', (diagnosis) => diagnosis.watchProgram(Promise.resolve(CRASH))],
])("a program that is %s just after its debugger's kill has not ended by itself", async ([, tell]) => {
  const { child, diagnosis, ending } = await underDebugger();
  child.kill('SIGKILL');
  tell(diagnosis);
  expect(await ending).toMatchObject({
    cause: 'failed',
    error: { message: expect.stringMatching(/debugger died.*SIGKILL/) },
  });
});

test('a program that is found dead beside a living debugger has exited', async () => {
  const { diagnosis, ending } = await underDebugger();
  diagnosis.programFoundDead(CRASH);
  expect(await ending).toEqual({ cause: 'exited', exit: CRASH });
});

test('an exit that the debugger has told stands, whatever then becomes of the debugger', async () => {
  const { child, diagnosis, ending } = await underDebugger();
  child.kill('SIGKILL');
  diagnosis.programExited(CRASH);
  expect(await ending).toEqual({ cause: 'exited', exit: CRASH });
});
