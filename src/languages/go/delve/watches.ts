// Data breakpoints, on the processor's watch registers.
import path from 'node:path';
import type { Binding } from '../../../protocol/breakpoints.js';
import { messageOf } from '../../../protocol/errors.js';
import { ignore } from '../../../support/async.js';
import type { DataSite } from '../../driver.js';
import type { Host } from '../../language.js';
import { byAddress } from '../values/expand.js';
import { format } from '../values/format.js';
import { CURRENT_SCOPE, hex, type Breakpoint, type Scope, type Thread } from './api.js';
import type { DelveClient } from './client.js';
import type { Probes } from './probes.js';
import { passOf, type StopDecision } from './shared-breakpoints.js';

const ON_WRITE = 2;

interface Watch {
  site: DataSite;
  /** Delve's. Undefined once the variable is gone. */
  id?: number;
  type: string;
  value: string;
}

const GONE = 'its function returned, so it is no longer watched';

export class Watches {
  readonly #watches = new Map<string, Watch>();

  constructor(
    private readonly client: DelveClient,
    private readonly probes: Probes,
    private readonly host: Host,
  ) {}

  get any(): boolean {
    return [...this.#watches.values()].some(({ id }) => id !== undefined);
  }

  /** Without a scope, only the variables of package main can be found. */
  async replace(sites: DataSite[], scope: Scope | undefined): Promise<Binding[]> {
    for (const [key, { id }] of this.#watches) {
      if (sites.some((site) => site.key === key)) continue;
      this.#watches.delete(key);
      if (id !== undefined) await this.client.request('ClearBreakpoint', { Id: id });
    }
    const bindings: Binding[] = [];
    for (const site of sites) bindings.push(await this.#set(site, scope));
    return bindings;
  }

  /** Undefined if the thread is at no watch. */
  onWrite(thread: Thread): Promise<StopDecision> | undefined {
    const { breakPoint } = thread;
    const watch = breakPoint && this.#find(breakPoint);
    return watch && this.#written(watch, breakPoint.addr, thread);
  }

  /** Finds the writes that Delve did not report, by their effect. */
  async changes(thread: Thread): Promise<StopDecision[]> {
    const decisions: StopDecision[] = [];
    for (const breakpoint of (await this.client.request('ListBreakpoints', {})).Breakpoints ?? []) {
      const watch = this.#find(breakpoint);
      if (!watch || (await this.#read(watch, breakpoint.addr)) === watch.value) continue;
      decisions.push(await this.#written(watch, breakpoint.addr, thread));
    }
    return decisions;
  }

  /** Delve has dropped these with their stack frames. Returns their new bindings, by site key. */
  expire(dropped: Breakpoint[]): [string, Binding][] {
    return dropped.flatMap((breakpoint) => {
      const watch = this.#find(breakpoint);
      if (!watch) return [];
      watch.id = undefined;
      this.host.note(`${watch.site.place.name}: ${GONE}.`);
      return [[watch.site.key, { verified: false, message: GONE }]];
    });
  }

  #find({ id }: Breakpoint): Watch | undefined {
    return [...this.#watches.values()].find((watch) => watch.id === id);
  }

  async #set(site: DataSite, scope: Scope | undefined): Promise<Binding> {
    const known = this.#watches.get(site.key);
    if (known) {
      known.site = site;
      return known.id === undefined ? { verified: false, message: GONE } : { verified: true };
    }
    const params = { Scope: scope ?? CURRENT_SCOPE, Expr: `${scope ? '' : 'main.'}${site.place.name}` };
    const value = await this.client.evaluate(params.Expr, params.Scope).catch(messageOf);
    if (typeof value === 'string') {
      return { verified: false, pending: true, message: scope ? value : 'it is looked up at the next stop' };
    }
    try {
      const { id } = await this.client.request('CreateWatchpoint', { ...params, Type: ON_WRITE });
      this.#watches.set(site.key, { site, id, type: value.type, value: format(value) });
      return { verified: true };
    } catch (error) {
      const limits =
        'the processor watches at most 4 values of up to 8 bytes: a number, bool, pointer, field or element';
      return { verified: false, message: `${messageOf(error)}; ${limits}` };
    }
  }

  /** `addr` is where the variable is now: a goroutine's stack moves as it grows. */
  async #read({ type }: Watch, addr: number): Promise<string> {
    return format(await this.client.evaluate(byAddress({ type, addr }), CURRENT_SCOPE));
  }

  async #written(watch: Watch, addr: number, thread: Thread): Promise<StopDecision> {
    const { site, value: old } = watch;
    watch.value = await this.#read(watch, addr);
    const probes = await this.probes.pass(site.probes, passOf(thread));
    if (probes.length === 0) return undefined;
    // The processor stops after the write, which is often the last instruction of its line.
    const writer = (await this.client.locate(`*${hex(thread.pc - 1)}`).catch(ignore))?.[0];
    if (writer && writer.line !== thread.line) {
      this.host.note(`${site.place.name} was written by ${path.basename(writer.file)}:${writer.line}.`);
    }
    return {
      reason: 'data',
      sites: [site.key],
      probes,
      data: { name: site.place.name, old, new: watch.value },
    };
  }
}
