// The project's functions, and breakpoints on their entries, for the stepping recorder.
import { isInside } from '../../../support/paths.js';
import {
  entrySite,
  type CodeFunction,
  type EntryWatch,
  type ProjectCode,
  type TestRunner,
} from '../../project-code.js';
import { goTest } from '../test-runner.js';
import { quoteRegExp } from './api.js';
import type { DelveClient } from './client.js';
import { packageOf } from './places.js';
import type { BreakpointHandler, SharedBreakpoints } from './shared-breakpoints.js';
import type { Sources } from './sources.js';
import { exampleFailure } from './tests.js';

/** Package initialisers, and what the compiler makes of `defer`, `go` and the body of a loop over a function. */
const GENERATED = /\.init(\.\d+)?$|\.(defer|go)wrap\d+$|-range\d+$|-fm$/;

export class GoProjectCode implements ProjectCode {
  readonly resultsAfter = 'any step';
  readonly unwinder = 'runtime.gopanic';
  /** By index. A generic function has one entry for each shape of its type arguments. */
  readonly #entries: number[][] = [];
  readonly #watched = new Map<number, EntryWatch>();
  #onEntered: ((index: number) => void) | undefined;
  #hasTests = false;

  constructor(
    private readonly client: DelveClient,
    private readonly sources: Sources,
    private readonly breakpoints: SharedBreakpoints,
    private readonly whileStopped: (job: () => Promise<void>) => Promise<void>,
  ) {}

  async functions(roots: string[], onEntered: (index: number) => void): Promise<CodeFunction[]> {
    this.#onEntered = onEntered;
    const isOwn = (file: string): boolean =>
      !this.sources.isLibrary(file) && roots.some((root) => isInside(root, this.sources.toLocal(file)));
    const packages = await this.#packages();
    // Slashes end the pattern, unless they are escaped.
    const pattern = `^(${packages.map(quoteRegExp).join('|')})\\.`.replaceAll('/', '\\/');
    const found = new Map<string, { fn: CodeFunction; entries: number[] }>();
    for (const location of await this.client.locate(`/${pattern}/`)) {
      const { function: full, file, line } = this.sources.describe(location);
      if (!isOwn(location.file) || GENERATED.test(full) || !file || !line) continue;
      const name = full.replace(/\[.*\]/, '');
      const known = found.get(`${file}:${line}:${name}`) ?? { fn: { name, file, line }, entries: [] };
      found.set(`${file}:${line}:${name}`, known);
      known.entries.push(location.pc);
    }
    for (const { entries } of found.values()) this.#entries.push(entries);
    return [...found.values()].map(({ fn }) => fn);
  }

  async linesOf(index: number): Promise<number[]> {
    const code = await this.client.disassemble(this.#entries[index]?.[0] ?? 0);
    return [...new Set(code.filter(({ Loc }) => Loc.file === code[0]?.Loc.file).map(({ Loc }) => Loc.line))];
  }

  watch(mode: EntryWatch, indexes: number[]): Promise<void> {
    for (const index of indexes) {
      if (mode === 'off') this.#watched.delete(index);
      else this.#watched.set(index, mode);
    }
    return this.whileStopped(() => this.#place());
  }

  testRunner(): TestRunner | undefined {
    if (!this.#hasTests) return undefined;
    return { ...goTest, failure: (_frames, goroutine) => exampleFailure(this.client, goroutine) };
  }

  /** All but the standard library's. Delve 1.27's own list lacks those whose code starts with an initialiser. */
  async #packages(): Promise<string[]> {
    const [{ Funcs }, { Sources: files }] = await Promise.all([
      this.client.request('ListFunctions', { Filter: '' }),
      this.client.request('ListSources', { Filter: '/src/' }),
    ]);
    const libraries = (files ?? []).filter((file) => this.sources.isLibrary(file));
    const standard = new Set(libraries.map((file) => /.*\/src\/(.*)\//.exec(file)?.[1]));
    const all = new Set((Funcs ?? []).filter((name) => /^[^:]+\./.test(name)).map(packageOf));
    this.#hasTests = all.has('testing/internal/testdeps');
    return [...all].filter((name) => !standard.has(name));
  }

  #place(): Promise<void> {
    const handlers = [...this.#watched.keys()].map((index): BreakpointHandler => ({
      addresses: this.#entries[index] ?? [],
      onPass: async () => {
        if (this.#watched.get(index) === 'stop') return { reason: 'breakpoint', sites: [entrySite(index)] };
        if (this.#watched.delete(index)) this.#onEntered?.(index);
        await this.#place();
        return undefined;
      },
    }));
    return this.breakpoints.replace('project entries', handlers);
  }
}
