// Runs the bundles in dist from V8's code cache, since compiling them is much of a start.
import {
  accessSync,
  closeSync,
  constants,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';

const STAMP_BYTES = 64;
/** In requests served. More of them make a cache no better. */
const ENOUGH_PRACTICE = 64;
/** The share of the old cache's size that a new one must have. */
const MOSTLY = 0.95;
/** Node's modules that are slow to load, and that a start can do without. */
const ON_FIRST_USE = new Set(['node:child_process', 'node:crypto', 'node:fs/promises']);

interface Bundle {
  script: Script;
  stamp: Buffer;
  cacheFile: string;
  /** The one in that file, if V8 took it. */
  cache: { practice: number; bytes: number } | undefined;
}

/** A `require` for the bundles of one program. It finds their caches beside them. */
export class CachedBundles {
  readonly #modules = new Map<string, { exports: unknown }>();
  readonly #bundles: Bundle[] = [];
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

  /**
   * A cache holds the functions that have run, and which of them ran often. So besides the missing caches, this
   * replaces those made by a process that had served less than half as many requests.
   */
  save(requests = 0): void {
    const practice = Math.min(requests, ENOUGH_PRACTICE);
    for (const bundle of this.#bundles) {
      if (bundle.cache && practice <= 2 * bundle.cache.practice) continue;
      try {
        writeCache(bundle, practice);
      } catch {
        // A read-only installation only runs a little slower.
      }
    }
  }

  #load(name: string): { exports: unknown } {
    const filename = path.join(this.folder, name);
    const cacheFile = `${filename}.${process.version}.cache`;
    // V8 checks its own version and flags, but of the source only the length.
    const { mtimeMs, ctimeMs } = statSync(filename);
    const stamp = Buffer.from(`${mtimeMs} ${ctimeMs}`.padEnd(STAMP_BYTES));
    const source = `(function (require, module, exports, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
    const { code, practice = 0 } = readCache(cacheFile, stamp) ?? {};
    const script = new Script(source, { filename, cachedData: code });
    const cache = code && !script.cachedDataRejected ? { practice, bytes: code.length } : undefined;
    this.#bundles.push({ script, stamp, cacheFile, cache });

    const module = { exports: {} };
    this.#modules.set(name, module);
    const run = script.runInThisContext() as (...scope: unknown[]) => void;
    run(this.require, module, module.exports, this.folder);
    return module;
  }
}

/** The file holds the stamp, one byte for the practice, and V8's data. */
function readCache(file: string, stamp: Buffer): { code: Buffer; practice?: number } | undefined {
  try {
    const saved = readFileSync(file);
    if (!saved.subarray(0, STAMP_BYTES).equals(stamp)) return undefined;
    return { code: saved.subarray(STAMP_BYTES + 1), practice: saved[STAMP_BYTES] };
  } catch {
    return undefined;
  }
}

function writeCache(bundle: Bundle, practice: number): void {
  const { script, stamp, cacheFile, cache } = bundle;
  accessSync(path.dirname(cacheFile), constants.W_OK);
  const code = script.createCachedData();
  // V8 drops code that has long been idle, such as a launch's.
  if (cache && code.length < cache.bytes * MOSTLY) return;
  const draft = `${cacheFile}.${process.pid}`;
  const descriptor = openSync(draft, 'w');
  writeFileSync(descriptor, Buffer.concat([stamp, Buffer.of(practice), code]));
  // V8 does not notice a damaged cache.
  fsyncSync(descriptor);
  closeSync(descriptor);
  renameSync(draft, cacheFile);
  bundle.cache = { practice, bytes: code.length };
}

function deferLoading(load: () => object): object {
  let loaded: object | undefined;
  return new Proxy({}, { get: (_, name): unknown => Reflect.get((loaded ??= load()), name) });
}
