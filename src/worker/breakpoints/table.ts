import type { DataSite, DriverFrame, FunctionSite, LineSite, Site } from '../../languages/driver.js';
import {
  isWildcard,
  type Binding,
  type ExceptionMode,
  type Observation,
  type Place,
  type PlacedBreakpoint,
} from '../../protocol/breakpoints.js';
import { isKind, messageOf } from '../../protocol/errors.js';
import type { DebuggerConnection, Connections } from '../connections.js';
import type { TracingGaps } from './gaps.js';
import type { Tally } from './tally.js';
import type { TextLines } from './text-lines.js';

/** The probe of a `run_to`. The caller's own ids count from 1. */
export const RUN_TO = 0;

/** Sites that a debugger takes in one request: a file's lines, the functions, or the data. */
function groupOf(place: Place): string {
  return place.kind === 'line' ? `line:${place.file}` : place.kind;
}

function keyOf(place: Place): string {
  return place.kind === 'line' ? `${place.file}:${place.line}` : JSON.stringify(place);
}

async function setFunctionSites(connection: DebuggerConnection, sites: FunctionSite[]): Promise<Binding[]> {
  const usable = sites.filter(({ place }) => connection.can('wildcards') || !isWildcard(place.name));
  const bindings = await connection.driver.setFunctionSites(usable);
  const refusal = {
    verified: false,
    message: 'this debugger cannot match * in a name; add a breakpoint for each function',
  };
  return sites.map((site) =>
    usable.includes(site) ? (bindings[usable.indexOf(site)] ?? { verified: false }) : refusal,
  );
}

/** The breakpoints that should be set, and what each connection has made of them. */
export class BreakpointTable {
  #sites = new WeakMap<DebuggerConnection, Site[]>();
  #breakpoints: PlacedBreakpoint[] = [];
  #runTo: PlacedBreakpoint | undefined;
  readonly #bindings = new Map<string, Binding>();
  readonly #loaded = new Set<string>();
  /** Per connection and group, what was last sent, so that only changes are. */
  readonly #sent = new WeakMap<DebuggerConnection, Map<string, string>>();
  #reportsLoads = false;
  readonly #filtered = new Set<string>();

  constructor(
    private readonly connections: Connections,
    private readonly tally: Tally,
    public exceptions: ExceptionMode,
    private readonly changed: () => void,
    private readonly textLines: TextLines,
  ) {}

  /** Per connection, since a `text` breakpoint's line depends on when the process started. */
  sitesOf(connection: DebuggerConnection): Site[] {
    const known = this.#sites.get(connection);
    if (known) return known;
    const byKey = new Map<string, Site>();
    for (const breakpoint of this.#wanted) {
      const place = this.textLines.placeIn(connection, breakpoint);
      if (!place) continue;
      const key = keyOf(place);
      byKey.set(key, { key, place, probes: [...(byKey.get(key)?.probes ?? []), breakpoint.probe] });
    }
    const sites = [...byKey.values()];
    this.#sites.set(connection, sites);
    return sites;
  }

