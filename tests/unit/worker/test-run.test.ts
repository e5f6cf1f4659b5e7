import { expect, test } from 'vitest';
import { TestRun } from '../../../src/worker/report/test-run.js';

function noteFor(command: string, output: string, stoppedAtFailure = false) {
  const run = Object.assign(new TestRun(), { recognised: true, stoppedAtFailure });
  run.addOutput(Buffer.from(output));
  return JSON.stringify(run.explainSilence(command));
}

test.for([['go test', '--- FAIL: ExampleAdd (0.00s)\ngot:\n-1\nwant:\n3\n', "Go example's"]] as const)(
  '%s: a failure that comes after the test has returned is named',
  ([command, output, kind]) => {
    expect(noteFor(command, output)).toContain('A test failed without a stop');
    expect(noteFor(command, output)).toContain(kind);
    expect(noteFor(command, output, true)).toBeUndefined();
    expect(noteFor(command, 'No such file\n')).toBeUndefined();
  },
);
