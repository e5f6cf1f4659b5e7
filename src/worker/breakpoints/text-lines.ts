import path from 'node:path';
import type { Place, PlacedBreakpoint } from '../../protocol/breakpoints.js';
import { findText } from '../../support/find-text.js';
import type { DebuggerConnection } from '../connections.js';
import { readLines } from '../report/sources.js';

/** Where each `text` breakpoint is in each process. One that starts after an edit (`node --watch`) runs the new text. */
export class TextLines {
  /** By breakpoint id. Undefined where the text is gone. */
  readonly #byConnection = new WeakMap<DebuggerConnection, Map<number, Place | undefined>>();
  readonly #latest = new Map<number, Place>();

  constructor(private readonly note: (text: string) => void) {}

  findAgain(connection: DebuggerConnection, breakpoints: PlacedBreakpoint[]): void {
    const places = new Map<number, Place | undefined>();
    this.#byConnection.set(connection, places);
    for (const breakpoint of breakpoints) {
      const { text, probe } = breakpoint;
      const before = this.latestPlace(breakpoint);
      if (text === undefined || before.kind !== 'line') continue;
      const line = findText(readLines(before.file) ?? [], text, before.line);
      if (typeof line === 'string') {
        places.set(probe.id, undefined);
        this.note(
          `${path.basename(before.file)} was edited, and new processes lack breakpoint ${probe.id}: ${line}.`,
        );
        continue;
      }
      if (line !== before.line) this.#latest.set(probe.id, { ...before, line });
      places.set(probe.id, this.latestPlace(breakpoint));
    }
  }

  placeIn(connection: DebuggerConnection, { place, probe }: PlacedBreakpoint): Place | undefined {
    const places = this.#byConnection.get(connection);
    return places?.has(probe.id) ? places.get(probe.id) : place;
  }

  /** Its place in the newest process that has it. */
  latestPlace({ place, probe }: PlacedBreakpoint): Place {
    return this.#latest.get(probe.id) ?? place;
  }
}
