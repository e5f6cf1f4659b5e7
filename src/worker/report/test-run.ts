import { findLateFailure, findUnknownRunner } from '../../languages/shared/test-runners.js';
import { say, toolCall, type Message } from '../../protocol/message.js';
import { clip, Tail, toPlainText } from '../../support/text.js';

const HEAD_BYTES = 1000;

/** What has been seen of a test runner in this run. */
export class TestRun {
  /** A driver has named a test. */
  recognised = false;
  stoppedAtFailure = false;
  #head = '';
  readonly #tail = new Tail(4000);

  addOutput(chunk: Buffer): void {
    if (this.#head.length < HEAD_BYTES) this.#head += chunk.toString('utf8', 0, HEAD_BYTES);
    this.#tail.add(chunk);
  }

  /** Why a run that has failed did not stop, where a late check or an unknown runner is the reason. */
  explainSilence(command: string): Message | undefined {
    if (this.stoppedAtFailure) return undefined;
    const output = toPlainText(`${this.#head}\n${this.#tail.whole}`);
    const late = findLateFailure(output);
    if (late !== undefined) {
      return say`A test failed without a stop. ${late} is found only after the test's code has returned. ${toolCall('explain', { command })} shows the calls that it made.`;
    }
    const runner = this.recognised ? undefined : findUnknownRunner(command, output);
    if (runner === undefined) return undefined;
    const restart = toolCall('control', { action: 'restart', breakpoints: [{ file: '…', text: '…' }] });
    return say`"${clip(runner, 100)}" is no test runner that Breakwater knows, so a failing test does not stop by itself. Stop at the failing line with ${restart}, or at every throw with exceptions: "all".`;
  }
}
