import { appendFileSync } from 'node:fs';
import path from 'node:path';
import type { RecordedEvent } from '../../../protocol/recording.js';

let files = 0;

/** The events of one debugged process. */
export class EventFile {
  readonly #file: string;
  #pending = '';

  constructor(folder: string, pid: number) {
    this.#file = path.join(folder, `${process.pid}-${++files}.jsonl`);
    this.add(['process', { version: 1, pid, parent: process.pid, at: Date.now(), command: '' }]);
  }

  add(event: RecordedEvent): void {
    this.#pending += `${JSON.stringify(event)}\n`;
  }

  flush(): void {
    if (this.#pending !== '') appendFileSync(this.#file, this.#pending, { mode: 0o600 });
    this.#pending = '';
  }
}
