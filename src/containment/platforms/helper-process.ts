import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Writable } from 'node:stream';
import { deferred, ignore, type Deferred } from '../../support/async.js';
import { byDeadline } from '../../support/deadline.js';
import { TOOL_MS } from './tools.js';

/** A helper that has failed is not started again sooner, so that one which cannot run costs little. */
const RETRY_MS = 2000;

/** The last line of an answer. Any text after it says why the question failed. */
export const END = '#end';

interface Running {
  input: Writable;
  /** Oldest first, which is the order of the answers. */
  waiting: Deferred<string>[];
  stop(cause: string): void;
}

/** A program that is slow to start, kept running to answer questions of one line. It ends with its input. */
export class HelperProcess {
  #running: Running | undefined;
  #failure: { error: Error; at: number } | undefined;

  constructor(
    private readonly file: string,
    private readonly args: string[],
    private readonly timeoutMs = TOOL_MS,
  ) {}

  async ask(question: string): Promise<string> {
    if (this.#failure && performance.now() - this.#failure.at < RETRY_MS) throw this.#failure.error;
    const running = (this.#running ??= this.#start());
    const answer = deferred<string>();
    running.waiting.push(answer);
    running.input.write(`${question}\n`);
    return byDeadline(answer.promise, this.timeoutMs, () => {
      running.stop('it did not answer');
      return this.#error('it did not answer');
    });
  }

  #error(cause: string): Error {
    return new Error(`${path.basename(this.file)} failed: ${cause}`);
  }

  #start(): Running {
    // Its folder must not be one that the user, or a clean-up, wants to remove.
    const cwd = path.parse(process.execPath).root;
    const child = spawn(this.file, this.args, { cwd, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
    const running: Running = {
      input: child.stdin,
      waiting: [],
      stop: (cause) => {
        if (this.#running !== running) return;
        this.#running = undefined;
        this.#failure = { error: this.#error(cause), at: performance.now() };
        if (child.pid !== undefined) child.kill('SIGKILL');
        for (const answer of running.waiting.splice(0)) answer.reject(this.#failure.error);
      },
    };
    child.on('error', (error) => running.stop(error.message)).on('close', () => running.stop('it exited'));
    child.stdin.on('error', ignore);
    let text = '';
    createInterface({ input: child.stdout }).on('line', (line) => {
      if (!line.startsWith(END)) {
        text += `${line}\n`;
        return;
      }
      const cause = line.slice(END.length).trim();
      if (cause) running.waiting.shift()?.reject(this.#error(cause));
      else running.waiting.shift()?.resolve(text);
      text = '';
    });
    // Only a question's deadline keeps this process from exiting.
    child.unref();
    for (const stream of [child.stdin, child.stdout]) if (stream instanceof Socket) stream.unref();
    return running;
  }
}
