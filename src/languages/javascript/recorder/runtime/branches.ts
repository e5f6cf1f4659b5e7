import type { EventFile } from './event-file.js';
import type { Branch, FunctionState, RecordedFile } from './recorded-file.js';

/** More than any file has, so that two lines make one key. */
const LINES = 2 ** 24;

/** Which pairs of lines have run since the last test event. This is all that the cheap pass does. */
export class Branches {
  #stretch = 1;
  #taken: number[] = [];
  #lastId = 0;
  #lastFunction = 0;

  constructor(private readonly events: EventFile) {}

  /** Declares the function, if this is its first use. */
  idOf(fn: FunctionState): number {
    if (fn.id === 0) {
      this.events.add(['function', this.#lastFunction + 1, fn.table.description]);
      fn.id = ++this.#lastFunction;
    }
    return fn.id;
  }

  reach(file: RecordedFile, statement: number, fn: FunctionState, from: number, to: number): void {
    const known = (file.branchesInto[statement] ??= []);
    for (const branch of known) {
      if (branch.from === from) return this.#mark(branch);
    }
    known.push(this.take(fn, from, to));
  }

  take(fn: FunctionState, from: number, to: number): Branch {
    const key = to * LINES + from;
    let branch = fn.branches.get(key);
    if (!branch) {
      branch = { id: ++this.#lastId, from, stretch: 0 };
      this.events.add(['branch', branch.id, this.idOf(fn), from, to]);
      fn.branches.set(key, branch);
    }
    this.#mark(branch);
    return branch;
  }

  #mark(branch: Branch): void {
    if (branch.stretch === this.#stretch) return;
    this.#taken.push(branch.id);
    branch.stretch = this.#stretch;
  }

  endStretch(): void {
    if (this.#taken.length === 0) return;
    this.events.add(['ran', this.#taken]);
    this.#taken = [];
    this.#stretch++;
  }
}
