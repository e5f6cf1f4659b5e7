import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { badInput, messageOf } from '../protocol/errors.js';
import type { DebugSession } from '../session/debug-session.js';
import type { Logger } from '../support/logger.js';

export const TRANSCRIPT_VERSION = 1;

/** A transcript's first line. */
export interface TranscriptHeader {
  transcript: number;
  session: string;
  cwd: string;
  started: string;
}

/** Each later line. */
export interface TranscriptEntry {
  tool: string;
  arguments: unknown;
  reply: string;
  isError: boolean;
  ms: number;
}

/** Saves each debug session's calls and replies, a line of JSON each, as they happen. */
export class Transcripts {
  readonly #files = new WeakMap<DebugSession, string>();
  readonly #folder: string;

  constructor(
    folder: string,
    private readonly log: Logger,
  ) {
    this.#folder = path.resolve(folder);
    try {
      mkdirSync(this.#folder, { recursive: true });
    } catch (error) {
      throw badInput(
        `The transcripts' folder cannot be made (${messageOf(error)}). Give one that you can write.`,
      );
    }
  }

  add(session: DebugSession, entry: TranscriptEntry): void {
    const lines: object[] = [entry];
    let file = this.#files.get(session);
    if (file === undefined) {
      const started = new Date(Date.now() - entry.ms).toISOString();
      file = path.join(
        this.#folder,
        `${started.replace(/[-:]|\..*/g, '')}-${process.pid}-${session.id}.jsonl`,
      );
      this.#files.set(session, file);
      lines.unshift({ transcript: TRANSCRIPT_VERSION, session: session.id, cwd: session.plan.cwd, started });
    }
    try {
      appendFileSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''), { mode: 0o600 });
    } catch (error) {
      this.log.warn(`${session.id}: the transcript cannot be written: ${messageOf(error)}`);
    }
  }
}
