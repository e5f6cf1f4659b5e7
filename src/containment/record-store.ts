import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { isWindows } from '../platform/name.js';
import { messageOf } from '../protocol/errors.js';
import { explainWriteFailure } from '../protocol/write-failure.js';
import type { Logger } from '../support/logger.js';
import { orUndefined } from './platforms/procfs.js';
import { parseRecord, type Closer, type SessionRecord } from './record.js';

export const HISTORY_LIMIT = 100;
/** For what no server here can close: another machine's records, and files half written at a kill. */
const ABANDONED_MS = 30 * 24 * 60 * 60 * 1000;

function namesIn(folder: string): string[] {
  return (orUndefined(() => readdirSync(folder)) ?? []).sort();
}

function writeAtomically(file: string, text: string): void {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: 0o600 });
  try {
    renameSync(draft, file);
  } catch (error) {
    // Windows does not replace a file that anyone is reading, as a virus scanner or another server may be.
    if (!isWindows) throw error;
    rmSync(draft);
    writeFileSync(file, text);
  }
}

/** Open records lie in `records`, and the latest closed ones in `history`. A failing disk is logged, not thrown. */
export class RecordStore {
  readonly #open: string;
  readonly #history: string;
  readonly #written = new Map<string, string>();
  #warned = false;

  constructor(
    private readonly stateDir: string,
    private readonly log: Logger,
  ) {
    this.#open = path.join(stateDir, 'records');
    this.#history = path.join(stateDir, 'history');
  }

  /** Returns why it could not be saved, if so. */
  save(record: SessionRecord): string | undefined {
    const text = JSON.stringify(record);
    if (this.#written.get(record.id) === text) return undefined;
    return this.#attempt(() => {
      writeAtomically(path.join(this.#open, `${record.id}.json`), text);
      this.#written.set(record.id, text);
    });
  }

  close(record: SessionRecord, by: Closer): void {
    this.#written.delete(record.id);
    const closed = { ...record, teardown: undefined, closed: { at: new Date().toISOString(), by } };
    this.#attempt(() =>
      writeAtomically(path.join(this.#history, `${record.id}.json`), JSON.stringify(closed)),
    );
    this.#attempt(() => {
      rmSync(path.join(this.#open, `${record.id}.json`), { force: true });
      this.#trimHistory();
    });
  }

  /** The open records of every server, oldest first. */
  read(): SessionRecord[] {
    return namesIn(this.#open)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => {
        // Its server may have closed it since the listing.
        const text = orUndefined(() => readFileSync(path.join(this.#open, name), 'utf8'));
        try {
          return text === undefined ? [] : [parseRecord(path.basename(name, '.json'), text)];
        } catch (error) {
          this.#setAside(name, error);
          return [];
        }
      });
  }

  /** Removes what has lain among the open records for a month, except the records with these ids. */
  expire(keep: ReadonlySet<string>): void {
    for (const name of namesIn(this.#open)) {
      const file = path.join(this.#open, name);
      const changed = orUndefined(() => statSync(file).mtimeMs) ?? Infinity;
      if (Date.now() - changed < ABANDONED_MS || keep.has(path.basename(name, '.json'))) continue;
      this.#attempt(() => rmSync(file, { force: true }));
    }
  }

  #setAside(name: string, error: unknown): void {
    const aside = path.join(this.#history, `${name}.damaged`);
    this.log.warn(`The record ${name} is damaged (${String(error)}). It was set aside as ${aside}`);
    this.#attempt(() => {
      mkdirSync(this.#history, { recursive: true, mode: 0o700 });
      renameSync(path.join(this.#open, name), aside);
    });
  }

  #trimHistory(): void {
    for (const name of namesIn(this.#history).slice(0, -HISTORY_LIMIT)) {
      rmSync(path.join(this.#history, name), { force: true });
    }
  }

  #attempt(change: () => void): string | undefined {
    try {
      change();
      return undefined;
    } catch (error) {
      const cause = messageOf(explainWriteFailure(error, this.stateDir, 'BREAKWATER_HOME'));
      const warning = `Cannot keep records, so processes may be left behind if this server is killed. ${cause}`;
      if (!this.#warned) this.log.warn(warning);
      this.#warned = true;
      return warning;
    }
  }
}
