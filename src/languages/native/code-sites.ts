import { statSync } from 'node:fs';
import path from 'node:path';
import type { Binding } from '../../protocol/breakpoints.js';
import type { FunctionSite, LineSite, ProbeRunner, Site } from '../driver.js';
import { rebuildAdvice } from './binary.js';
import type { DebuggerConnection } from './debugger-connection.js';
import { LOAD_TIMEOUT_MS, type DriverSetup } from './setup.js';

export function runnerOf({ place, probes }: Site): ProbeRunner {
  return place.kind === 'data' || probes.some((probe) => probe.trace) ? 'worker' : 'driver';
}

/** Places line and function breakpoints, and says why one did not bind. */
export class CodeSites {
  constructor(
    private readonly connection: DebuggerConnection,
    private readonly setup: DriverSetup,
  ) {}

  setLines(file: string, sites: LineSite[]): Promise<Binding[]> {
    const { binary, host } = this.setup;
    if (sites.length > 0 && modified(file) > modified(binary.file)) {
      host.note(
        `${path.basename(file)} is newer than the program. If it was edited, lines do not match: build again.`,
      );
    }
    return this.#set(file, sites, 'the program has no code at or after this line (so far)');
  }

  setFunctions(sites: FunctionSite[]): Promise<Binding[]> {
    return this.#set('functions', sites, 'the program has no function of this name (so far)');
  }

  toLocal(binding: Binding): Binding {
    return { ...binding, file: binding.file && this.setup.sources.locate(binding.file).file };
  }

  async #set(group: string, sites: (LineSite | FunctionSite)[], absent: string): Promise<Binding[]> {
    const { sources, binary, target } = this.setup;
    if (target.kind === 'core')
      return sites.map(() => ({ verified: false, message: 'a core dump cannot run' }));
    const specs = sites.map((site) => ({
      ...site,
      place: { ...site.place, file: site.place.file && sources.paths.toRemote(site.place.file) },
      inWorker: runnerOf(site) === 'worker',
    }));
    const message = binary.hasDebugInfo
      ? `${absent}; check that it is compiled in, with debug information`
      : `the program has no debug information. ${rebuildAdvice(binary.language)}`;
    const bindings = await this.connection.request<Binding[]>(
      'setSites',
      { group, sites: specs },
      LOAD_TIMEOUT_MS,
    );
    return bindings.map((binding) => (binding.verified ? this.toLocal(binding) : { message, ...binding }));
  }
}

function modified(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? NaN;
}
