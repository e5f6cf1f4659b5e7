// From lines and function names to addresses.
import { readFile } from 'node:fs/promises';
import { badInput, isKind } from '../../../protocol/errors.js';
import { nearest } from '../../../support/text.js';
import { shortName } from '../values/format.js';
import { quoteRegExp, type Location } from './api.js';
import type { DelveClient } from './client.js';
import type { Sources } from './sources.js';

/** How far a breakpoint moves down from a line without code. */
const MAX_MOVE = 30;
/** As gofmt lays a function out, on several lines or on one. */
const FUNCTION_END = /^\}|^func .*\}\s*(\/\/.*)?$/;
const MAX_CANDIDATES = 300;

export function addressesOf(locations: Location[]): number[] {
  return locations.flatMap(({ pc, pcs }) => pcs ?? [pc]);
}

/** The import path in a function's full name. */
export function packageOf(name: string): string {
  return /^(?:[^[(]*\/)?[^.]*/.exec(name)?.[0] ?? name;
}

function withoutTypeArguments(name: string): string {
  return name.replace(/\[.*\]/, '');
}

/** `cart.Cart.Total` for `cart.(*Cart).Total`. */
function plain(name: string): string {
  return withoutTypeArguments(name).replace(/[(*)]/g, '');
}

export class Places {
  #isOptimised = false;

  constructor(
    private readonly client: DelveClient,
    private readonly sources: Sources,
  ) {}

  /** The first line with code, from `line` to the end of its function. `file` is as the program names it. */
  async line(file: string, line: number): Promise<Location[]> {
    let source: string[] | undefined;
    for (let at = line; at <= line + MAX_MOVE; at++) {
      const found = await this.exactly(`${file}:${at}`);
      if (found.length > 0) return found;
      source ??= (await readFile(this.sources.toLocal(file), 'utf8').catch(() => '')).split('\n');
      if (FUNCTION_END.test(source[at - 1] ?? '')) break;
    }
    throw badInput(`the binary has no code at or just after this line; ${this.#whyAbsent}`);
  }

  /** Whether the user's own code was compiled with optimisation. */
  async checkOptimised(): Promise<boolean> {
    const [main] = await this.exactly('main.main');
    this.#isOptimised = main?.function?.optimized ?? false;
    return this.#isOptimised;
  }

  get #whyAbsent(): string {
    return this.#isOptimised
      ? 'it may have been optimised away'
      : 'Go leaves out functions that nothing calls';
  }

  /** Every function of this name. Those in libraries count only when the user's code has none. */
  async function(name: string, file: string | undefined): Promise<Location[]> {
    const wanted = plain(name);
    const candidates = await this.#names(`\\.${quoteRegExp(wanted.split('.').at(-1) ?? '')}(\\[.*)?$`);
    const suffix = new RegExp(`(^|[./])${quoteRegExp(wanted)}$`);
    const found = (await this.#locate(candidates.filter((each) => suffix.test(plain(each))))).filter(
      (each) => file === undefined || this.sources.toLocal(each.file) === file,
    );
    const own = found.filter((each) => !this.sources.isLibrary(each.file));
    if (found.length > 0) return own.length > 0 ? own : found;
    const similar = nearest(wanted, (await this.#names('^main\\.')).map(shortName));
    throw badInput(
      `the program has no function ${name}${file ? ' in this file' : ''}; ${this.#whyAbsent}${similar ? `. Nearest in main: ${similar}` : ''}`,
    );
  }

  /** Where the user's code begins: `main`, or in a test binary any test. */
  async entries(): Promise<Location[]> {
    const names = await this.#names('^main\\.main$|\\.(Test|Benchmark|Example|Fuzz)[^.]*$');
    return (await this.#locate(names)).filter((each) => !this.sources.isLibrary(each.file));
  }

  /** Where calls of these functions begin and return. A copy that was inlined into a caller has no return. */
  async callAddresses(locations: Location[]): Promise<Record<'entries' | 'inlined' | 'returns', number[]>> {
    const found = { entries: [] as number[], inlined: [] as number[], returns: [] as number[] };
    for (const location of locations) {
      for (const address of addressesOf([location])) {
        const code = await this.client.disassemble(address);
        const [wanted, holder] = [location, code[0]?.Loc].map((each) => plain(each?.function?.name ?? ''));
        if (wanted !== holder) {
          found.inlined.push(address);
          continue;
        }
        found.entries.push(address);
        found.returns.push(...code.filter(({ Text }) => /^RET\b/.test(Text)).map(({ Loc }) => Loc.pc));
      }
    }
    return found;
  }

  /** Nothing if there is no such place. */
  async exactly(place: string): Promise<Location[]> {
    try {
      return await this.client.locate(place);
    } catch (error) {
      if (isKind(error, 'debugger')) return [];
      throw error;
    }
  }

  async #names(filter: string): Promise<string[]> {
    return (await this.client.request('ListFunctions', { Filter: filter })).Funcs ?? [];
  }

  async #locate(names: string[]): Promise<Location[]> {
    const distinct = [...new Set(names.map(withoutTypeArguments))].slice(0, MAX_CANDIDATES);
    const locate = async (name: string): Promise<Location[]> =>
      // For a function that is only ever inlined, Delve 1.27 names a caller.
      (await this.exactly(name)).map((each) => ({
        ...each,
        function: each.function && { ...each.function, name },
      }));
    const found = await Promise.all(distinct.map(locate));
    return found.flat().filter(({ file }) => file !== '<autogenerated>');
  }
}
