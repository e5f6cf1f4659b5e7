import { existsSync } from 'node:fs';
import path from 'node:path';
import { badInput } from '../../../protocol/errors.js';
import type { PathMapping } from '../../../protocol/messages.js';
import { realPath } from '../../../support/paths.js';
import type { DriverFrame } from '../../driver.js';
import { PathMap } from '../../shared/path-map.js';
import { moduleAround } from '../module.js';
import { shortName } from '../values/format.js';
import { hex, quoteRegExp, type Location } from './api.js';
import type { DelveClient } from './client.js';

const RUNTIME_FILE = 'runtime/proc.go';
const DEPENDENCY = /@v\d|\/vendor\//;

/** The files that the program was built from: where they are on this machine, and which are the user's. */
export class Sources {
  readonly #local = new Map<string, string>();
  #paths = new PathMap();
  /** The standard library's folder at build time. Empty in a build with -trimpath. */
  #standard = '';

  constructor(private readonly client: DelveClient) {}

  async load(project: string, mappings: PathMapping[] = []): Promise<void> {
    const [runtime = RUNTIME_FILE] = await this.#list(`(^|/src/)${quoteRegExp(RUNTIME_FILE)}$`);
    this.#standard = runtime.slice(0, -RUNTIME_FILE.length);
    this.#paths = new PathMap([...mappings, ...(this.#standard ? [] : moduleMapping(project))]);
  }

  toLocal(file: string): string {
    let local = this.#local.get(file);
    if (local === undefined) {
      local = this.#paths.toLocal(file);
      if (path.isAbsolute(local)) local = realPath(local);
      this.#local.set(file, local);
    }
    return local;
  }

  /** The name under which a local file is in the program. Rejects, with the likely cause, if it is not. */
  async toRemote(file: string): Promise<string> {
    const namesakes = await this.#list(`(^|/)${quoteRegExp(path.basename(file))}$`);
    const found = namesakes.find((name) => this.toLocal(name) === file);
    if (found !== undefined) return found;
    const elsewhere = namesakes.find((name) => !this.isLibrary(name) && !existsSync(this.toLocal(name)));
    throw badInput(
      elsewhere === undefined
        ? 'this file is not in the program: its package is not imported, a build tag excludes it, or none of its functions is used'
        : `the program was built from ${elsewhere}; rebuild it here, or attach with path_mappings`,
    );
  }

  isLibrary(file: string): boolean {
    if (this.#standard !== '' && file.startsWith(this.#standard)) return true;
    // Generated code, and with -trimpath the standard library, have no absolute path.
    return DEPENDENCY.test(file) || !path.isAbsolute(this.toLocal(file));
  }

  describe(location: Location): Pick<DriverFrame, 'function' | 'file' | 'line'> {
    return {
      function: shortName(location.function?.name ?? '?'),
      file: this.toLocal(location.file) || undefined,
      line: location.line > 0 ? location.line : undefined,
    };
  }

  toFrame(location: Location, thread: number, index: number): DriverFrame {
    return {
      id: index,
      thread,
      ...this.describe(location),
      library: this.isLibrary(location.file),
      address: hex(location.pc),
    };
  }

  async #list(filter: string): Promise<string[]> {
    return (await this.client.request('ListSources', { Filter: filter })).Sources ?? [];
  }
}

/** With -trimpath, the main module's files go by its import path. */
function moduleMapping(project: string): PathMapping[] {
  const module = moduleAround(project);
  return module ? [{ local: module.folder, remote: module.name }] : [];
}