  /** Sets the breakpoints in a connection that has just opened. */
  join(connection: DebuggerConnection): Promise<void> {
    this.textLines.findAgain(connection, this.#breakpoints);
    this.#sites.delete(connection);
    return this.apply(connection);
  }

  bindingOf(site: Site): Binding | undefined {
    return this.#bindings.get(site.key);
  }

  /** `at` is the current stop, where names of data are looked up. */
  async update(
    { breakpoints, exceptions }: { breakpoints?: PlacedBreakpoint[]; exceptions?: ExceptionMode },
    at?: { connection: DebuggerConnection; frame: DriverFrame | undefined },
  ): Promise<void> {
    this.#breakpoints = breakpoints ?? this.#breakpoints;
    this.exceptions = exceptions ?? this.exceptions;
    this.#sites = new WeakMap();
    const keys = new Set(this.#wanted.map((breakpoint) => keyOf(this.textLines.latestPlace(breakpoint))));
    for (const key of this.#bindings.keys()) if (!keys.has(key)) this.#bindings.delete(key);
    this.tally.expect(this.#breakpoints.map(({ probe }) => probe));
    this.changed();
    await Promise.all(
      this.connections.ready.map((connection) =>
        this.apply(connection, connection === at?.connection ? at.frame : undefined),
      ),
    );
  }

  /** Sets or clears the breakpoint of a `run_to`, and returns how it bound. */
  async setRunTo(target: { file: string; line: number } | undefined): Promise<Binding | undefined> {
    if (!target && !this.#runTo) return undefined;
    this.#runTo = target && { place: { kind: 'line', ...target }, probe: { id: RUN_TO, stops: true } };
    await this.update({});
    return this.#runTo && this.#bindings.get(keyOf(this.#runTo.place));
  }

  /** Brings one connection up to date. A debugger's refusal becomes the breakpoint's message. */
  apply(connection: DebuggerConnection, frame?: DriverFrame): Promise<void> {
    this.#reportsLoads ||= connection.can('loads');
    return connection.configuring.run(async () => {
      const sent = this.#sent.get(connection) ?? new Map<string, string>();
      this.#sent.set(connection, sent);
      const all = this.sitesOf(connection);
      const groups = new Set([...all.map(({ place }) => groupOf(place)), ...sent.keys(), 'exceptions']);
      const exceptions = connection.stopsAtExceptions ? this.exceptions : 'none';
      const work = [...groups].map(async (group) => {
        const sites = all.filter(({ place }) => groupOf(place) === group);
        const wanted = group === 'exceptions' ? exceptions : JSON.stringify(sites);
        const retry = group === 'data' && frame && sites.some((site) => this.bindingOf(site)?.pending);
        if (wanted === (sent.get(group) ?? '[]') && !retry) return;
        sent.set(group, wanted);
        if (group === 'exceptions') await connection.driver.setExceptions(exceptions);
        else await this.#send(connection, group, sites, frame);
      });
      await Promise.all(work).catch((error: unknown) => {
        if (!isKind(error, 'died')) throw error;
      });
    });
  }

  bind(key: string, binding: Binding): void {
    // One process that has the code is enough, whatever the others say.
    const elsewhere =
      this.#bindings.get(key)?.verified === true && (binding.pending === true || this.connections.size > 1);
    if (!binding.verified && elsewhere) return;
    this.#bindings.set(key, binding);
    this.changed();
  }

  markLoaded(file: string): void {
    this.#loaded.add(file);
    this.changed();
  }

  observations(gaps: Pick<TracingGaps, 'causeAt'>): Observation[] {
    return this.#breakpoints.map((breakpoint) => {
      const { probe } = breakpoint;
      const place = this.textLines.latestPlace(breakpoint);
      const key = keyOf(place);
      const { passes, ...counts } = this.tally.totalOf(probe.id);
      return {
        id: probe.id,
        binding: this.#bindings.get(key),
        line: place.kind === 'line' && place !== breakpoint.place ? place.line : undefined,
        loaded:
          this.#reportsLoads && place.kind === 'line'
            ? this.#loaded.has(place.file) || passes > 0
            : undefined,
        lost: gaps.causeAt(place),
        passes: this.#filtered.has(key) ? undefined : passes,
        ...counts,
      };
    });
  }

  get #wanted(): PlacedBreakpoint[] {
    return this.#runTo ? [...this.#breakpoints, this.#runTo] : this.#breakpoints;
  }

  async #send(
    connection: DebuggerConnection,
    group: string,
    sites: Site[],
    frame: DriverFrame | undefined,
  ): Promise<void> {
    const { driver } = connection;
    let bindings: Binding[];
    try {
      if (group === 'function') bindings = await setFunctionSites(connection, sites as FunctionSite[]);
      else if (group === 'data') bindings = await driver.setDataSites(sites as DataSite[], frame);
      else bindings = await driver.setLineSites(group.slice('line:'.length), sites as LineSite[]);
    } catch (error) {
      if (isKind(error, 'died')) throw error;
      this.#sent.get(connection)?.set(group, 'refused');
      bindings = sites.map(() => ({ verified: false, message: messageOf(error) }));
    }
    for (const [index, site] of sites.entries()) {
      if (driver.runnerOf(site) === 'filtered') this.#filtered.add(site.key);
      this.bind(site.key, bindings[index] ?? { verified: false });
    }
  }
}
