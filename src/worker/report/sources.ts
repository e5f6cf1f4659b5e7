import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type { DriverFrame } from '../../languages/driver.js';
import { say, toolCall, type Message } from '../../protocol/message.js';
import { ignore } from '../../support/async.js';
import { plural, splitLines } from '../../support/text.js';
import type { DebuggerConnection } from '../connections.js';

const MAX_FILE_BYTES = 20 * 1024 * 1024;
const MAX_FILES = 200;

export interface SourceText {
  /** To be said once. */
  encodingNote?: string;
  /** Absent when the text that is running is not known. */
  lines?: string[];
  note?: Message;
  /** The frame's line is not one of this file's. */
  beyondEnd?: boolean;
}

interface Version {
  modified: number;
  lines: string[];
}

/** Source text as the program runs it, which after an edit is not what is on disk. */
export class Sources {
  readonly #versions = new Map<string, Version>();
  readonly #encodingNotes = new Map<string, string>();
  #reloadedAt = 0;

  /** Reads a file now, while it is still the text that runs. */
  remember(file: string): void {
    if (!this.#versions.has(file)) this.#read(file);
  }

  /** The program has taken up all edits so far. */
  reloaded(): void {
    this.#reloadedAt = Date.now();
  }

  async of(frame: DriverFrame, connection: DebuggerConnection): Promise<SourceText> {
    const text = await this.#textOf(frame, connection);
    const { file = frame.function, line = 0 } = frame;
    if (!text.lines) return text;
    if (line <= text.lines.length) return { ...text, encodingNote: this.#encodingNotes.get(file) };
    const size = plural(text.lines.length, 'line');
    return {
      beyondEnd: true,
      note: `The debugger names line ${line} of ${path.basename(file)}, which has ${size}. What runs is other text, such as generated code with no source map, so no line or source is shown.`,
    };
  }

  async #textOf(frame: DriverFrame, connection: DebuggerConnection): Promise<SourceText> {
    const { file } = frame;
    const modified = file !== undefined && path.isAbsolute(file) ? modifiedAt(file) : undefined;
    const known = file === undefined ? undefined : this.#versions.get(file);
    if (file === undefined || (modified === undefined && !known)) {
      const text = await connection.driver.source(frame).catch(ignore);
      return { lines: text === undefined ? undefined : splitLines(text) };
    }
    const loadedAt = Math.max(connection.startedAt, this.#reloadedAt) + 1;
    // A time in the future comes from an archive or a skewed clock, not from an edit.
    const edited = modified === undefined || (modified > loadedAt && modified <= Date.now() + 1);
    if (!edited) return { lines: known?.modified === modified ? known.lines : this.#read(file) };
    if (known && modified !== undefined && known.lines.join('\n') === readLines(file)?.join('\n'))
      return known;

    const shown = known ? 'the old text, shown here, is running' : 'the running text cannot be shown';
    const note = say`${path.basename(file)} has changed since launch: ${shown}. Use ${toolCall('control', { action: 'restart' })} to run the edit.`;
    return { lines: known?.lines, note };
  }

  #read(file: string): string[] | undefined {
    const modified = modifiedAt(file);
    const lines = readLines(file);
    if (modified === undefined || !lines) return undefined;
    if (this.#versions.size >= MAX_FILES) this.#versions.delete(this.#versions.keys().next().value as string);
    this.#versions.set(file, { modified, lines });
    if (lines.some((line) => line.includes('\uFFFD')) && !isUtf8(readFileSync(file)))
      this.#encodingNotes.set(
        file,
        `${path.basename(file)} is not UTF-8, so some characters of its source show as \uFFFD.`,
      );
    return lines;
  }
}

function modifiedAt(file: string): number | undefined {
  try {
    const info = statSync(file);
    return info.isFile() && info.size <= MAX_FILE_BYTES ? info.mtimeMs : undefined;
  } catch {
    return undefined;
  }
}

export function readLines(file: string): string[] | undefined {
  try {
    return modifiedAt(file) === undefined ? undefined : splitLines(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}
