// What a driver tells about a failure besides its stop: held-back output, caught exceptions, a crash.
import path from 'node:path';
import type { CaughtException, DriverStop, PastFrame } from '../../languages/driver.js';
import { say, toolCall, type Message } from '../../protocol/message.js';
import type { Crash } from '../../protocol/messages.js';
import { isInside } from '../../support/paths.js';
import { clip, Tail, toPlainText } from '../../support/text.js';
import { userFrameIndex } from '../execution/stopped-thread.js';
import type { Note } from '../outbox.js';
import { aroundLine } from './excerpts.js';
import { toFrames } from './frames.js';
import { readLines } from './sources.js';

const CRASH_FRAMES = 200;
/** No more than a report has room for. */
const WRITTEN_CHARS = 2000;
const CAUGHT_PER_REPLY = 5;

/** A test may stop several times, and its runner holds all of its output each time. */
export class HeldOutput {
  #passedOn = '';
  #written = new Tail(WRITTEN_CHARS);

  /** Output that has come through the program's own stdout. */
  addWritten(chunk: Buffer): void {
    this.#written.add(chunk);
  }

  /** What no earlier stop has brought. */
  take({ testOutput = '', test }: DriverStop): string {
    const fresh = testOutput.startsWith(this.#passedOn)
      ? testOutput.slice(this.#passedOn.length)
      : testOutput;
    // After a failure comes another test, which may print the same.
    this.#passedOn = test === undefined ? testOutput : '';
    const written = new Set(toPlainText(this.#written.whole).split('\n').map(bare));
    this.#written = new Tail(WRITTEN_CHARS);
    // A runner in another process may have printed it by now, which the driver cannot know.
    return fresh.split('\n').every((line) => bare(line) === '' || written.has(bare(line))) ? '' : fresh;
  }
}

/** Without the indentation or TAP's comment mark that a runner puts before a test's line. */
function bare(line: string): string {
  return line.replace(/^# /, '').trim();
}

/** A server under load may throw thousands of times between two replies. Each place is noted once. */
export class CaughtExceptions {
  readonly #noted = new Set<string>();

  constructor(
    private readonly cwd: string,
    private readonly note: Note,
  ) {}

  add(exception: CaughtException): void {
    const key = JSON.stringify([exception.type, exception.at]);
    if (this.#noted.has(key) || this.#noted.size > CAUGHT_PER_REPLY) return;
    const isOver = this.#noted.add(key).size > CAUGHT_PER_REPLY;
    this.note(
      isOver ? 'Exceptions from further places were caught too.' : describeCaught(exception, this.cwd),
      true,
    );
  }

  /** A reply is being made, so what follows is news again. */
  replied(): void {
    this.#noted.clear();
  }
}

function describeCaught({ type, message, at, by = 'A framework' }: CaughtException, cwd: string): Message {
  const { file = '?', line = '?' } = at;
  const shown = isInside(cwd, file) ? path.relative(cwd, file) : file;
  const stop = toolCall('breakpoints', { add: [{ file: shown, line }] });
  const what = `${clip(type, 120)}${message && `: ${clip(message, 300)}`}`.replaceAll('\n', ' ');
  return say`${by} caught ${what}, from ${at.function}, ${shown}:${line}. The program went on. To stop there next time: ${stop}.`;
}

export function describeCrash(frames: PastFrame[]): Crash {
  const { file, line } = frames[userFrameIndex(frames)] ?? {};
  return {
    stack: toFrames(frames.slice(0, CRASH_FRAMES)),
    source: file === undefined ? undefined : aroundLine(readLines(file), line),
  };
}
