#!/usr/bin/env node
// The executable: runs the server's bundle from V8's code cache, since compiling it is much of a start.
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';

/** By then the code of a start has been compiled, and so is in the cache. */
const SAVE_AFTER_MS = 2000;
const STAMP_BYTES = 64;

const bundle = path.join(import.meta.dirname, 'server.cjs');
const cacheFile = path.join(import.meta.dirname, `server.${process.version}.cache`);
// V8 checks its own version and flags, but of the source only the length.
const { mtimeMs, ctimeMs } = statSync(bundle);
const stamp = Buffer.from(`${mtimeMs} ${ctimeMs}`.padEnd(STAMP_BYTES));

function readCache(): Buffer | undefined {
  try {
    const saved = readFileSync(cacheFile);
    return saved.subarray(0, STAMP_BYTES).equals(stamp) ? saved.subarray(STAMP_BYTES) : undefined;
  } catch {
    return undefined;
  }
}

function saveCache(): void {
  process.off('exit', saveCache);
  const draft = `${cacheFile}.${process.pid}`;
  try {
    writeFileSync(draft, Buffer.concat([stamp, script.createCachedData()]), { flush: true });
    renameSync(draft, cacheFile);
  } catch {
    // A read-only installation only starts a little slower.
  }
}

const source = `(function (require, module, exports, __dirname) {${readFileSync(bundle, 'utf8')}\n})`;
const script = new Script(source, { filename: bundle, cachedData: readCache() });
// The other commands never load the MCP SDK, so a cache of theirs would lack most of what matters.
const serves = /^(stdio$|http$|--(?!help|version)|$)/.test(process.argv[2] ?? '');
if (serves && script.cachedDataRejected !== false) {
  setTimeout(saveCache, SAVE_AFTER_MS).unref();
  process.on('exit', saveCache);
}
const module = { exports: {} };
(script.runInThisContext() as (...scope: unknown[]) => void)(
  createRequire(bundle),
  module,
  module.exports,
  import.meta.dirname,
);
