// Runs the bundles in dist from V8's code cache, since compiling them is much of a start.
import { closeSync, fsyncSync, openSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';

const STAMP_BYTES = 64;
/** Node's modules that are slow to load, and that a start can do without. */
const ON_FIRST_USE = new Set(['node:child_process', 'node:crypto', 'node:fs/promises']);

interface Uncached {
  script: Script;
  stamp: Buffer;
}

/** A `require` for the bundles of one program. It finds their caches beside them. */
export class CachedBundles {
  readonly #modules = new Map<string, { exports: unknown }>();
  /** By the file that their cache belongs in. */
  readonly #uncached = new Map<string, Uncached>();
  readonly #requireOther: (name: string) => unknown;

  constructor(private readonly folder: string) {
    this.#requireOther = createRequire(folder + path.sep);
  }

  get count(): number {
    return this.#modules.size;
  }

  readonly require = (name: string): unknown => {
    if (ON_FIRST_USE.has(name)) return deferLoading(() => this.#requireOther(name) as object);
    if (!name.startsWith('./')) return this.#requireOther(name);
    return (this.#modules.get(name) ?? this.#load(name)).exports;
  };

  /** Writes the caches that were missing. Each holds the functions that have run so far. */
  save(): void {
    for (const [file, { script, stamp }] of this.#uncached) {
      const draft = `${file}.${process.pid}`;
      try {
        const descriptor = openSync(draft, 'w');
        writeFileSync(descriptor, Buffer.concat([stamp, script.createCachedData()]));
        // V8 does not notice a damaged cache.
        fsyncSync(descriptor);
        closeSync(descriptor);
        renameSync(draft, file);
      } catch {
        // A read-only installation only starts a little slower.
      }
    }
    this.#uncached.clear();
  }

  #load(name: string): { exports: unknown } {
    const filename = path.join(this.folder, name);
    const cacheFile = `${filename}.${process.version}.cache`;
    // V8 checks its own version and flags, but of the source only the length.
    const { mtimeMs, ctimeMs } = statSync(filename);
    const stamp = Buffer.from(`${mtimeMs} ${ctimeMs}`.padEnd(STAMP_BYTES));
    const source = `(function (require, module, exports, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
    const script = new Script(source, { filename, cachedData: readCache(cacheFile, stamp) });
    if (script.cachedDataRejected !== false) this.#uncached.set(cacheFile, { script, stamp });

    const module = { exports: {} };
    this.#modules.set(name, module);
    const run = script.runInThisContext() as (...scope: unknown[]) => void;
    run(this.require, module, module.exports, this.folder);
    return module;
  }
}

function readCache(file: string, stamp: Buffer): Buffer | undefined {
  try {
    const saved = readFileSync(file);
    return saved.subarray(0, STAMP_BYTES).equals(stamp) ? saved.subarray(STAMP_BYTES) : undefined;
  } catch {
    return undefined;
  }
}

function deferLoading(load: () => object): object {
  let loaded: object | undefined;
  return new Proxy({}, { get: (_, name): unknown => Reflect.get((loaded ??= load()), name) });
}
