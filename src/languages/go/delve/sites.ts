import type { Binding } from '../../../protocol/breakpoints.js';
import { isKind, messageOf } from '../../../protocol/errors.js';
import type { FunctionSite, LineSite, Site } from '../../driver.js';
import { inner } from '../values/parts.js';
import type { Location } from './api.js';
import { panicMessage } from './failures.js';
import { addressesOf, type Places } from './places.js';
import { expressionsOf, type Probes } from './probes.js';
import type { Sources } from './sources.js';
import type { BreakpointHandler, SharedBreakpoints } from './shared-breakpoints.js';

/** In `runtime.recovery`: the goroutine, its stack's base, where in that it goes on, and the panic's value. */
const RECOVERY = ['gp.goid', 'gp.stack.hi', 'gp._panic.sp', 'gp._panic.arg'];

/** Turns the caller's line and function breakpoints into handlers. */
export class Sites {
  constructor(
    private readonly sources: Sources,
    private readonly places: Places,
    private readonly breakpoints: SharedBreakpoints,
    private readonly probes: Probes,
  ) {}

  setLines(file: string, sites: LineSite[]): Promise<Binding[]> {
    let remote: Promise<string> | undefined;
    return this.#set(file, sites, async ({ place }) =>
      this.places.line(await (remote ??= this.sources.toRemote(file)), place.line),
    );
  }

  setFunctions(sites: FunctionSite[]): Promise<Binding[]> {
    return this.#set('functions', sites, ({ place }) => this.places.function(place.name, place.file));
  }

  async stopOnEntry(): Promise<void> {
    const onPass: BreakpointHandler['onPass'] = async () => {
      await this.breakpoints.replace('entry', []);
      return { reason: 'entry' };
    };
    await this.breakpoints.replace('entry', [
      { addresses: addressesOf(await this.places.entries()), onPass },
    ]);
  }

  async #set<S extends Site>(
    group: string,
    sites: S[],
    find: (site: S) => Promise<Location[]>,
  ): Promise<Binding[]> {
    const handlers: BreakpointHandler[] = [];
    const bind = async (site: S): Promise<Binding> => {
      try {
        const locations = await find(site);
        handlers.push(...(await this.#handlersFor(site, locations)));
        const [first] = locations;
        return { verified: true, file: first && this.sources.toLocal(first.file), line: first?.line };
      } catch (error) {
        if (!isKind(error, 'input', 'debugger')) throw error;
        return { verified: false, message: messageOf(error) };
      }
    };
    const bindings = await Promise.all(sites.map(bind));
    await this.breakpoints.replace(group, handlers);
    return bindings;
  }

  async #handlersFor({ key, probes }: Site, locations: Location[]): Promise<BreakpointHandler[]> {
    const call = probes.some((probe) => probe.trace) ? { wantsArguments: true, frames: 2 } : undefined;
    const entry = (addresses: number[], isInlined: boolean): BreakpointHandler => ({
      addresses,
      expressions: probes.flatMap(expressionsOf),
      ...call,
      onPass: async (pass) => {
        const stopping = await this.probes.pass(probes, pass, isInlined);
        return stopping.length > 0 ? { reason: 'breakpoint', sites: [key], probes: stopping } : undefined;
      },
    });
    if (!call) return [entry(addressesOf(locations), false)];
    const { entries, inlined, returns } = await this.places.callAddresses(locations);
    const exit: BreakpointHandler = {
      addresses: returns,
      ...call,
      onPass: (pass) => {
        this.probes.returned(pass);
        return probes.some((probe) => probe.stopsAtReturn) ? { reason: 'breakpoint' } : undefined;
      },
    };
    return [entry(entries, false), entry(inlined, true), exit, await this.#recoveryHandler()];
  }

  async #recoveryHandler(): Promise<BreakpointHandler> {
    return {
      addresses: addressesOf(await this.places.exactly('runtime.recovery')),
      expressions: RECOVERY,
      onPass: ({ values }) => {
        const [goroutine, base, sp, argument] = RECOVERY.map((expression) => values.get(expression));
        const target = sp && inner(sp);
        if (!goroutine || !base || !target || !argument) return undefined;
        this.probes.recovered(
          Number(goroutine.value),
          target.addr - Number(base.value),
          panicMessage(argument),
        );
        return undefined;
      },
    };
  }
}
