// Runs the bundles in dist from V8's code cache, since compiling them is much of a start.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { foldersOf } from './folders.js';
import { describeMissingInstallation } from './installation.js';

const CHECKSUM_BYTES = 4;

interface Bundle {
  script: Script;
  source: Buffer;
  cacheFile: string;
}

/** A `require` for the bundles of one program. */
export class CachedBundles {
  readonly #modules = new Map<string, { exports: unknown }>();
  readonly #uncached: Bundle[] = [];
  readonly #requireOther: (name: string) => unknown;
  readonly #cacheFolder: string;

  /** The server and the worker share some bundles, but run different parts of them: `program` keeps those apart. */
  constructor(
    private readonly folder: string,
    program: string,
  ) {
    this.#requireOther = createRequire(folder + path.sep);
    this.#cacheFolder = path.join(foldersOf(process.env).cacheDir, 'code', process.version, program);
  }

  get count(): number {
    return this.#modules.size;
  }

  readonly require = (name: string): unknown => {
    if (!name.startsWith('./')) return this.#requireOther(name);
    return (this.#modules.get(name) ?? this.#load(name)).exports;
  };

  /** Writes the caches that were missing or unfit. Each holds the functions that have run by now. */
  save(): void {
    try {
      for (const bundle of this.#uncached.splice(0)) writeCache(bundle);
    } catch {
      // Without a cache, a start is only a little slower.
    }
  }

  #load(name: string): { exports: unknown } {
    const filename = path.join(this.folder, name);
    if (!existsSync(filename)) throw new Error(describeMissingInstallation(filename));
    const source = readFileSync(filename);
    const cacheFile = path.join(this.#cacheFolder, `${name}.cache`);
    const cachedData = readCache(cacheFile, source);
    const wrapped = `(function (require, module, exports, __dirname) {${source.toString()}\n})`;
    const script = new Script(wrapped, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) this.#uncached.push({ script, source, cacheFile });

    const module = { exports: {} };
    this.#modules.set(name, module);
    const run = script.runInThisContext() as (...scope: unknown[]) => void;
    run(this.require, module, module.exports, this.folder);
    return module;
  }
}

/** V8 checks its own version and flags. Of the source it checks only the length, and it crashes on damaged data. */
function checksum(source: Buffer, code: Buffer): Buffer {
  const sum = Buffer.alloc(CHECKSUM_BYTES);
  sum.writeUInt32BE(crc32(code, crc32(source)));
  return sum;
}

function readCache(file: string, source: Buffer): Buffer | undefined {
  try {
    const saved = readFileSync(file);
    const code = saved.subarray(CHECKSUM_BYTES);
    return saved.subarray(0, CHECKSUM_BYTES).equals(checksum(source, code)) ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCache({ script, source, cacheFile }: Bundle): void {
  mkdirSync(path.dirname(cacheFile), { recursive: true, mode: 0o700 });
  const code = script.createCachedData();
  const draft = `${cacheFile}.${process.pid}`;
  try {
    writeFileSync(draft, Buffer.concat([checksum(source, code), code]));
    renameSync(draft, cacheFile);
  } finally {
    rmSync(draft, { force: true });
  }
}
