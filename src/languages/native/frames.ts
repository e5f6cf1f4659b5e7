import { existsSync } from 'node:fs';
import path from 'node:path';
import { realPath } from '../../support/paths.js';
import type { DriverFrame } from '../driver.js';
import type { PathMap } from '../shared/path-map.js';

/** Sources of the toolchain, the system and package managers. Python reads this expression too. */
export const LIBRARY_PATHS =
  /^\/usr\/(local\/)?(include|lib|lib64)\/|^\/usr\/src\/debug\/|\.sdk\/usr\/include\/|^\/opt\/homebrew\/|\/include\/c\+\+\/|^\/rustc\/|^\/rust\/deps\/|^library\/|\/\.cargo\/(registry|git)\/|\/\.rustup\/|\/(_deps|\.conan2?|vcpkg_installed)\/|\/google(test|mock)\/(src|include)\/|\/catch2\/(\w+\/)?catch_\w+\.[ch]pp$|\/catch(\.h|_amalgamated\.[ch])pp$/;

export interface NativeFrame extends DriverFrame {
  /** Where its stack frame begins. It is the same throughout a call, and higher in callers. */
  base: number;
}

/** Tells the caller's own code from the rest. */
export class Sources {
  readonly #known = new Map<string, { file: string; library: boolean }>();

  constructor(
    /** What relative paths in the debug information start from. */
    readonly cwd: string,
    readonly paths: PathMap,
  ) {}

  locate(recorded: string): { file: string; library: boolean } {
    let found = this.#known.get(recorded);
    if (!found) {
      const file = realPath(path.resolve(this.cwd, this.paths.toLocal(recorded)));
      const exists = existsSync(file);
      const library = !exists || LIBRARY_PATHS.test(path.normalize(recorded));
      found = { file: exists ? file : recorded, library };
      this.#known.set(recorded, found);
    }
    return found;
  }
}
