import path from 'node:path';
import type { Binding, Probe } from '../../../protocol/breakpoints.js';
import { isKind, messageOf } from '../../../protocol/errors.js';
import { ignore, Sequence } from '../../../support/async.js';
import type { EntryStop } from '../entry.js';
import type { AgentLink } from './agent-link.js';
import { isDependency, type LoadPausePolicy } from './agent/contract.js';
import type { Emit } from './events.js';
import { FRAMEWORK_URLS, hookFramework } from './framework-hooks.js';
import { namePath, Placement, type Site } from './placement.js';
import { RUNNER_URLS, RunnerHooks } from './runner-hooks.js';
import type { Script, Scripts } from './script.js';
import type { SharedBreakpoints } from './shared-breakpoints.js';

export type WantedSite = Pick<Site, 'key' | 'place' | 'probes'>;

const NO_SUCH_FUNCTION = 'no function of that name has loaded; for one in node_modules, give its file too';

/** The caller's breakpoints, kept in step with the scripts as they load. */
export class Breakpoints {
  entryStop: EntryStop | undefined;
  readonly runnerHooks: RunnerHooks;
  readonly #groups = new Map<string, Site[]>();
  readonly #work = new Sequence();
  readonly #placement: Placement;
  readonly #placed = new WeakMap<Site, Set<Script>>();
  readonly #entry = {};
  #seenUserScript = false;
  #everQuiet = false;
  #lastId = 0;

  constructor(
    private readonly scripts: Scripts,
    private readonly shared: SharedBreakpoints,
    private readonly agent: AgentLink,
    private readonly emit: Emit,
  ) {
    this.runnerHooks = new RunnerHooks(shared, agent.name, emit);
    this.#placement = new Placement(shared, agent, emit);
  }

  /** Resolves when all that was asked for so far is in place. */
  settled(): Promise<void> {
    return this.#work.run(ignore);
  }

  /** Replaces the sites of one file, or those on functions. Their bindings are final once `settled`. */
  replace(group: string, wanted: WantedSite[]): Site[] {
    const old = this.#groups.get(group) ?? [];
    const signature = ({ place, probes }: WantedSite): string => JSON.stringify([place, probes]);
    const sites = wanted.map(
      (each) =>
        old.find((site) => signature(site) === signature(each)) ?? {
          ...each,
          id: ++this.#lastId,
          binding: unbound(each),
        },
    );
    this.#groups.set(group, sites);
    this.#everQuiet ||= wanted.some(({ probes }) => !probes.every(alwaysStops));
    this.#later(async () => {
      // Once that is answered, each script is either known here or will be held.
      await this.updateLoadPauses();
      for (const site of old.filter((each) => !sites.includes(each))) await this.shared.remove(site);
      for (const script of this.scripts.values()) {
        if (!script.url.startsWith('node:')) await this.#place(sites, script);
      }
    });
    return sites;
  }

  /** Whether a pass can go by without a pause, which leaves its count waiting in the agent. */
  get mayHoldCounts(): boolean {
    return this.#everQuiet;
  }

  keyOf(id: number): string | undefined {
    return [...this.#groups.values()].flat().find((site) => site.id === id)?.key;
  }

  get countsEntries(): boolean {
    return this.#placement.countsEntries;
  }

  leaveEntry(): Promise<void> {
    return this.#work.run(() => this.shared.remove(this.#entry));
  }

  add(script: Script): void {
    this.#seenUserScript ||= script.user;
    this.#later(async () => {
      await this.runnerHooks.hook(script);
      await hookFramework(script, this.shared, this.agent.name, this.emit);
      if (script.url.startsWith('node:')) return;
      await this.#place([...this.#groups.values()].flat(), script);
      const dependency = this.entryStop?.dependency;
      const mayBeEntry = script.user || (dependency !== undefined && script.file === dependency);
      if (mayBeEntry && this.entryStop?.claim()) await this.#placement.atEntry(this.#entry, script);
    });
  }

  updateLoadPauses(): Promise<void> {
    const places = [...this.#groups.values()].flat().map(({ place }) => place);
    const files = places.flatMap(({ file }) => file ?? []);
    const ofProject = files.length > 0 ? 'user' : 'none';
    const policy: LoadPausePolicy = {
      nextUserScript: !this.#seenUserScript,
      fileNames: files.concat(this.entryStop?.dependency ?? []).map((file) => path.basename(file)),
      mapped: files.some(isDependency) ? 'all' : ofProject,
      words: places.flatMap((place) =>
        place.kind === 'function'
          ? namePath(place.name)
              .filter((name) => name !== '*')
              .slice(-1)
          : [],
      ),
      urlPatterns: [...RUNNER_URLS, ...FRAMEWORK_URLS],
    };
    return this.agent.ask(`setLoadPauses(${this.agent.literal(policy)})`);
  }

  async #place(sites: Site[], script: Script): Promise<void> {
    for (const site of sites) {
      const done = this.#placed.get(site) ?? new Set();
      this.#placed.set(site, done);
      if (done.has(script)) continue;
      done.add(script);
      const binding = await this.#placement.place(site, script).catch((error: unknown) => {
        // V8 refuses questions about a script whose context has gone, which runs no more.
        if (isKind(error, 'debugger', 'died')) return undefined;
        const cause = `a breakpoint could not be placed in ${script.url} (${messageOf(error)})`;
        this.emit('tracingLost', { cause, file: site.place.file });
        return undefined;
      });
      if (!binding) {
        this.#checkForLostMap(site, script);
        continue;
      }
      const file = site.place.file ?? binding.file;
      if (file) this.emit('loaded', { file });
      if (site.binding.verified) continue;
      site.binding = binding;
      this.emit('bound', { key: site.key, binding });
    }
  }

  /** A script that does not lead to the site's file may yet have been built from it. */
  #checkForLostMap({ place: { file } }: Site, script: Script): void {
    if (!file || !script.user || !script.file || script.file === file || script.map) return;
    const name = path.basename(script.file);
    const compiledFromIt = !/\.[cm]?js$/.test(file) && path.parse(file).name === path.parse(name).name;
    if (script.lacksMap)
      this.emit('tracingLost', {
        file,
        cause: `the source map of ${name} is missing or leads to no file here`,
      });
    else if (compiledFromIt)
      this.emit('tracingLost', { file, cause: `${name} ran without a source map; build it with one` });
  }

  /** Such work fails only when the thread has gone. */
  #later(task: () => Promise<void>): void {
    this.#work.run(task).catch(ignore);
  }
}

function alwaysStops({ stops, condition, hit, trace }: Probe): boolean {
  return stops && !condition && !hit && !trace;
}

function unbound({ place }: WantedSite): Binding {
  return {
    verified: false,
    pending: true,
    message: place.kind === 'function' ? NO_SUCH_FUNCTION : undefined,
  };
}
