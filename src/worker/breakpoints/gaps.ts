// A negative needs evidence: "never reached" is true only of a run that was watched from start to end.
import path from 'node:path';
import { isDying } from '../../containment/identity.js';
import type { Place } from '../../protocol/breakpoints.js';
import type { DebuggerConnection } from '../connections.js';

interface Gap {
  /** A clause: `a forked child was not followed`. */
  cause: string;
  /** Set if only this file's breakpoints are affected. */
  file?: string;
  /** Set if only breakpoints in files with these endings are affected. */
  extensions?: readonly string[];
  /** It matters only to a breakpoint that seems not to have been hit, so no note announces it. */
  quiet?: boolean;
}

const MAX_GAPS = 50;

/** The parts of a run that the debugger did not see. */
export class TracingGaps {
  readonly #gaps: Gap[] = [];
  readonly #finished = new WeakSet<DebuggerConnection>();

  constructor(
    private readonly note: (text: string, again: boolean) => void,
    private readonly changed: () => void,
  ) {}

  add(gap: Gap): void {
    if (this.#gaps.some(({ cause, file }) => cause === gap.cause && file === gap.file)) return;
    // Past the limit, the last entry stands for all the rest.
    if (this.#gaps.length >= MAX_GAPS) this.#gaps[MAX_GAPS - 1] = { cause: gap.cause, quiet: gap.quiet };
    else this.#gaps.push(gap);
    if (!gap.quiet) this.note(describe(gap), false);
    this.changed();
  }

  /** Why a breakpoint there may have been passed unseen. */
  causeAt(place: Place): string | undefined {
    const file = place.kind === 'data' ? undefined : place.file;
    const gaps = this.#gaps.filter((gap) => affects(gap, file));
    return (gaps.find((gap) => !gap.quiet) ?? gaps[0])?.cause;
  }

  finished(connection: DebuggerConnection): void {
    this.#finished.add(connection);
  }

  /** `others` are the connections that remain: one of the same process means that only a thread has ended. */
  closed(connection: DebuggerConnection, others: DebuggerConnection[]): void {
    if (!this.#owesCounts(connection)) return;
    const { pid } = connection.driver;
    if (pid !== undefined && !isDying(pid) && !others.some(({ driver }) => driver.pid === pid)) {
      this.add({
        cause: 'a process was cut off from the debugger and ran on, as after exec or closing all descriptors',
      });
    } else {
      this.add({
        cause: 'a process was cut off or ended abruptly, before it sent its last counts',
        quiet: true,
      });
    }
  }

  /** The command has exited. Its report must say what was lost, even if an earlier one did. */
  conclude(open: DebuggerConnection[]): void {
    if (open.some((connection) => this.#owesCounts(connection))) {
      this.add({ cause: 'a process had not sent its last counts when the command ended', quiet: true });
    }
    for (const gap of this.#gaps.filter(({ quiet }) => !quiet).slice(0, 3)) this.note(describe(gap), true);
  }

  /** Counts that are kept inside a process die with it. A debugger outside it sees every pass. */
  #owesCounts(connection: DebuggerConnection): boolean {
    const countsInside = connection.can('recordsWithoutStop');
    return countsInside && connection.phase === 'open' && !this.#finished.has(connection);
  }
}

function affects(gap: Gap, file: string | undefined): boolean {
  if (gap.extensions) return gap.extensions.includes(path.extname(file ?? ''));
  return gap.file === undefined || file === undefined || gap.file === file;
}

function describe({ cause }: Gap): string {
  return `Part of the run was not observed: ${cause}.`;
}
