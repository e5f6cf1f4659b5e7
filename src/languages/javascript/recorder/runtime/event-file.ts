import { openSync, readdirSync, statSync, writeSync } from 'node:fs';
import path from 'node:path';
import { threadId } from 'node:worker_threads';
import type { RecordedEvent, RecordingRequest } from '../../../../protocol/recording.js';

const BUFFER_CHARS = 64 * 1024;
/** Other processes fill the folder too, so it is measured again after this many bytes. */
const MEASURE_EVERY = 1024 * 1024;
// Taken now, before a test can mock them.
const fs = { openSync, readdirSync, statSync, writeSync };

/** This thread's file of events. It is made with the first one. */
export class EventFile {
  /** The folder has passed its limit. */
  full = false;
  #descriptor: number | undefined;
  #buffer = '';
  #unmeasured = 0;
  readonly #startedAt = Date.now();

  constructor(private readonly request: RecordingRequest) {}

  get used(): boolean {
    return this.#descriptor !== undefined || this.#buffer !== '';
  }

  /** For the events that are written whatever the limit. They are in the file on return. */
  tell(event: RecordedEvent): void {
    this.#buffer += `${JSON.stringify(event)}\n`;
    this.flush();
  }

  add(event: RecordedEvent): void {
    this.addJson(JSON.stringify(event));
  }

  /** The frequent events are put together as text, which is several times faster. */
  addJson(json: string): void {
    if (this.full) return;
    this.#buffer += `${json}\n`;
    if (this.#buffer.length > BUFFER_CHARS) this.flush();
  }

  flush(): void {
    if (this.#buffer === '') return;
    try {
      this.#unmeasured += fs.writeSync((this.#descriptor ??= this.#open()), this.#buffer);
      this.#buffer = '';
      if (!this.full && this.#unmeasured >= Math.min(MEASURE_EVERY, this.request.limits.bytes / 16))
        this.#measure();
    } catch (error) {
      // The program's stack is nearly used up. The events wait for the next time.
      if (error instanceof RangeError) return;
      // The debug session has gone with its folder, or the disk is full. Neither is the program's concern.
      this.#buffer = '';
      this.full = true;
    }
  }

  #open(): number {
    const { pid, ppid: parent, argv } = process;
    const at = this.#startedAt;
    const descriptor = fs.openSync(
      path.join(this.request.folder, `${at}-${pid}-${threadId}.jsonl`),
      'a',
      0o600,
    );
    const first: RecordedEvent = ['process', { version: 1, pid, parent, at, command: argv.join(' ') }];
    fs.writeSync(descriptor, `${JSON.stringify(first)}\n`);
    return descriptor;
  }

  #measure(): void {
    const { folder, limits } = this.request;
    const sizes = fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).size);
    this.#unmeasured = 0;
    // It stops short by what may be written before the next look.
    this.full =
      sizes.reduce((sum, size) => sum + size, 0) >=
      limits.bytes - Math.min(4 * MEASURE_EVERY, limits.bytes / 4);
    if (this.full) this.tell(['limit', 'bytes']);
  }
}
