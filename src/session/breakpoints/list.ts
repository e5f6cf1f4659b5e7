import type { BreakpointSpec, Observation, PlacedBreakpoint, Probe } from '../../protocol/breakpoints.js';
import { badInput } from '../../protocol/errors.js';
import type { FeedRow } from '../../protocol/messages.js';
import type { BreakpointStatus } from '../../protocol/results.js';
import { RecordStore } from '../record-store.js';
import { place, type Placement } from './placement.js';
import { toProbe } from './probe.js';
import { diagnose, type Moment, type BreakpointDiagnosis } from './diagnosis.js';
import type { PassCounts } from './slowness.js';

const MAX_BREAKPOINTS = 500;

interface Entry {
  spec: BreakpointSpec;
  probe: Probe;
  placement: Placement;
  seen?: Observation;
  firstPassAt?: number;
  /** It was added while the program ran, so it has missed what came before. */
  late?: boolean;
  records?: RecordStore;
  /** The `dedupeKey` of the last message that a reply gave. */
  told?: string;
}

export interface Recorded {
  status: BreakpointStatus;
  store: RecordStore;
}

export interface BreakpointChange {
  add?: BreakpointSpec[];
  remove?: number[];
  clear?: boolean;
}

/** A debug session's breakpoints. They outlive any one run of the program. */
export class BreakpointList {
  #entries: Entry[] = [];
  #lastId = 0;
  /** When the current run began; undefined once it has ended. */
  #startedAt: number | undefined;

  #rowCount = 0;

  /** With `test`, every breakpoint counts only inside the tests whose name has that part. */
  constructor(
    private readonly cwd: string,
    private readonly test?: string,
  ) {}

  get placed(): PlacedBreakpoint[] {
    return this.#entries.flatMap(({ spec, placement, probe }) =>
      placement.place ? { place: placement.place, probe, text: spec.text } : [],
    );
  }

  /** All of it or, on bad input, none. Returns the way to undo it. */
  change({ add = [], remove = [], clear }: BreakpointChange): () => void {
    const before = this.#entries;
    const unknown = remove.find((id) => !before.some(({ probe }) => probe.id === id));
    if (unknown !== undefined) {
      const ids = before.map(({ probe }) => probe.id).join(', ');
      throw badInput(`There is no breakpoint ${unknown}. ${ids ? `The ids are ${ids}.` : 'None is set.'}`);
    }
    const entries = clear ? [] : before.filter(({ probe }) => !remove.includes(probe.id));
    if (entries.length + add.length > MAX_BREAKPOINTS) {
      throw badInput(`A debug session holds ${MAX_BREAKPOINTS} breakpoints at most. Remove some first.`);
    }
    let id = this.#lastId;
    for (const spec of add) {
      const probe = { ...toProbe(id + 1, spec), test: this.test };
      const entry = { spec, probe, placement: place(spec, this.cwd), late: this.#startedAt !== undefined };
      // Agents repeat themselves, and one breakpoint twice would double its records.
      if (entries.some((other) => identity(other) === identity(entry))) continue;
      entries.push(entry);
      id++;
    }
    this.#entries = entries;
    this.#lastId = id;
    return () => (this.#entries = before);
  }

  /** A new run: text is found again, and all that the last run observed is gone. */
  begin(): void {
    this.#startedAt = Date.now();
    this.#rowCount = 0;
    this.#entries = this.#entries.map(({ spec, probe }) => ({
      spec,
      probe,
      placement: place(spec, this.cwd),
    }));
  }

  end(): void {
    this.#startedAt = undefined;
  }

  observe(observations: Observation[]): void {
    const byId = new Map(observations.map((seen) => [seen.id, seen]));
    for (const entry of this.#entries) {
      entry.seen = byId.get(entry.probe.id) ?? entry.seen;
      if (passesOf(entry) > 0) entry.firstPassAt ??= Date.now();
    }
  }

  countPasses(): PassCounts {
    const traffic = this.#entries.flatMap((entry) => {
      const { firstPassAt: since, seen: { timedMs = 0, untimedMs = 0 } = {} } = entry;
      if (since === undefined) return [];
      return {
        status: this.#status(entry, 'stop').status,
        passes: passesOf(entry),
        since,
        timedMs,
        untimedMs,
      };
    });
    return { at: Date.now(), traffic };
  }

  addRows(rows: FeedRow[]): void {
    const byId = new Map(this.#entries.map((entry) => [entry.probe.id, entry]));
    const several = this.#entries.filter(({ probe }) => probe.record ?? probe.trace).length > 1;
    for (const row of rows) {
      const entry = byId.get(row.breakpoint);
      if ((several || this.#rowCount > 0) && row.values) row.order = ++this.#rowCount;
      if (entry) (entry.records ??= new RecordStore()).add(row);
    }
  }

  /** The breakpoints that record or trace, with their rows so far. */
  recorded(): Recorded[] {
    return this.#entries
      .filter(({ probe }) => probe.record ?? probe.trace)
      .map((entry) => ({
        status: this.#status(entry, 'stop').status,
        store: (entry.records ??= new RecordStore()),
      }));
  }

  /** Every status, and the ids of those whose message no reply has given yet. They count as told from now on. */
  tell(moment: Moment): { statuses: BreakpointStatus[]; unreported: number[] } {
    const unreported: number[] = [];
    const statuses = this.#entries.map((entry) => {
      const { status, diagnosis } = this.#status(entry, moment);
      if (diagnosis.dedupeKey !== undefined && diagnosis.dedupeKey !== entry.told) unreported.push(status.id);
      entry.told = diagnosis.dedupeKey;
      return status;
    });
    return { statuses, unreported };
  }

  #status(
    { spec, probe, placement, seen, late }: Entry,
    moment: Moment,
  ): { status: BreakpointStatus; diagnosis: BreakpointDiagnosis } {
    const diagnosis = diagnose({ probe, placement, seen, late, startedAt: this.#startedAt }, moment);
    const { text, file, line, ...behaviour } = spec;
    const bound = seen?.binding?.verified ? seen.binding : undefined;
    const status = {
      id: probe.id,
      verified: diagnosis.verified,
      ...behaviour,
      file: placement.file ?? bound?.file,
      line: bound?.line ?? seen?.line ?? (placement.place?.kind === 'line' ? placement.place.line : line),
      hits: seen?.hits,
      message: diagnosis.message,
    };
    return { status, diagnosis };
  }
}

function passesOf({ seen }: Entry): number {
  return seen?.passes ?? seen?.hits ?? 0;
}

function identity({ spec, probe, placement }: Entry): string {
  return JSON.stringify([placement.place ?? spec, { ...probe, id: 0 }]);
}
