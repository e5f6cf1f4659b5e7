// The files that one run's recorders write, read as they grow.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import path from 'node:path';
import type { Coverage } from '../../history/coverage.js';
import { Loader, type Extent } from '../../history/loader.js';
import { withParents } from '../../history/process-survey.js';
import { Recording } from '../../history/recording.js';
import { Survey, type Subject } from '../../history/survey.js';
import type { RecordedEvent } from '../../protocol/recording.js';
import { Sequence } from '../../support/async.js';

/** Between chunks, the server does its other work. */
const CHUNK_BYTES = 1024 * 1024;
const NEWLINE = 10;
/** Most of a file, and of no use to a survey. */
const VALUE_EVENT = /^\["(?:set|read|write|statements|yield|raise)"/;

export class RunFiles {
  readonly survey: Survey;
  /** Lines that were no event. */
  damaged = 0;
  readonly #read = new Map<string, number>();
  readonly #updates = new Sequence();

  constructor(
    readonly folder: string,
    coverage: Coverage,
  ) {
    mkdirSync(folder);
    this.survey = new Survey(coverage);
  }

  get bytes(): number {
    return [...this.#read.values()].reduce((sum, each) => sum + each, 0);
  }

  /** Brings the survey up to date. */
  update(): Promise<void> {
    return this.#updates.run(async () => {
      for (const name of readdirSync(this.folder).filter((each) => each.endsWith('.jsonl'))) {
        const range = { from: this.#read.get(name) ?? 0, to: Infinity };
        const end = await this.#eachLine(name, range, (line) => {
          if (!VALUE_EVENT.test(line)) this.#parse(line, (event) => this.survey.process(name).add(event));
        });
        this.#read.set(name, end);
      }
    });
  }

  /** The subject's steps, as far as the survey has come. */
  async load(subject: Subject): Promise<Recording> {
    const { process, test } = subject;
    const recording = new Recording();
    const own: Extent = test
      ? {
          kind: 'test',
          test: test.index,
          name: test.name,
          outermost: (withParents(test).at(-1) ?? test).index,
        }
      : { kind: 'process' };
    for (const each of [process, ...this.survey.childrenOf(subject)]) {
      const name = this.survey.fileOf(each);
      const loader = new Loader(recording, each === process ? own : { kind: 'child' });
      const range = { from: 0, to: this.#read.get(name) ?? 0 };
      await this.#eachLine(name, range, (line) => this.#parse(line, (event) => loader.add(event)));
    }
    recording.revealImports();
    return recording;
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  #parse(line: string, use: (event: RecordedEvent) => void): void {
    try {
      use(JSON.parse(line) as RecordedEvent);
    } catch {
      this.damaged++;
    }
  }

  /** Whole lines only. A recorder may keep zeros ahead of what it has written. Returns where it got to. */
  async #eachLine(
    name: string,
    { from, to }: { from: number; to: number },
    use: (line: string) => void,
  ): Promise<number> {
    const file = await open(path.join(this.folder, name));
    try {
      let position = from;
      for (let size = CHUNK_BYTES; position < to;) {
        const { buffer, bytesRead } = await file.read(
          Buffer.allocUnsafe(size),
          0,
          Math.min(size, to - position),
          position,
        );
        const zero = buffer.subarray(0, bytesRead).indexOf(0);
        const written = buffer.subarray(0, zero < 0 ? bytesRead : zero);
        const end = written.lastIndexOf(NEWLINE);
        if (end < 0 && written.length < size) break;
        if (end < 0) size *= 2;
        else written.toString('utf8', 0, end).split('\n').forEach(use);
        position += end + 1;
      }
      return position;
    } finally {
      await file.close();
    }
  }
}
